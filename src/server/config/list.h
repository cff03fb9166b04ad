/* List values: entries joined by commas, with a backslash before a comma, quote or backslash inside one. */
#pragma once

#include "catalog.h"

/* The entries, which the array owns. Blanks around them and empty ones are dropped. NULL has none. */
GPtrArray *list_split(const char *value);

bool list_has(const char *value, const char *entry);
void list_append(GString *value, const char *entry);

/* The value after `op`, empty if no entry is left. Host and user patterns are kept in the order in which they are
 * tried. NULL if that would repeat an entry and `unique` is true. */
char *list_change(enum catalog_type type, bool unique, const char *old, enum attribute_op op, const char *given);
