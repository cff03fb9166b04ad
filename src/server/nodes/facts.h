/* What passes between the nodes and the jobs: facts about a node one way, and what its jobs occupy the other. */
#pragma once

#include "nodefiles/definition.h"

/* Some of a node's GPUs or MICs, by index. */
struct card_set {
    uint64_t words[NODE_MAX_CARDS / 64];
};

static inline bool card_set_has(const struct card_set *set, unsigned index)
{
    return set->words[index / 64] >> index % 64 & 1;
}

static inline void card_set_add(struct card_set *set, unsigned index)
{
    set->words[index / 64] |= UINT64_C(1) << index % 64;
}

/* A node, or a board, as far as placing jobs goes. The strings are valid only during the call that gets them. */
struct node_facts {
    const char *name;
    const char *host;        /* its own name, or for a board its host's */
    const char *properties;  /* joined by commas, or NULL */
    const char *ttl;         /* or NULL */
    unsigned state;          /* enum node_state, never with NODE_JOB_EXCLUSIVE */
    bool is_asleep;          /* by its power state */
    bool is_unreachable;     /* the last call to its mom failed, and it has not reported since */
    int64_t absent_since_ms; /* 0 unless it is silent, disconnected or shut down */
    unsigned np;
    unsigned mics;
    unsigned gpus;               /* that it has or should have, for judging whether a job could ever run */
    struct card_set usable_gpus; /* that may be handed out now */
    uint64_t memory_bytes;       /* 0 if it has not said */
    uint16_t manager_port;
};

/* What pbsnodes shows of a node's jobs. */
struct occupancy {
    char *jobs; /* as "0-1/7.head,2/8.head", or NULL */
    unsigned slots_used;
    struct card_set gpus_used;
    bool is_full;       /* job-exclusive */
    bool has_jobs;      /* also suspended ones, which hold no slot */
    char *foreign_jobs; /* the ids of jobs there that this server did not issue, or NULL */
};
