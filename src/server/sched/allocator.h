/* Chooses slots and cards for a job, on nodes that are fit for work. Nothing is taken until the job is added to the
 * machines with its placement. Failures have Torque's code and the cause. */
#pragma once

#include "sched/machines.h"
#include "sched/placement.h"

/* `where` is a run request's: empty for what the job asks for, else a node list that overrides it. */
bool allocator_place(struct machines *machines, const struct job *job, const char *where, struct placement *placement,
                     GError **error);

/* For a suspended job: as many slots as it had on each of its nodes, the same ones if they are free. */
bool allocator_resume(struct machines *machines, const struct job *job, struct placement *placement, GError **error);

/* Whether the job, which may be a draft, could run if every node were up and empty. While there are no nodes at all,
 * any job could. */
bool allocator_is_feasible(struct machines *machines, const struct job *job, GError **error);

/* The answer to one string of a resource query, such as "nodes" or "nodes=2:ppn=4". */
struct resource_count {
    int available;
    int allocated;
    int reserved;
    int down;
};

bool allocator_count(struct machines *machines, const char *query, struct resource_count *count, GError **error);
