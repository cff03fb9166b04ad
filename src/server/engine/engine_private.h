/* What the files that make up the engine share. */
#pragma once

#include "admission/admission.h"
#include "engine/condition.h"
#include "engine/engine.h"
#include "error.h"
#include "jobs/job_array.h"
#include "jobs/numbers.h"
#include "nodes/watch.h"

/* What the engine knows of a job's mom. None of it is stored: after a restart the mom is asked again. */
struct supervision {
    uint64_t number;       /* tells one run of the job from the next */
    struct errand *errand; /* a start, query or clean-up that is under way */
    time_t heard_at;       /* when its mom last spoke of it */
    time_t next_call_at;
    time_t next_signal_at;
    bool was_terminated; /* SIGTERM has arrived */
    bool missed_signal;  /* the last one did not */
    bool is_missing;     /* from its mom's last report */
    bool had_all_nodes;
    unsigned report_number;
};

/* The values of JOB_STOP. Stock moms get them with the signal. */
#define STOP_DELETE "delete"
#define STOP_RERUN "rerun"

struct array {
    GPtrArray *members; /* in order of index; NULL where one is gone */
    guint present;
    guint unheld; /* that have not ended, and do not wait for the slot limit */
    guint first_held;
};

struct entry {
    struct job_key key;
    struct job *job;       /* NULL once it is purged */
    struct job *committed; /* while it is changed in this round, what the store has; NULL if that is nothing */
    struct job *live;      /* as in struct posting */
    struct supervision *supervision; /* from when it is placed */
    struct array *array;             /* its own, or for a member that of its array */
    guint place_in_array;
    GSequenceIter *alarm;
    time_t due;
    bool is_changed;
    bool is_reposted; /* the board must be told */
    bool awaits_review;
    bool has_new_dependents;
};

/* The settings that each round needs. */
struct job_policy {
    char *suffix; /* of new ids */
    char *server;
    bool is_builtin;
    bool is_scheduling;
    bool list_each_slot;
    bool syncs_jobs;
    long sync_seconds;
    long poll_seconds; /* 0 for never */
    long lost_seconds;
    long iteration_seconds;
};

struct engine {
    struct engine_world world;
    struct config *config;
    struct job_policy policy;
    struct moment now;
    struct numbers *numbers;
    bool has_given_numbers;
    time_t store_recovers_at; /* after a failed commit, nothing is started before */
    time_t last_housework;
    int64_t last_rank;
    uint64_t last_supervision;

    GHashTable *entries;
    GHashTable *census;     /* counts of unfinished jobs, by queue and user */
    GHashTable *dependents; /* by a job's key, the entries that wait for it */
    GSequence *alarms;
    GQueue to_review;

    struct machines *machines;
    struct scheduler *scheduler;
    bool follows_nodes;
    bool roll_is_due;
    time_t last_roll;
    bool may_start_more;
    enum scheduler_call scheduler_call; /* that this round has earned, or 0 */
    time_t last_scheduler_call;

    struct strays *strays;
    unsigned report_number;

    /* Of this round. */
    struct store_batch *batch;
    bool has_new_jobs;
    GPtrArray *changed;
    GPtrArray *reposted;
    GPtrArray *expired;
    GPtrArray *answered; /* requests whose replies are written */
    GPtrArray *errands;
    GArray *notices;
};

/* --- registry.c: the jobs, and all that is derived from them --- */

struct entry *registry_find(const struct engine *engine, struct job_key key);

/* NULL if `id` is not the id of a job. */
struct entry *registry_find_id(const struct engine *engine, struct span id);
struct entry *registry_find_for_mom(const struct engine *engine, struct span id);

/* Each takes over a draft, or registry_load a frozen job. The job is reviewed before the round ends. */
struct entry *registry_add(struct engine *engine, struct job *draft);
void registry_load(struct engine *engine, struct job *job);
void registry_change(struct engine *engine, struct entry *entry, struct job *draft);

/* For a job that has ended. It goes once all that depend on it have seen how. */
void registry_purge_soon(struct engine *engine, struct entry *entry);

/* Purges those. False if there were none. */
bool registry_purge_expired(struct engine *engine);

/* Takes over a draft. */
void registry_set_live(struct engine *engine, struct entry *entry, struct job *live);

/* The jobs that depend on it have changed. */
void registry_note_dependents(struct engine *engine, struct entry *entry);

void registry_review_soon(struct engine *engine, struct entry *entry);

/* The job's one alarm; 0 for none. */
void registry_review_at(struct engine *engine, struct entry *entry, time_t due);

/* Reviews every job that has an alarm. */
void registry_review_early(struct engine *engine);

