/* The inside of scheduler.h: what lasts between runs, and one pass through the waiting jobs. */
#pragma once

#include "sched/backlog.h"
#include "sched/timeline.h"
#include "sched/waits.h"

struct reservation {
    char *id; /* NULL if there is none */
    struct job_class *class;
    struct standing standing;
    struct load load;
    struct forecast forecast;
    enum room_kind shortage;
    time_t kept_until; /* a costly one is not worked out again before then */
    bool is_due;       /* that has been put off */
};

struct scheduler {
    struct machines *machines;
    struct quotas *quotas;
    struct timeline *timeline;
    struct backlog backlog;
    struct reservation reservation;
    struct waits *waits;
    /* While this holds and the versions match, what the last pass left waiting must go on waiting. */
    bool is_settled;
    uint64_t facts_version;
    uint64_t use_version;
    uint64_t passes;
    bool verdicts_are_old; /* the nodes or the config have changed since the last whole pass */
    bool is_full;          /* that pass left classes unasked, since no slot was free */
    bool is_passing;
    bool got_jobs; /* during the pass */
};

/* Goes through the classes that have changed, or unless the scheduler is settled through all. False if it was cut
 * short. */
bool pass_run(struct scheduler *scheduler, time_t now, job_starter *start, void *data);

void scheduler_cancel_reservation(struct scheduler *scheduler);
void scheduler_drop_class(struct scheduler *scheduler, struct job_class *class);
