/* The inside of machines.h, for this folder only. */
#pragma once

#include "sched/machines.h"
#include "sched/properties.h"
#include "sched/room_index.h"

enum fitness { UNFIT, FIT_IF_NAMED, FIT };

/* The facts that placing depends on. */
struct traits {
    struct property_set *properties;
    int64_t expires; /* by its TTL, or INT64_MAX */
    int64_t memory_kb;
    struct card_set usable_gpus;
    uint32_t np;
    uint16_t gpus;
    uint16_t mics;
    uint32_t manager_port;
    enum fitness fitness;
};

/* What one job has of one machine. */
struct holding {
    const struct job *job;
    struct machine *machine;
    struct holding *next; /* of the same job */
    GArray *slots;        /* of struct index_run */
    struct card_set gpus;
    struct card_set mics;
    struct room cost;
    unsigned index; /* among the machine's tenants */
};

struct tenants {
    GPtrArray *jobs;
    GPtrArray *holdings; /* in the same order */
    struct room used;    /* the sum of their costs */
};

struct machine {
    struct traits traits;
    int64_t absent_since_ms;
    struct tenants *tenants; /* NULL while it has no jobs */
    char *foreign_jobs;
    struct room *spare; /* if it is reserved: what will be left of it once the reserved job has started */
    unsigned place;     /* in the order, if it is defined */
    unsigned trial;     /* belongs to fit.c */
    bool is_defined;
    bool is_expired;
    bool is_changed;
    char name[];
};

struct boards {
    char *host;
    GPtrArray *machines;
};

struct machines {
    GHashTable *by_name;  /* owns them: those that are defined, and those that jobs name */
    GPtrArray *order;     /* those that are defined */
    GHashTable *boards;   /* by the name of their NUMA host */
    GHashTable *holdings; /* a job to its first */
    GHashTable *reserved; /* those with a `spare` */
    GPtrArray *changed;
    struct properties *properties;
    struct room_index *indexes[INDEXED_VIEWS];
    time_t now;
    int64_t next_expiry;
    uint64_t facts_version; /* these count the changes that matter to placing; never 0 */
    uint64_t use_version;
};

/* What can be had of a defined machine. */
struct room machine_room(const struct machine *machine, enum view view);

/* Makes an undefined one if need be. */
struct machine *machines_obtain(struct machines *machines, const char *name);

/* These follow a change to a machine's free room, and to what pbsnodes shows of its jobs. */
void machines_room_changed(struct machines *machines, const struct machine *machine);
void machines_occupancy_changed(struct machines *machines, struct machine *machine);

/* Sets `room` aside, out of what is free at the moment. What remains can be seen in VIEW_SPARE. */
void machines_reserve(struct machines *machines, struct machine *machine, const struct room *room);
void machines_clear_reservation(struct machines *machines);

/* Whether two versions of a job, which may be NULL, are placed and alike in all that this folder reads. */
bool job_keeps_its_place(const struct job *old, const struct job *job);

/* NULL unless the job is placed. */
const struct holding *machines_holdings_of(const struct machines *machines, const struct job *job);

/* For looking ahead: counts the room of a job as free, or as taken again. */
void machines_suppose(struct machines *machines, const struct job *job, bool has_ended);

/* Follows a change of the machine's traits. */
void tenants_recount(struct tenants *tenants);
void tenants_free(struct tenants *tenants); /* accepts NULL */

/* All that the jobs on a machine have. The caller unrefs `slots`, which are tidy. */
struct taken {
    GArray *slots;
    struct card_set gpus;
    struct card_set mics;
};

struct taken machine_taken(const struct machine *machine);

static inline unsigned card_set_overlap(const struct card_set *one, const struct card_set *other)
{
    unsigned count = 0;

    for (unsigned i = 0; i < G_N_ELEMENTS(one->words); i++)
        if (one->words[i] & other->words[i])
            count += (unsigned)__builtin_popcountll(one->words[i] & other->words[i]);
    return count;
}