/* The next job to review in this round, or NULL. */
struct entry *registry_next_to_review(struct engine *engine);

unsigned registry_count(void *engine, const char *queue, const char *user);

void registry_store_changes(struct engine *engine);
void registry_end_round(struct engine *engine, bool was_committed);
void registry_init(struct engine *engine);
void registry_clear(struct engine *engine);

/* --- outbox.c: what waits for the commit --- */

/* `error` is NULL for a plain success. */
void outbox_answer(struct engine *engine, struct admin_request *request, const GError *error);
void outbox_reply(struct engine *engine, struct admin_request *request, struct batch_reply reply);
void outbox_account(struct engine *engine, enum accounting_type type, const struct job *job, const char *text);
void outbox_mail(struct engine *engine, const struct entry *entry, enum mail_event event, const char *text);
void outbox_log(struct engine *engine, const char *id, const char *format, ...) G_GNUC_PRINTF(3, 4);
void outbox_init(struct engine *engine);
void outbox_clear(struct engine *engine);

/* Lets it all out; or, if the commit failed, refuses the requests and drops the rest. */
void outbox_empty(struct engine *engine, const GError *failure);

/* --- errand.c: calls to moms --- */

/* Not called if the job has left its nodes since. */
typedef void errand_handler(struct engine *engine, struct entry *entry, struct errand *errand);

struct errand {
    struct mom_errand call;
    char *node;
    struct job_key key;
    uint64_t supervision; /* its number */
    bool was_tried;
    bool sends_job; /* its requests are written after the commit, which may hold the script */
    bool stages_in;
    bool is_in_vain_without_job;      /* the request fails if the job leaves its nodes meanwhile */
    errand_handler *handler;          /* or NULL */
    struct admin_request *request;    /* answered with the mom's word, unless the handler takes it; or NULL */
    struct admin_request *early_obit; /* that came before the answer to the start */
};

/* Add its requests at once; they go after the commit. The first is for the job's mother superior. */
struct errand *errand_for_job(struct engine *engine, const struct entry *entry, errand_handler *handler,
                              struct admin_request *request);
struct errand *errand_for_node(struct engine *engine, const char *node);
void errand_add_signal(struct errand *errand, const char *id, const char *signal, const char *extension);
void errand_send(struct engine *engine, struct errand *errand);
void errand_cancel(struct engine *engine, struct errand *errand, const GError *failure);

/* --- The life of a job --- */

/* node_link.c */
void node_link_follow(struct engine *engine);
void node_link_refresh(struct engine *engine);
void node_link_publish(struct engine *engine);

/* submit.c */

/* Takes over the draft of a job, or a member, that has passed every check. */
void submit_enter(struct engine *engine, struct job *draft);
/* `copies` is how many members of an array are, or will be, like the draft. */
bool submit_check_size(const struct job *draft, unsigned copies, GError **error);
struct census submit_census(struct engine *engine, unsigned arriving);

/* review.c: does whatever the job's state and the time call for, so that no event has to be remembered. */
void review_job(struct engine *engine, struct entry *entry);

/* Gives a draft that is not on a node the phase that its holds, dependencies and start time call for. */
void review_settle_phase(struct job *draft, time_t now);

/* start.c */

void start_job(struct engine *engine, struct entry *entry, const struct placement *placement, const char *author,
               struct admin_request *request);

/* It has its nodes, but its mom has yet to hear of it. */
bool start_is_staging_in(const struct entry *entry);

/* The mom is known to have the job. `session` may be NULL. */
void start_confirm(struct engine *engine, struct entry *entry, const char *session);

/* Keeps a draft that is still placed from failing on the same node at once. */
void start_hold_off(struct engine *engine, struct job *draft);

/* The job never began on its node. Takes over a draft of it. */
void start_undo(struct engine *engine, struct entry *entry, struct job *draft, const char *cause);

/* dispatch.c: the requests that moms get about a job. */
bool dispatch_has_stage_in(const struct job *job);
void dispatch_write_stage_in(struct errand *errand, const struct job *job);
void dispatch_write_start(struct errand *errand, const struct job *job, GBytes *script);
void dispatch_write_clean_up(struct errand *errand, const struct job *job);
bool dispatch_mom_knows_resource(const char *resource);

/* end.c */
void end_take_obit(struct engine *engine, struct admin_request *request);
void end_clean_up(struct engine *engine, struct entry *entry);
bool end_status_means_never_ran(int64_t exit_status);

/* These take over a draft of the job. `reason` is NULL if it ended by itself, or as its owner asked. */
void end_job(struct engine *engine, struct entry *entry, struct job *draft, const char *reason);
void end_requeue(struct engine *engine, struct entry *entry, struct job *draft, const char *reason);

