/* The attributes of the server or of one queue. Settings are changed only while they are a fresh copy that nobody else
 * holds; after that, configs share them. */
#pragma once

#include "catalog.h"

#include <stdatomic.h>

struct settings {
    atomic_int references;
    enum batch_object kind;
    char *name;
    GPtrArray *attributes; /* in normal form, under the catalog's names; resources in the order of setting */
};

/* Copies `name` and `attributes`, which may be NULL. */
struct settings *settings_new(enum batch_object kind, const char *name, const GPtrArray *attributes);
struct settings *settings_ref(struct settings *settings);
void settings_unref(struct settings *settings); /* accepts NULL */

/* NULL if it is unset. `resource` is NULL for a plain attribute. */
const char *settings_get(const struct settings *settings, const char *name, const char *resource);

/* Copies `value`. An empty one unsets. */
void settings_put(struct settings *settings, const char *name, const char *resource, const char *value);

/* Unsets an attribute with all its resources. */
void settings_remove(struct settings *settings, const char *name);
