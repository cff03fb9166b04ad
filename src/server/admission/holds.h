/* Hold_Types: `n` for none, or some of `s` (system), `o` (operator) and `u` (user), in that order. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"

/* A bit for each hold. False if `letters` has any other. */
bool holds_parse(const char *letters, unsigned *holds);

bool holds_change(struct job *draft, const char *letters, enum attribute_op op, enum privilege privilege,
                  GError **error);
