/* What may change in a job that is already in a queue. */
#include "admission/gate.h"
#include "admission/given.h"
#include "admission/output.h"
#include "admission/resources.h"
#include "config/list.h"
#include "error.h"

static const char resources_while_running[] = "cput,mem,pmem,vmem,walltime,neednodes,pf,ppf,sds,psds,mppt,pmppt,mppmem,"
                                              "gres,maxmem";

static bool check_phase(const struct job *job, enum job_attribute attribute, const struct attribute *given,
                        enum privilege privilege, GError **error)
{
    if (phase_is_pending(job->phase))
        return true;
    /* A scheduler's comment may arrive after a short job has ended. */
    if (phase_is_over(job->phase) && privilege < PRIVILEGE_OPERATOR)
        return refuse_because(error, PBSE_BADSTATE, "the job has ended");
    if (!(job_attributes[attribute].flags & JOB_AT_ALTER_RUN) ||
        (attribute == JOB_RESOURCES && given->resource && !list_has(resources_while_running, given->resource)))
        return refuse_attribute(error, PBSE_MODATRRUN, given->name, given->resource);
    if (g_strcmp0(given->resource, "gres") == 0 && privilege < PRIVILEGE_MANAGER)
        return refuse_attribute(error, PBSE_PERM, given->name, given->resource);
    return true;
}

static bool check_not_raised(const char *name, const char *old, const char *new, GError **error)
{
    return !old || (new && !resource_exceeds(name, new, old)) ||
           refuse_because(error, PBSE_PERM, "only an operator may raise the %s of a running job", name);
}

static bool alter_one(const struct config *config, struct job *draft, const struct attribute *given,
                      enum privilege privilege, enum job_attribute *attribute, GError **error)
{
    if (!given_find(given, JOB_AT_ALTER, privilege, attribute, error) ||
        !check_phase(draft, *attribute, given, privilege, error))
        return false;
    if (*attribute == JOB_USER_LIST || *attribute == JOB_GROUP_LIST)
        return refuse_because(error, PBSE_NOSUP, "%s cannot be altered; submit the job again", given->name);

    bool may_only_fall =
        *attribute == JOB_RESOURCES && !phase_is_pending(draft->phase) && privilege < PRIVILEGE_OPERATOR;
    const char *old = may_only_fall ? job_resource(draft, given->resource) : NULL;
    return given_apply(config, draft, *attribute, given, privilege, error) &&
           check_not_raised(given->resource, old, job_resource(draft, given->resource), error);
}

/* The limits hold only for what changed, so a job that a manager has put beyond them can still be renamed. */
static bool fit_queue(const struct config *config, struct job *draft, const bool *changed, enum privilege privilege,
                      GError **error)
{
    const struct settings *queue = config_queue(config, job_get(draft, JOB_QUEUE));
    bool is_bound = queue && privilege < PRIVILEGE_OPERATOR;

    if (is_bound && (changed[JOB_RERUNABLE] || changed[JOB_FAULT_TOLERANT]) && !gate_check_type(queue, draft, error))
        return false;
    if (!queue || !changed[JOB_RESOURCES])
        return true;
    if (phase_is_pending(draft->phase) && !resources_add_defaults(config, draft, queue, error))
        return false;
    return !is_bound || resources_check_limits(config, draft, queue, error);
}

bool admission_alter(const struct config *config, struct job *draft, const GPtrArray *attributes,
                     enum privilege privilege, GError **error)
{
    bool changed[JOB_ATTRIBUTE_COUNT] = {false};

    if (!given_check_repeats(attributes, error))
        return false;
    for (guint i = 0; attributes && i < attributes->len; i++) {
        enum job_attribute attribute;

        if (!alter_one(config, draft, attributes->pdata[i], privilege, &attribute, error))
            return false;
        changed[attribute] = true;
    }
    given_complete(draft);

    bool names_output = changed[JOB_OUTPUT_PATH] || changed[JOB_ERROR_PATH];
    if ((names_output || changed[JOB_VARIABLES]) && !output_check_origin(draft, error))
        return false;
    if (names_output)
        admission_name_output(draft);
    return fit_queue(config, draft, changed, privilege, error);
}
