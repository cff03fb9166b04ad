/* The jobs that are on nodes, in the order in which they will end, and what follows from that for a job that waits. */
#pragma once

#include "sched/fit.h"
#include "sched/quotas.h"

struct timeline;

struct timeline *timeline_new(struct machines *machines, struct quotas *quotas);
void timeline_free(struct timeline *timeline);

/* For jobs that are placed. They count against their quotas unless they are suspended. */
void timeline_add(struct timeline *timeline, const struct job *job);
void timeline_remove(struct timeline *timeline, const struct job *job);

/* For versions of which job_keeps_its_place holds. */
void timeline_pass_on(struct timeline *timeline, const struct job *old, const struct job *job);

/* When a job that starts at `start` ends. */
int64_t end_of(int64_t start, int64_t walltime);

struct forecast {
    int64_t start; /* NEVER if it takes the end of a job that has no walltime */
    unsigned ends; /* how many jobs must end first */
};

/* Finds the earliest time at which a search that fails now will succeed, and reserves what it will take then. */
struct forecast timeline_reserve(struct timeline *timeline, struct search search);
