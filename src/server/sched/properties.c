#include "sched/properties.h"

#include <string.h>

struct properties {
    GHashTable *sets;   /* by their text */
    GHashTable *counts; /* a word to its number of machines */
};

static void set_free(gpointer data)
{
    struct property_set *set = data;

    g_strfreev(set->words);
    g_free(set);
}

struct properties *properties_new(void)
{
    struct properties *properties = g_new(struct properties, 1);

    properties->sets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, set_free);
    properties->counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return properties;
}

void properties_free(struct properties *properties)
{
    g_hash_table_unref(properties->sets);
    g_hash_table_unref(properties->counts);
    g_free(properties);
}

uint64_t property_mask(const char *word)
{
    uint32_t hash = g_str_hash(word) * UINT32_C(2654435761);

    return UINT64_C(1) << (hash >> 26) | UINT64_C(1) << (hash >> 20 & 63);
}

unsigned properties_count(const struct properties *properties, const char *word)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(properties->counts, word));
}

static struct property_set *obtain_set(struct properties *properties, const char *text)
{
    struct property_set *set = g_hash_table_lookup(properties->sets, text);

    if (set)
        return set;

    size_t size = strlen(text) + 1;
    set = g_malloc0(sizeof(*set) + size);
    memcpy(set->text, text, size);
    set->words = g_strsplit(text, ",", -1);
    for (char **word = set->words; *word; word++)
        set->mask |= property_mask(*word);
    g_hash_table_insert(properties->sets, set->text, set);
    return set;
}

static void count_machine(struct properties *properties, struct property_set *set, int change)
{
    set->machines += (unsigned)change;
    for (char **word = set->words; *word; word++) {
        unsigned count = properties_count(properties, *word) + (unsigned)change;

        if (count > 0)
            g_hash_table_insert(properties->counts, g_strdup(*word), GUINT_TO_POINTER(count));
        else
            g_hash_table_remove(properties->counts, *word);
    }
}

struct property_set *properties_change(struct properties *properties, struct property_set *old, const char *text)
{
    struct property_set *set = text && *text ? obtain_set(properties, text) : NULL;

    if (set == old)
        return set;
    if (set)
        count_machine(properties, set, 1);
    if (old) {
        count_machine(properties, old, -1);
        if (old->machines == 0)
            g_hash_table_remove(properties->sets, old->text);
    }
    return set;
}
