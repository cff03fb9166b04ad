/* Requests made with qsub -L. The allocator has no notion of tasks, so only those that `nodes` or `procs` can say
 * exactly are taken. */
#pragma once

#include "jobs/job.h"

/* Puts the resources that mean the same as `request`, the value of L_Request, in `resources` as attributes. Fails with
 * PBSE_NOSUP if there are none. */
bool tasks_translate(const char *request, GPtrArray *resources, GError **error);
