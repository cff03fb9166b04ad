#include "config/list.h"

#include "config/acl.h"

GPtrArray *list_split(const char *value)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *entry = g_malloc(value ? strlen(value) + 1 : 0);

    for (const char *at = value; at && *at; at += *at != '\0') {
        char *end = entry;

        for (; *at && *at != ',' && *at != '\n'; at++) {
            at += at[0] == '\\' && at[1];
            *end++ = *at;
        }
        *end = '\0';
        if (*g_strstrip(entry))
            g_ptr_array_add(entries, g_strdup(entry));
    }
    return entries;
}

bool list_has(const char *value, const char *entry)
{
    g_autoptr(GPtrArray) entries = list_split(value);

    return g_ptr_array_find_with_equal_func(entries, entry, g_str_equal, NULL);
}

void list_append(GString *value, const char *entry)
{
    if (value->len > 0)
        g_string_append_c(value, ',');
    for (; *entry; entry++) {
        if (strchr(",\\\"'\n", *entry))
            g_string_append_c(value, '\\');
        g_string_append_c(value, *entry);
    }
}

/* Joins those of `entries` that are not in `dropped`, which may be NULL. */
static char *join(const GPtrArray *entries, GHashTable *dropped)
{
    GString *value = g_string_new(NULL);

    for (guint i = 0; i < entries->len; i++)
        if (!dropped || !g_hash_table_contains(dropped, entries->pdata[i]))
            list_append(value, entries->pdata[i]);
    return g_string_free(value, false);
}

static GHashTable *set_of(const GPtrArray *entries)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < entries->len; i++)
        g_hash_table_add(set, entries->pdata[i]);
    return set;
}

char *list_change(enum catalog_type type, bool unique, const char *old, enum attribute_op op, const char *given)
{
    g_autoptr(GPtrArray) entries = list_split(op == ATTRIBUTE_SET ? NULL : old);

    if (op == ATTRIBUTE_DECREASE) {
        g_autoptr(GPtrArray) unwanted = list_split(given);
        g_autoptr(GHashTable) dropped = set_of(unwanted);
        return join(entries, dropped);
    }

    g_ptr_array_extend_and_steal(entries, list_split(given));
    g_autoptr(GHashTable) distinct = set_of(entries);
    if (unique && g_hash_table_size(distinct) < entries->len)
        return NULL;
    if (type == CATALOG_HOSTS)
        acl_sort_hosts(entries);
    if (type == CATALOG_USERS)
        acl_sort_users(entries);
    return join(entries, NULL);
}
