/* What a job asks of nodes: nodes=2:ppn=4:gpus=1:fast+n07, procs=, ncpus=, and memory. */
#pragma once

#include "jobs/job.h"

/* Checks the value of `nodes`, and gives its number of nodes and of slots. Fails with Torque's error and the cause. */
bool node_spec_count(const char *spec, unsigned *nodes, unsigned *slots, GError **error);
