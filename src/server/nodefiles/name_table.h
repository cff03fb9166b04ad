/* A hash table whose keys are node names, in any letter case. It does not own the names. */
#pragma once

#include <glib.h>

GHashTable *name_table_new(GDestroyNotify free_value);
