/* The rules by which a job is taken, put in a queue and altered. Each function works on a draft, and fails with
 * Torque's error and the cause; the draft is then of no more use. */
#pragma once

#include "config/access.h"
#include "jobs/job.h"

/* A draft from a submission's attributes, checked and in normal form, with Job_Owner, euser, egroup and what the
 * queues' ACLs need. It alone may block: it looks up users and groups. */
struct job *admission_receive(const struct config *config, const struct client_identity *client,
                              enum privilege privilege, const GPtrArray *attributes, GError **error);

/* Once the draft has its id: the default Output_Path and Error_Path, and the file names of those that name a folder. */
void admission_name_output(struct job *draft);

/* The jobs that count against a limit. */
struct census {
    /* Those that have not ended, in `queue` and of `user`; NULL for either means any. */
    unsigned (*count)(void *data, const char *queue, const char *user);
    void *data;
    unsigned arriving; /* how many jobs the draft stands for: more than one if it is an array */
};

/* Puts the draft in `destination`, as a client wrote it, or in the default queue if that is empty. If it is in a queue
 * already it is being moved. Sets queue, queue_type, the queue's and the server's defaults, and what follows from them.
 */
bool admission_enqueue(const struct config *config, struct job *draft, const char *destination,
                       enum privilege privilege, const struct census *census, GError **error);

enum routing {
    ROUTING_DONE,    /* the draft is in the next queue, which may be a routing queue too */
    ROUTING_LATER,   /* the draft is unchanged */
    ROUTING_NOWHERE, /* `error` says why */
};

/* For a job in a routing queue. */
enum routing admission_route(const struct config *config, struct job **draft, const struct census *census, time_t now,
                             GError **error);

/* Applies the attributes of a request to alter the job, by the rules for its phase and within its queue's limits. */
bool admission_alter(const struct config *config, struct job *draft, const GPtrArray *attributes,
                     enum privilege privilege, GError **error);

/* Adds or removes the holds of a hold or release request, such as "u" or "os". */
bool admission_hold(struct job *draft, const char *holds, bool is_release, enum privilege privilege, GError **error);

/* Whether the job meets every criterion of a select request. `criteria` must have passed admission_check_criteria. */
bool admission_check_criteria(const struct config *config, const GPtrArray *criteria, GError **error);
bool admission_matches(const struct job *job, const GPtrArray *criteria);
