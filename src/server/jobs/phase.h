/* Where a job is in its life, and where it may go from there. */
#pragma once

#include <stdbool.h>

enum job_phase {
    PHASE_NEW, /* being submitted */
    PHASE_QUEUED,
    PHASE_HELD,
    PHASE_DEPENDENT,
    PHASE_WAITING,  /* for its Execution_Time */
    PHASE_STARTING, /* it has its nodes, and its mom may or may not have it */
    PHASE_RUNNING,
    PHASE_SUSPENDED,
    PHASE_EXITING, /* it has ended, and a mom from before 6.1 must still be told to deliver its output */
    PHASE_COMPLETE,
    PHASE_ABORTED, /* ended by the server */
    PHASE_COUNT
};

/* Torque's states, in the order of state_count. */
enum job_state {
    STATE_TRANSIT,
    STATE_QUEUED,
    STATE_HELD,
    STATE_WAITING,
    STATE_RUNNING,
    STATE_EXITING,
    STATE_COMPLETE,
    STATE_COUNT
};

struct phase_info {
    const char *name; /* the stored form */
    enum job_state state;
    char letter;
    int substate;
    unsigned successors; /* a bit for each phase */
};

extern const struct phase_info phases[PHASE_COUNT];

bool phase_parse(const char *name, enum job_phase *phase);
bool phase_may_become(enum job_phase from, enum job_phase to);

/* It has yet to be given nodes. */
static inline bool phase_is_pending(enum job_phase phase)
{
    return phase < PHASE_STARTING;
}

/* It is on the nodes of its exec_host. */
static inline bool phase_is_placed(enum job_phase phase)
{
    return phase >= PHASE_STARTING && phase <= PHASE_EXITING;
}

/* A suspended job leaves its slots to others; so does one that is exiting, since it may have been suspended. */
static inline bool phase_holds_slots(enum job_phase phase)
{
    return phase == PHASE_STARTING || phase == PHASE_RUNNING;
}

static inline bool phase_is_over(enum job_phase phase)
{
    return phase >= PHASE_COMPLETE;
}
