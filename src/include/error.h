/* Failures are GErrors. One that may reach a client has Torque's error number as its code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PBS_ERROR pbs_error_quark()
GQuark pbs_error_quark(void);

enum pbs_code {
    PBSE_NONE = 0,
    PBSE_NOATTR = 15002,
    PBSE_ATTRRO = 15003,
    PBSE_IVALREQ = 15004,
    PBSE_UNKREQ = 15005,
    PBSE_PERM = 15007,
    PBSE_BADHOST = 15010,
    PBSE_SYSTEM = 15012,
    PBSE_BADATVAL = 15016,
    PBSE_UNKQUE = 15020,
    PBSE_BADCRED = 15021,
    PBSE_QUEEXIST = 15027,
    PBSE_ATTRTYPE = 15028,
    PBSE_QUENBIG = 15030,
    PBSE_NOSUP = 15031,
    PBSE_QUENOEN = 15032,
    PBSE_PROTOCOL = 15033,
    PBSE_UNKRESC = 15037,
    PBSE_EXLIMIT = 15050,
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
    PBSE_BADDISALLOWTYPE = 15077,
    PBSE_CLIENT_CONN_NOT_FOUND = 15135,
    PBSE_POWER_STATE_UNSUPPORTED = 15148,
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
