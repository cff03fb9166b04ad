/* Output_Path and Error_Path, which are host:path. */
#pragma once

#include "jobs/job.h"

/* Checks PBS_O_HOST and PBS_O_WORKDIR, of which admission_name_output makes paths. */
bool output_check_origin(const struct job *job, GError **error);
