/* Carries out commands: it keeps the connections and the active objects, and prints results and errors. */
#pragma once

#include "command.h"

/* Each is the exit status that it leads to. */
enum outcome {
    SUCCEEDED = 0,
    NOT_UNDERSTOOD = 1,
    FAILED = 2,
    UNREACHABLE = 3, /* none of the active servers answers */
};

struct session_options {
    bool stop_at_error;
    bool silent; /* about errors */
};

struct session;

/* `servers`, which ends with NULL, are the first active ones; none means the default. Each is connected to when it is
 * first needed. Results are appended to `out`. */
struct session *session_new(char **servers, struct session_options options, GString *out);
void session_free(struct session *session);

/* For any verb up to VERB_ACTIVE. */
enum outcome session_run(struct session *session, const struct command *command);

/* Writes an error message, after the results so far. */
void session_complain(const struct session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
