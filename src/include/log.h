/* A daemon's log, in Torque's format. Any thread may write to it. Control characters in a message are escaped, so a
 * peer's text cannot forge a line. Before log_open, lines go to stderr. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Torque's event classes: the bits of log_events and $logevent. */
enum log_class {
    LOG_CLASS_ERROR = 0x01,
    LOG_CLASS_SYSTEM = 0x02,
    LOG_CLASS_ADMIN = 0x04,
    LOG_CLASS_JOB = 0x08,
    LOG_CLASS_JOB_USAGE = 0x10,
    LOG_CLASS_SECURITY = 0x20
};

/* What a line is about. */
enum log_object { LOG_OBJECT_SERVER, LOG_OBJECT_QUEUE, LOG_OBJECT_REQUEST, LOG_OBJECT_NODE, LOG_OBJECT_JOB };

/* Logs to `file` if that is not NULL, else to a file a day in `folder`. `daemon` is "PBS_Server" or "pbs_mom". */
bool log_open(const char *daemon, const char *folder, const char *file, GError **error);
void log_close(void);

/* Opens the file again, after logrotate has moved it. */
void log_reopen(void);

struct log_policy {
    unsigned classes;     /* errors are always logged */
    unsigned max_size_kb; /* past this the file is rolled; 0 for no limit */
    unsigned roll_depth;
    unsigned keep_days; /* 0 for ever */
};

void log_set_policy(struct log_policy policy);

void log_event(enum log_class event, enum log_object object, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* For what a peer can cause at will. Lines with the same `name` and `cause` are written once a minute, with the number
 * left out, and all such lines together are capped too. */
void log_throttled(enum log_class event, enum log_object object, const char *name, const char *cause,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);