/* Its mom has lost it or cannot be heard: it is requeued if it may be, and else ended. */
void end_give_up(struct engine *engine, struct entry *entry, const char *reason);

/* Takes a draft off its nodes. */
void end_unplace(struct job *draft);

/* supervise.c: returns when the placed job next needs a look. */
time_t supervise_job(struct engine *engine, struct entry *entry);

/* Sends the signal that JOB_STOP calls for. `request` may be NULL. */
void supervise_stop(struct engine *engine, struct entry *entry, struct admin_request *request);

/* usage.c: what a mom says of a job. Only what is JOB_FROM_MOM is taken. */
struct mom_news {
    struct job *job; /* drafts, each NULL until it changes */
    struct job *live;
};

void usage_take(struct mom_news *news, const struct entry *entry, struct span name, struct span resource,
                struct span value);
void usage_apply(struct engine *engine, struct entry *entry, struct mom_news *news);
void usage_take_list(struct engine *engine, struct entry *entry, const GPtrArray *attributes);

/* Makes the usage so far part of the draft. */
void usage_keep(struct engine *engine, struct entry *entry, struct job *draft);

/* sync.c */
void sync_take_reports(struct engine *engine);

/* strays.c: jobs that a node lists and should not have. */
struct strays *strays_new(void);
void strays_free(struct strays *strays);
void strays_kill(struct engine *engine, const char *node, struct span id);

/* `ids` are all the jobs on the node that this server did not issue; it takes them over, and may be NULL. */
void strays_set_foreign(struct engine *engine, const char *node, GPtrArray *ids);
bool strays_have_number(const struct engine *engine, uint32_t number);

/* False if no node has such a job. */
bool strays_kill_foreign(struct engine *engine, const char *id);
void strays_forget_old(struct engine *engine);

/* depend.c */

/* Checks a draft's `depend`, and leaves in it only what it waits for. With `is_final`, its before* conditions are made
 * conditions of the jobs that they name. */
bool depend_register(struct engine *engine, struct job *draft, const struct admin_request *request, bool is_final,
                     GError **error);
void depend_set(struct job *draft, const struct conditions *conditions);
bool depend_is_open(const struct engine *engine, const struct condition *condition);

/* Drops the conditions that are met from the draft. Returns why one can never be, or NULL. */
char *depend_evaluate(const struct engine *engine, struct job *draft);

/* dependents.c: who waits for whom. */
GHashTable *dependents_new(void);

/* The conditions that `entry` waits for have changed; either text may be NULL. */
void dependents_change(struct engine *engine, struct entry *entry, const char *before, const char *after);

/* The job has started or ended, or a member of the array has. */
void dependents_wake(struct engine *engine, const struct entry *entry);
void dependents_show(struct engine *engine, struct entry *entry);

/* array.c */

/* Sorts the indexes, and applies max_slot_limit. */
bool array_check(const struct engine *engine, GArray *indexes, int64_t *slot_limit, GError **error);
bool array_check_slot_limit(const struct engine *engine, int64_t *slot_limit, GError **error);

/* Takes over the draft. */
void array_add(struct engine *engine, struct job *draft, const GArray *indexes, int64_t slot_limit);
struct entry *array_of(const struct engine *engine, const struct entry *member);

/* Adds one to a counter of the member's array, if it is a member. */
void array_count(struct engine *engine, const struct entry *member, enum job_attribute counter);
void array_review(struct engine *engine, struct entry *entry);

/* target.c: the jobs that a request names, if its author may touch them. */
bool target_is_allowed(const struct admin_request *request, const struct job *job);
struct entry *target_find(struct engine *engine, const struct admin_request *request, const char *id, GError **error);

/* For an array, its unfinished members, or those in the request's array_range; else the job itself. */
GPtrArray *target_expand(const struct engine *engine, struct entry *entry, const struct admin_request *request,
                         GError **error);

/* The value of `key`, such as "deldelay=", in the request's extension, or NULL. */
const char *target_option(const struct admin_request *request, const char *key);
bool target_refuse_phase(const struct entry *entry, GError **error);

/* A number from the job's queue, or else from the server. */
long target_setting(const struct engine *engine, const struct job *job, const char *name);

/* Each answers the request, or fails and leaves that to the caller. */
typedef bool request_handler(struct engine *engine, struct admin_request *request, GError **error);
request_handler submit_serve, start_serve_run, start_serve_query, delete_serve, alter_serve, alter_serve_hold,
    alter_serve_move, alter_serve_order, control_serve_signal, control_serve_rerun, control_serve_message;
