/* Waiting jobs in order of their turn. It is a treap in which each node knows the least that any job under it asks
 * for, so the first job that is small enough is found without looking at those before it. */
#pragma once

#include "jobs/job.h"

#define NEVER INT64_MAX

/* A job's place among those of queues with the same priority. */
struct turn {
    int64_t priority;
    int64_t rank;
    struct job_key key;
};

/* That in which the jobs of a lineup differ. */
struct extent {
    int64_t walltime; /* or NEVER */
    int64_t slot_memory_kb;
};

struct waiter {
    const struct job *job;
    struct turn turn;
    struct extent extent;
    struct extent least; /* of this one and those under it */
    struct waiter *under[2];
};

struct turn turn_of(const struct job *job);
int turn_compare(const struct turn *one, const struct turn *other);

/* A lineup is its root, or NULL. These return the new one. */
struct waiter *lineup_add(struct waiter *lineup, const struct job *job, struct extent extent);
struct waiter *lineup_remove(struct waiter *lineup, const struct turn *turn);
void lineup_free(struct waiter *lineup);

const struct waiter *lineup_first(const struct waiter *lineup);

/* It must accept whatever is no larger than something that it accepts. */
typedef bool extent_test(void *data, struct extent extent);

/* The first that passes, or NULL. */
const struct waiter *lineup_find(const struct waiter *lineup, extent_test *test, void *data);
