#include "nodefiles/name_table.h"

/* FNV-1a. Setting bit 5 folds letters, and only merges a few other characters. */
static guint hash_name(gconstpointer name)
{
    guint hash = 2166136261U;

    for (const unsigned char *at = name; *at; at++)
        hash = (hash ^ (*at | 0x20U)) * 16777619U;
    return hash;
}

static gboolean same_name(gconstpointer one, gconstpointer other)
{
    return g_ascii_strcasecmp(one, other) == 0;
}

GHashTable *name_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_name, same_name, NULL, free_value);
}
