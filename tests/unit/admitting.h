/* What the tests of admission share: a server's settings, a client, and the one job that is being worked on. */
#pragma once

#include "admission/admission.h"
#include "error.h"
#include "unit.h"

struct admitting {
    struct store *store;
    struct config *config;
    struct client_identity client; /* at first `nobody`, on the server's host `head` */
    enum privilege privilege;      /* at first a user's */
    struct census census;
    unsigned jobs_in_queue, own_jobs_in_queue, own_jobs;
    struct job *job;
    const char *refusal;
};

extern struct admitting admitting;

/* The server starts with the default queue `batch`. */
void admitting_set_up(void);
void admitting_tear_down(void);

/* Reads `name[.resource] OP value`, several of them separated by `;`. OP is = += -= == != < <= > or >=, and the name
 * `l` stands for Resource_List. */
GPtrArray *admitting_attributes(const char *text);

/* Sets attributes of a queue, or of the server if that is NULL. A new queue is enabled and started, and is a routing
 * queue if it has route_destinations. */
void admit_configure(const char *queue, const char *attributes);

/* The code of `error`, which is freed; its message is kept as `refusal`. */
int admit_code(GError *error);

/* These return Torque's code, and replace `job` if that is 0. A submitted job is 7.head, and queued. */
int admit_submit(const char *destination, const char *attributes);
int admit_alter(const char *attributes);
int admit_move(const char *destination);

/* The job's resources as `name=value ...`, with `*` after a default. */
const char *admit_resources(void);

#define assert_has(attribute, expected) ck_assert_pstr_eq(job_get(admitting.job, attribute), expected)
#define assert_refused(call, code, words)                                                                              \
    do {                                                                                                               \
        ck_assert_int_eq(call, code);                                                                                  \
        ck_assert_msg(strstr(admitting.refusal, words), "%s", admitting.refusal);                                      \
    } while (0)
#define assert_taken(call) ck_assert_msg((call) == PBSE_NONE, "%s", admitting.refusal)
