/* The jobs of the simulated moms. Nothing runs: a job is listed for a time, and then its obit is sent. */
#pragma once

#include "traffic.h"

/* Listens on the nodes' service port until the process ends. A job lasts `seconds`; if that is negative, it lasts its
 * walltime, or until it is killed if it has none. */
struct jobs *jobs_listen(struct event_base *base, const struct fleet *fleet, const struct traffic_plan *plan,
                         double seconds, GError **error);

/* Appends the `jobs=` string of a node's report. `jobs` may be NULL. */
void jobs_write_list(struct jobs *jobs, unsigned node, unsigned round, GString *out);
