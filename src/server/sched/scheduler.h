/* The built-in scheduler: priority, then first come first served, with backfill by walltime. No I/O and no locks. */
#pragma once

#include "config/config.h"
#include "sched/allocator.h"

struct scheduler;

struct scheduler *scheduler_new(struct machines *machines);
void scheduler_free(struct scheduler *scheduler);

/* As machines_add_job and machines_remove_job. It may start a job that is PHASE_QUEUED in an execution queue, is not a
 * whole array, and has no JOB_RETRY_AT. */
void scheduler_add_job(struct scheduler *scheduler, const struct job *job);
void scheduler_remove_job(struct scheduler *scheduler, const struct job *job);

/* As machines_replace_job, which must go with it. */
void scheduler_replace_job(struct scheduler *scheduler, const struct job *old, const struct job *job);

/* Removes the job from the scheduler and the machines, and adds its next version with that placement. */
typedef void job_starter(void *data, const struct job *job, const struct placement *placement);

/* Starts what can start. True if it stopped early, so as not to keep other work waiting, and should be run again. */
bool scheduler_run(struct scheduler *scheduler, const struct config *config, time_t now, job_starter *start,
                   void *data);

/* Why jobs wait, as of the last run. It never changes, so any thread with a reference may read it. */
struct waits;

struct waits *scheduler_waits(struct scheduler *scheduler); /* a new reference */
struct waits *waits_ref(struct waits *waits);               /* both accept NULL */
void waits_unref(struct waits *waits);

/* The comment for a frozen job, or NULL if it is not one that the scheduler may start. It is valid until the same
 * thread calls this again. */
const char *waits_explain(const struct waits *waits, const struct job *job);
