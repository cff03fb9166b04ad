#include "jobs/phase.h"

#include <string.h>

#define TO(phase) (1U << PHASE_##phase)
#define PENDING (TO(QUEUED) | TO(HELD) | TO(DEPENDENT) | TO(WAITING))
#define OVER (TO(COMPLETE) | TO(ABORTED))

/* The one table of legal changes. From a node, a job that is requeued may go to any pending phase. */
const struct phase_info phases[PHASE_COUNT] = {
    [PHASE_NEW] = {"new", STATE_TRANSIT, 'T', 0, PENDING},
    [PHASE_QUEUED] = {"queued", STATE_QUEUED, 'Q', 10, PENDING | OVER | TO(STARTING)},
    [PHASE_HELD] = {"held", STATE_HELD, 'H', 20, PENDING | OVER},
    [PHASE_DEPENDENT] = {"dependent", STATE_HELD, 'H', 22, PENDING | OVER},
    [PHASE_WAITING] = {"waiting", STATE_WAITING, 'W', 30, PENDING | OVER | TO(STARTING)},
    [PHASE_STARTING] = {"starting", STATE_RUNNING, 'R', 40, PENDING | OVER | TO(RUNNING)},
    [PHASE_RUNNING] = {"running", STATE_RUNNING, 'R', 42, PENDING | OVER | TO(SUSPENDED) | TO(EXITING)},
    [PHASE_SUSPENDED] = {"suspended", STATE_RUNNING, 'S', 43, PENDING | OVER | TO(RUNNING) | TO(EXITING)},
    [PHASE_EXITING] = {"exiting", STATE_EXITING, 'E', 52, PENDING | OVER},
    [PHASE_COMPLETE] = {"complete", STATE_COMPLETE, 'C', 59, 0},
    [PHASE_ABORTED] = {"aborted", STATE_COMPLETE, 'C', 55, 0},
};

bool phase_parse(const char *name, enum job_phase *phase)
{
    for (int i = 0; i < PHASE_COUNT; i++) {
        if (strcmp(name, phases[i].name) == 0) {
            *phase = i;
            return true;
        }
    }
    return false;
}

bool phase_may_become(enum job_phase from, enum job_phase to)
{
    return from == to || phases[from].successors & (1U << to);
}
