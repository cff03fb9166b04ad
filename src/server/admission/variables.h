/* Variable_List: NAME=value entries joined by commas, with a backslash before a comma, quote, newline or backslash
 * inside one. Entries are kept as the client escaped them. */
#pragma once

#include "jobs/job.h"

/* Adds the entries of `given`, each in place of any of the same name; ATTRIBUTE_DECREASE removes them instead. */
bool variables_change(struct job *draft, const char *given, enum attribute_op op, GError **error);

/* Puts one variable first, in place of any of that name. A NULL value removes it. */
void variables_put_first(struct job *draft, const char *name, const char *value);

/* The value without its escapes, or NULL. */
char *variables_get(const struct job *job, const char *name);
