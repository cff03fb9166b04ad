#include "error.h"

#include <errno.h>

static const struct {
    enum pbs_code code;
    const char *text;
} texts[] = {
    {PBSE_UNKJOBID, "Unknown Job Id Error"},
    {PBSE_NOATTR, "Undefined attribute "},
    {PBSE_ATTRRO, "Cannot set attribute, read only or insufficient permission "},
    {PBSE_IVALREQ, "Invalid request"},
    {PBSE_UNKREQ, "Unknown request"},
    {PBSE_PERM, "Unauthorized Request "},
    {PBSE_IFF_NOT_FOUND, "trqauthd unable to authenticate. User or PID of calling process not found or does not match"},
    {PBSE_BADHOST, "Access from host not allowed, or unknown host"},
    {PBSE_JOBEXIST, "Job with requested ID already exists"},
    {PBSE_SYSTEM, " System error: "},
    {PBSE_UNKSIG, "Unknown/illegal signal name"},
    {PBSE_BADATVAL, "Illegal attribute or resource value for"},
    {PBSE_MODATRRUN, "Cannot modify attribute while job running "},
    {PBSE_BADSTATE, "Request invalid for state of job"},
    {PBSE_UNKQUE, "Unknown queue"},
    {PBSE_BADCRED, "Invalid credential"},
    {PBSE_QUNOENB, "Queue is not enabled"},
    {PBSE_QACESS, "Access to queue is denied"},
    {PBSE_BADUSER, "Bad UID for job execution"},
    {PBSE_HOPCOUNT, "Job routing over too many hops"},
    {PBSE_QUEEXIST, "Queue already exists"},
    {PBSE_ATTRTYPE, "Incompatible type"},
    {PBSE_QUEBUSY, "Cannot delete busy queue"},
    {PBSE_QUENBIG, "Queue name too long"},
    {PBSE_NOSUP, "No support for requested service"},
    {PBSE_QUENOEN, "Cannot enable queue, incomplete definition"},
    {PBSE_PROTOCOL, "Batch protocol error"},
    {PBSE_UNKRESC, "Unknown resource type "},
    {PBSE_EXCQRESC, "Job exceeds queue resource limits"},
    {PBSE_QUENODFLT, "No default queue specified"},
    {PBSE_NORERUN, "job is not rerunnable"},
    {PBSE_ROUTEREJ, "Job rejected by all possible destinations (check syntax, queue resources, ...)"},
    {PBSE_ROUTEEXPD, "Time in Route Queue Expired"},
    {PBSE_MOMREJECT, "Execution server rejected request"},
    {PBSE_BADSCRIPT, "(qsub) cannot access script file"},
    {PBSE_STAGEIN, "Stage In of files failed"},
    {PBSE_RESCUNAV, "Resource temporarily unavailable"},
    {PBSE_BADGRP, "Bad GID for job execution"},
    {PBSE_MAXQUED, "Maximum number of jobs already in queue"},
    {PBSE_EXLIMIT, "Resource limit exceeds allowable"},
    {PBSE_ALRDYEXIT, "Job already in exit state"},
    {PBSE_NOCOPYFILE, "Job files not copied"},
    {PBSE_BADDEPEND, "Invalid Job Dependency"},
    {PBSE_DUPLIST, "Duplicate entry in list "},
    {PBSE_DISPROTO, "Bad DIS based Request Protocol"},
    {PBSE_SVRDOWN, "Request not allowed: Server shutting down"},
    {PBSE_UNKNODE, "Unknown node "},
    {PBSE_UNKNODEATR, "Unknown node-attribute "},
    {PBSE_NONODES, "Server has no node list"},
    {PBSE_NODEEXIST, "Node name already exists"},
    {PBSE_BADNDATVAL, "Illegal value for "},
    {PBSE_MUTUALEX, "Mutually exclusive values for "},
    {PBSE_NORELYMOM, "Server could not connect to MOM"},
    {PBSE_BADACLHOST, "Bad ACL entry in host list"},
    {PBSE_MAXUSERQUED, "Maximum number of jobs already in queue for user"},
    {PBSE_BADDISALLOWTYPE, "Bad type in disallowed_types list"},
    {PBSE_NOINTERACTIVE, "Queue does not allow interactive jobs"},
    {PBSE_NOBATCH, "Queue does not allow batch jobs"},
    {PBSE_NORERUNABLE, "Queue does not allow rerunable jobs"},
    {PBSE_NONONRERUNABLE, "Queue does not allow nonrerunable jobs"},
    {PBSE_UNKARRAYID, "Unknown Array ID"},
    {PBSE_BAD_ARRAY_REQ, "Bad Job Array Request"},
    {PBSE_TIMEOUT, "Time out"},
    {PBSE_NOFAULTTOLERANT, "Queue does not allow fault tolerant jobs"},
    {PBSE_NOFAULTINTOLERANT, "Queue does not allow fault intolerant jobs"},
    {PBSE_NOJOBARRAYS, "Queue does not allow job arrays"},
    {PBSE_SERVER_BUSY, "Pbs Server is currently too busy to service this request. Please retry this request."},
    {PBSE_CLIENT_CONN_NOT_FOUND,
     "Client connection not found. trqauthd unable to authorize user. Possible transient failure. Please try again"},
    {PBSE_POWER_STATE_UNSUPPORTED, "The node does not support changing the power state."},
    {PBSE_CANT_CHANGE_POWER_STATE_WITH_JOBS_RUNNING, "Can't change power state on a node which has running jobs."},
    {PBSE_CANT_EDIT_NODES, "With dont_write_nodes_file set you can't edit nodes via qmgr."},
};

GQuark pbs_error_quark(void)
{
    return g_quark_from_static_string("pbs");
}

const char *pbs_code_text(enum pbs_code code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i].code == code)
            return texts[i].text;
    return "Unknown error";
}

G_GNUC_PRINTF(4, 0)
static void set_error(GError **error, enum pbs_code code, const char *before, const char *format, va_list arguments,
                      const char *after)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    g_set_error(error, PBS_ERROR, (int)code, "%s%s%s%s%s", before ? before : "", before ? " MSG=" : "", text,
                after ? ": " : "", after ? after : "");
}

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_error(error, PBSE_SYSTEM, NULL, format, arguments, NULL);
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_error(error, PBSE_SYSTEM, NULL, format, arguments, strerror(errno));
    va_end(arguments);
    return false;
}

bool refuse(GError **error, enum pbs_code code)
{
    g_set_error_literal(error, PBS_ERROR, (int)code, pbs_code_text(code));
    return false;
}

bool refuse_because(GError **error, enum pbs_code code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_error(error, code, pbs_code_text(code), format, arguments, NULL);
    va_end(arguments);
    return false;
}

bool refuse_attribute(GError **error, enum pbs_code code, const char *name, const char *resource)
{
    g_set_error(error, PBS_ERROR, (int)code, "%s %s%s%s", pbs_code_text(code), name, resource ? "." : "",
                resource ? resource : "");
    return false;
}
