/* What the simulated moms say in one round. No I/O. */
#pragma once

#include "jobs.h"

struct reports;

/* Each node's `netload` is 1, then six digits of the round, then seven of its own number from 1. So whoever reads a
 * server's listing can tell which report it holds. */
struct reports *reports_new(const struct fleet *fleet, struct jobs *jobs, unsigned round);
void reports_free(struct reports *reports);

/* Appends the IS_STATUS message of the group that starts at `first`. */
void reports_write_message(const struct reports *reports, unsigned first, GString *out);
