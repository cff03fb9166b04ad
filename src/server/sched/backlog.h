/* The jobs that wait, in classes. The jobs of a class have the same queue, user, group and demand, and differ only in
 * their turn, walltime and memory; so a class that cannot run is passed over at the cost of one job. */
#pragma once

#include "sched/demand.h"
#include "sched/lineup.h"
#include "sched/quotas.h"

/* A job's place among all. */
struct standing {
    long queue_priority;
    struct turn turn;
};

/* What searches have shown of the memory a slot with which a demand fits. */
struct known_fit {
    int64_t fits_below_kb;
    int64_t fails_from_kb;
};

struct job_class {
    struct standing standing; /* of its first job, when the backlog was last sorted */
    GSequenceIter *position;  /* NULL until then */
    struct waiter *lineup;
    struct account *account;
    struct demand demand;
    GList change; /* in `changed`, if it has data */
    uint64_t hash;
    /* These belong to pass.c. */
    struct known_fit when_up;
    struct known_fit when_defined;
    uint64_t facts_version; /* for which those hold */
    uint64_t last_pass;
    bool is_valid;      /* its demand could be read */
    bool memory_varies; /* or once did */
    char key[];
};

struct backlog {
    GHashTable *classes; /* by key */
    GSequence *order;
    GQueue changed; /* since the last sort */
    struct quotas *quotas;
    GString *key;
};

void backlog_init(struct backlog *backlog, struct quotas *quotas);
void backlog_clear(struct backlog *backlog);

/* Whether it is a job for the backlog. */
bool job_is_ready(const struct job *job);

/* These return the job's class, which stays, and stays in its position, even if it is empty. */
struct job_class *backlog_add(struct backlog *backlog, const struct job *job);
struct job_class *backlog_remove(struct backlog *backlog, const struct job *job);

/* Frees an empty class. */
void backlog_drop(struct backlog *backlog, struct job_class *class);

/* Puts a class that has changed, and is not empty, in its position. */
void backlog_sort_in(struct backlog *backlog, struct job_class *class);

/* Follows a change to the priorities of queues. */
void backlog_sort_all(struct backlog *backlog);

struct standing class_standing(const struct job_class *class, const struct waiter *waiter);
int standing_compare(const struct standing *one, const struct standing *other);

/* The `hash` of the job's class. Any thread may call it. */
uint64_t class_hash_of(const struct job *job);

struct load load_of(const struct demand *demand, int64_t slot_memory_kb);
