/* The writing side of struct waits. A change copies as much as others hold a reference to, which is never much. */
#pragma once

#include "sched/quotas.h"
#include "sched/room.h"
#include "sched/scheduler.h"

enum wait_reason {
    WAIT_UNSEEN,
    WAIT_ROUTING, /* it is not in an execution queue */
    WAIT_STOPPED,
    WAIT_INVALID,
    WAIT_NO_SUCH_NODES,
    WAIT_NODES_DOWN,
    WAIT_QUOTA,
    WAIT_ROOM,
    WAIT_RESERVED, /* what is free is kept for the reserved job */
    WAIT_RESERVED_OR_MEMORY,
};

/* Why the jobs of a class wait. */
struct verdict {
    uint8_t reason;
    uint8_t shortage; /* for WAIT_ROOM */
    uint8_t scope;    /* these two for WAIT_QUOTA */
    uint8_t quota;
};

/* What holds for all classes. */
struct outlook {
    const char *reserved_id; /* NULL if no job has a reservation */
    int64_t start;
    enum room_kind shortage;
    bool is_full; /* no slot is free, and the verdicts that depend on what runs may be out of date */
};

struct waits *waits_new(void);

/* WAIT_UNSEEN forgets the class. */
void waits_set_verdict(struct waits **waits, uint64_t class_hash, struct verdict verdict);
void waits_set_outlook(struct waits **waits, const struct outlook *outlook);
