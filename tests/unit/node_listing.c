#include "node_listing.h"

#include "nodefiles/keys.h"
#include "unit.h"

const char *listing_of_node(const char *name, const struct node_definition *definition)
{
    GString *text = g_string_new(name);

    for (size_t i = 0; i < FILE_KEY_COUNT; i++) {
        g_autofree char *value = node_definition_get(definition, file_keys[i].name);
        if (value)
            g_string_append_printf(text, " %s=%s", file_keys[i].name, value);
    }
    return unit_keep(g_string_free(text, FALSE));
}

const char *listing_of_files(const GPtrArray *edits)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) entries = node_files_load(unit_path(""), edits, &error);
    GString *text = g_string_new(entries ? "" : error->message);

    g_string_replace(text, unit_path("/"), "", 0);
    for (unsigned i = 0; entries && i < entries->len; i++) {
        const struct node_entry *entry = &g_array_index(entries, struct node_entry, i);
        g_string_append_printf(text, "%s%s", i ? "; " : "", listing_of_node(entry->name, entry->definition));
    }
    return unit_keep(g_string_free(text, FALSE));
}
