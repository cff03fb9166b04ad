/* Values that Torque saves in another form than it sends. The caller frees each result. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Hold_Types from letters or a mask, without the holds that Torque puts on the members of arrays. */
char *job_values_holds(const char *saved);

/* A list of Torque 4's, which has a line for each entry. */
char *job_values_join_lines(const char *saved);

/* An XML Variable_List, which has lost its escapes: a comma ends a value only if NAME= follows it. */
char *job_values_escape_variables(const char *saved);

/* The conditions in `depend` that its job waits for, or NULL. `*has_others` is set for a kind that we do not have. */
char *job_values_conditions(const char *depend, bool *has_others);
