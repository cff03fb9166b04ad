/* A job as its options describe it. */
#pragma once

#include "arguments.h"
#include "job_options.h"
#include "site.h"

/* Errors in this domain have qsub's exit status as their code. */
#define QSUB_ERROR g_quark_from_static_string("qsub")
enum qsub_exit {
    QSUB_FAILED = 1,
    QSUB_BAD_REQUEST = 2,
    QSUB_BAD_SETTING = 3,
    QSUB_BAD_RESOURCES = 4,
    QSUB_BAD_USAGE, /* exits as QSUB_BAD_REQUEST, after the usage */
};

/* Sets such an error, and returns false. */
bool submission_stop(GError **error, enum qsub_exit status, const char *format, ...) G_GNUC_PRINTF(3, 4);

struct submission {
    const struct site *site;
    struct job_options options;
    GPtrArray *variables;
    GPtrArray *task_requests; /* the values of -L */
    char *prefix;
    char *destination;
    char *folder; /* of -d, once it is known to exist */
    unsigned retry_seconds;
    bool exports_all, runs_command, forwards_x11, is_quiet;
};

/* Starts with the defaults of Torque and of the site. `command_line` is without the program's name. */
void submission_init(struct submission *job, const struct site *site, char **command_line);
void submission_clear(struct submission *job);

/* The value of an attribute, or NULL. */
const char *submission_get(const struct submission *job, const char *name);

/* Later options replace earlier ones. The first line of an error is Torque's, and the second gives the cause,
 * starting with `place`, which is empty or `path:line: `. */
bool submission_apply(struct submission *job, const struct arguments *arguments, const char *place, GError **error);

/* Applies the directives of `script`. Words in them that are not options are noted in `warnings`. */
bool submission_apply_script(struct submission *job, GString *script, const char *path, GString *warnings,
                             GError **error);

/* `path` as seen from the current folder. The caller frees it. */
char *submission_absolute(const char *path);
