/* Gives numbers to the slots and cards that a search has found room for. */
#pragma once

#include "sched/fit.h"
#include "sched/placement.h"

struct placement grants_place(const GArray *grants, const struct demand *demand);

/* Appends an exec_host entry with `count` free slots of the machine: `wanted`, unless that is NULL or not free. */
void grant_show_slots(const struct machine *machine, unsigned count, const GArray *wanted, GString *exec_host);
