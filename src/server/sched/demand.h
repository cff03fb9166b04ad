/* What a job asks of nodes, gathered from all the resources that can say so. */
#pragma once

#include "sched/node_spec.h"

struct demand {
    struct node_spec spec; /* has no parts if only `procs` are asked for */
    unsigned procs;        /* further slots, on any nodes that have the spec's common words */
    unsigned nodes;
    unsigned slots; /* in all */
};

/* `demand` must be cleared afterwards, whatever the outcome. */
bool demand_of_job(const struct job *job, struct demand *demand, GError **error);

/* For the node list of a run request. */
bool demand_of_spec(const char *spec, struct demand *demand, GError **error);
void demand_clear(struct demand *demand);

#define auto_demand __attribute__((cleanup(demand_clear))) struct demand

/* Appends a text that is the same only for jobs with the same demand. */
void demand_append_key(const struct job *job, GString *key);

bool demand_is_exclusive(const struct job *job);

/* The larger of `pmem` and an even share of `mem`. */
int64_t demand_slot_memory_kb(const struct job *job, unsigned slots);
