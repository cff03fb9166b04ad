/* Failures are GErrors. One that may reach a client has Torque's error number as its code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PBS_ERROR pbs_error_quark()
GQuark pbs_error_quark(void);

enum pbs_code {
    PBSE_NONE = 0,
    PBSE_UNKJOBID = 15001,
    PBSE_NOATTR = 15002,
    PBSE_ATTRRO = 15003,
    PBSE_IVALREQ = 15004,
    PBSE_UNKREQ = 15005,
    PBSE_PERM = 15007,
    PBSE_IFF_NOT_FOUND = 15008,
    PBSE_BADHOST = 15010,
    PBSE_JOBEXIST = 15011,
    PBSE_SYSTEM = 15012,
    PBSE_UNKSIG = 15015,
    PBSE_BADATVAL = 15016,
    PBSE_MODATRRUN = 15017,
    PBSE_BADSTATE = 15018,
    PBSE_UNKQUE = 15020,
    PBSE_BADCRED = 15021,
    PBSE_QUNOENB = 15023,
    PBSE_QACESS = 15024,
    PBSE_BADUSER = 15025,
    PBSE_HOPCOUNT = 15026,
    PBSE_QUEEXIST = 15027,
    PBSE_ATTRTYPE = 15028,
    PBSE_QUEBUSY = 15029,
    PBSE_QUENBIG = 15030,
    PBSE_NOSUP = 15031,
    PBSE_QUENOEN = 15032,
    PBSE_PROTOCOL = 15033,
    PBSE_UNKRESC = 15037,
    PBSE_EXCQRESC = 15038,
    PBSE_QUENODFLT = 15039,
    PBSE_NORERUN = 15040,
    PBSE_ROUTEREJ = 15041,
    PBSE_ROUTEEXPD = 15042,
    PBSE_MOMREJECT = 15043,
    PBSE_BADSCRIPT = 15044,
    PBSE_STAGEIN = 15045,
    PBSE_RESCUNAV = 15046,
    PBSE_BADGRP = 15047,
    PBSE_MAXQUED = 15048,
    PBSE_EXLIMIT = 15050,
    PBSE_ALRDYEXIT = 15052,
    PBSE_NOCOPYFILE = 15053,
    PBSE_BADDEPEND = 15056,
    PBSE_DUPLIST = 15057,
    PBSE_DISPROTO = 15058,
    PBSE_SVRDOWN = 15062,
    PBSE_UNKNODE = 15064,
    PBSE_UNKNODEATR = 15065,
    PBSE_NONODES = 15066,
    PBSE_NODEEXIST = 15068,
    PBSE_BADNDATVAL = 15069,
    PBSE_MUTUALEX = 15070,
    PBSE_NORELYMOM = 15072,
    PBSE_BADACLHOST = 15075,
    PBSE_MAXUSERQUED = 15076,
    PBSE_BADDISALLOWTYPE = 15077,
    PBSE_NOINTERACTIVE = 15078,
    PBSE_NOBATCH = 15079,
    PBSE_NORERUNABLE = 15080,
    PBSE_NONONRERUNABLE = 15081,
    PBSE_UNKARRAYID = 15082,
    PBSE_BAD_ARRAY_REQ = 15083,
    PBSE_TIMEOUT = 15085,
    PBSE_NOFAULTTOLERANT = 15087,
    PBSE_NOFAULTINTOLERANT = 15088,
    PBSE_NOJOBARRAYS = 15089,
    PBSE_SERVER_BUSY = 15134,
    PBSE_CLIENT_CONN_NOT_FOUND = 15135,
    PBSE_POWER_STATE_UNSUPPORTED = 15148,
    PBSE_CANT_CHANGE_POWER_STATE_WITH_JOBS_RUNNING = 15150,
    PBSE_CANT_EDIT_NODES = 15166,
};

/* Torque's text for `code`, trailing blanks included, since scripts match it. */
const char *pbs_code_text(enum pbs_code code);

/* Each of these sets `*error` and returns false. */

/* A plain message, with the code PBSE_SYSTEM. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, followed by ": " and the text of errno. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Torque's text for `code` alone. */
bool refuse(GError **error, enum pbs_code code);

/* Torque's text, " MSG=" and the cause. */
bool refuse_because(GError **error, enum pbs_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Torque's text and the attribute's name. `resource` may be NULL. */
bool refuse_attribute(GError **error, enum pbs_code code, const char *name, const char *resource);
