/* What the job and queue commands share: options, operands, connections, and Torque's error lines and exit statuses. */
#pragma once

#include "client.h"

struct synopsis {
    const char *name;
    const char *usage;     /* Torque's, with its newline */
    const char *help;      /* follows the usage in --help */
    bool is_for_operators; /* such a command exits with 1 for misuse and 2 for a refusal; others with 2 and its code */
};

/* getopt(), which also answers --help and --version. An unknown option is misuse. */
int synopsis_next_option(const struct synopsis *synopsis, int argc, char **argv, const char *letters);

/* For a command that has only those two. Leaves `optind` at the first operand. */
void synopsis_take_no_options(const struct synopsis *synopsis, int argc, char **argv);

/* Prints the usage and exits. */
G_NORETURN void synopsis_misused(const struct synopsis *synopsis);

/* The same, after "qhold: illegal -h value". */
G_NORETURN void synopsis_illegal_value(const struct synopsis *synopsis, int option);

/* The extension for the value of -t, which the caller frees. An empty one is misuse. */
char *synopsis_array_range(const struct synopsis *synopsis, const char *range);

/* The exit status for a refusal: never 0. */
int synopsis_status(const struct synopsis *synopsis, const GError *error);

/* A job or a queue, and where to ask for it. */
struct operand {
    char *name;
    char *server; /* empty for the default */
};

/* `7`, `7.head`, `8[]` or `8[2]`, each perhaps with `@server`; or `all`. Sets nothing if it is malformed. */
bool operand_parse_job(const char *text, struct operand *operand);

/* `[queue][@server]`. */
bool operand_parse_destination(const char *text, struct operand *operand);

void operand_clear(struct operand *operand);

/* A command's connections, one for each server, made when first needed. */
struct servers;

/* A server that does not answer is tried again for `retry_seconds`. */
struct servers *servers_new(const struct synopsis *synopsis, int retry_seconds);
void servers_free(struct servers *servers);

/* `server` is empty for the default. On failure it says so, stores the exit status and returns NULL. */
struct client *servers_connect(struct servers *servers, const char *server, int *status);

/* The host in `server`, or the first default one. The caller frees it. */
char *servers_host(const char *server);

/* Sends one request about the job `id`. */
typedef bool job_attempt(struct client *client, const char *id, void *context, GError **error);

/* Reports a refusal. `operand` is what the user wrote, and `id` the job's full name. */
typedef void job_complaint(const char *operand, const char *id, const GError *error, void *context);

struct job_action {
    job_attempt *attempt;
    job_complaint *complain; /* NULL for "qsig: TEXT ID" */
    void *context;
};

/* Acts on the job that `operand` names, under its full name and on the server that has it. Returns an exit status. */
int servers_act_on_job(struct servers *servers, const char *operand, const struct job_action *action);

/* A job_attempt whose context is a struct batch_request, which lacks only the name. A reply's text is a warning. */
job_attempt job_send;

/* Acts on each of `operands`, which end with NULL; having none is misuse. A refusal does not stop the others.
 * Returns the exit status of the last one that failed. */
int jobs_act(const struct synopsis *synopsis, char **operands, const struct job_action *action, int retry_seconds);

/* The whole of a simple command: jobs_act() with job_send. `object` and `name` need not be set. */
int jobs_request(const struct synopsis *synopsis, char **operands, struct batch_request request);

/* main() of qhold and qrls. */
int jobs_hold_main(const struct synopsis *synopsis, int argc, char **argv, enum batch_type type);

/* main() of the commands that turn a queue's `enabled` or `started` on or off. */
int queues_switch_main(const struct synopsis *synopsis, int argc, char **argv, const char *attribute, bool on);
