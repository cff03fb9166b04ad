/* From a command line to a job: the script is read and filtered, and then the options are applied in their order. */
#pragma once

#include "submission.h"

/* `command_line` is without the program's name. `*script` is what the job is to run, or NULL if it is interactive.
 * Errors outside QSUB_ERROR mean QSUB_FAILED. */
bool intake(struct submission *job, const struct arguments *arguments, char **command_line, GString **script,
            GError **error);
