/* The nodes as places for jobs. What is in use is worked out from the jobs that are added, and from nothing else, so
 * it cannot drift. No I/O and no locks: one thread uses it. Node names compare without regard to letter case. */
#pragma once

#include "jobs/job.h"
#include "nodes/facts.h"

#include <time.h>

struct machines;

struct machines *machines_new(void);
void machines_free(struct machines *machines);

/* Adds a node at the end of the order, or changes one. */
void machines_update(struct machines *machines, const struct node_facts *facts);

/* Between these two every node is updated, in listing order; those that are not are no longer defined. Their jobs stay
 * on them until they are removed. Every occupancy then counts as changed. */
void machines_begin_roll(struct machines *machines);
void machines_end_roll(struct machines *machines);

/* A node takes no new work once this time is past its TTL. */
void machines_set_time(struct machines *machines, time_t now);

/* Every frozen version of every job is added, and removed again before the next is added or it is freed. Those that
 * are placed take up their slots, cards and memory, even on a node that is unknown or has shrunk; a suspended one
 * leaves its slots to others. */
void machines_add_job(struct machines *machines, const struct job *job);
void machines_remove_job(struct machines *machines, const struct job *job);

/* Removes one version and adds the next; either may be NULL. It costs little, and changes no occupancy, if the job
 * keeps its place, as with each report of its usage. */
void machines_replace_job(struct machines *machines, const struct job *old, const struct job *job);

/* A node with such jobs takes no new work. `ids` is NULL for none. */
void machines_set_foreign_jobs(struct machines *machines, const char *node, const char *ids);

/* The jobs that are placed on a node, as const struct job; or NULL. Valid until a job is added or removed. */
const GPtrArray *machines_jobs_on(const struct machines *machines, const char *node);

enum { MACHINE_UNDEFINED = -1 };

/* As in its facts, or MACHINE_UNDEFINED. */
int64_t machines_absent_since(const struct machines *machines, const char *node);

/* The occupancy is valid only during the call. */
typedef void occupancy_visitor(void *data, const char *node, const struct occupancy *occupancy);

/* Visits the defined nodes whose occupancy has changed since the last call. */
void machines_take_changes(struct machines *machines, bool list_each_slot, occupancy_visitor *visit, void *data);
