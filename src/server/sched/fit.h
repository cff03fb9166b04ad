/* Finds machines for a demand. As in Torque, the nodes of one part are all different, and parts may share a node. */
#pragma once

#include "sched/demand.h"
#include "sched/machine.h"

struct search {
    const struct demand *demand;
    int64_t slot_memory_kb;
    enum view view;
    bool trusts_names;          /* a node that is named may be busy or unreachable */
    unsigned ignored;           /* a bit for each enum room_kind that is taken to be plentiful */
    const char *avoided;        /* a node to use only if there is no other way, or NULL */
    const GPtrArray *preferred; /* machines to try first, or NULL */
};

/* All that a job is to have of one machine. */
struct grant {
    struct machine *machine;
    struct room room;
};

bool fit_exists(struct machines *machines, const struct search *search);

/* A GArray of grants in the order of exec_host, or NULL. */
GArray *fit_find(struct machines *machines, const struct search *search);
