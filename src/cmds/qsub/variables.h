/* The environment that a job is sent with. A list holds the values as they are, as attributes of their names. */
#pragma once

#include "job_options.h"

/* Adds PBS_O_HOME and the others that tell the job about the submitter's environment. */
void variables_add_origin(GPtrArray *variables);

/* Adds what -v names: `NAME=value`, or `NAME` for its value here, with commas between. */
bool variables_add_listed(GPtrArray *variables, const char *list, GError **error);

/* Adds the variables of `environment` that are not yet there. */
void variables_add_all(GPtrArray *variables, char *const *environment);

/* The value of Variable_List. */
char *variables_encode(const GPtrArray *variables);
