#include "admin/saved.h"
#include "error.h"
#include "nodefiles/hierarchy.h"
#include "nodefiles/mark_files.h"
#include "nodefiles/name_table.h"
#include "nodefiles/survey.h"

#define NODE_KIND "node"
#define EDIT_KIND "edit"
#define META_KIND "meta"

static const char *const edit_kinds[] = {
    [NODE_EDIT_CREATE] = "create", [NODE_EDIT_DELETE] = "delete", [NODE_EDIT_SET] = "set",
    [NODE_EDIT_ADD] = "add",       [NODE_EDIT_REMOVE] = "remove", [NODE_EDIT_RAISE] = "raise"};

void saved_put_record(struct store_batch *batch, const struct node_record *record)
{
    g_autofree char *name = g_ascii_strdown(record->name.text, -1);
    g_autoptr(GPtrArray) attributes = node_record_to_attributes(record);

    if (node_record_is_blank(record))
        store_batch_delete(batch, NODE_KIND, name);
    else
        store_batch_put(batch, NODE_KIND, name, attributes);
}

static bool load_record(void *records, const char *name, const GPtrArray *attributes, GError **error)
{
    struct node_record *record = node_record_from_attributes(name, attributes, error);

    if (record)
        g_ptr_array_add(records, record);
    return record != NULL;
}

static char *edit_name(guint64 number)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT, number);
}

void saved_put_edit(struct store_batch *batch, guint64 number, const struct node_edit *edit)
{
    g_autofree char *name = edit_name(number);
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, edit_kinds[edit->kind], NULL, edit->node, ATTRIBUTE_SET);
    if (edit->key)
        attribute_list_add(attributes, "key", NULL, edit->key, ATTRIBUTE_SET);
    if (edit->value)
        attribute_list_add(attributes, "value", NULL, edit->value, ATTRIBUTE_SET);
    store_batch_put(batch, EDIT_KIND, name, attributes);
}

void saved_delete_edits(struct store_batch *batch, const struct journal *journal)
{
    for (guint i = 0; i < journal->edits->len; i++) {
        g_autofree char *name = edit_name(journal->first_number + i);
        store_batch_delete(batch, EDIT_KIND, name);
    }
}

static bool load_edit(void *data, const char *name, const GPtrArray *attributes, GError **error)
{
    struct journal *journal = data;
    const char *key = attribute_list_find(attributes, "key");

    if (journal->edits->len == 0)
        journal->first_number = g_ascii_strtoull(name, NULL, 10);
    for (size_t kind = 0; kind < G_N_ELEMENTS(edit_kinds); kind++) {
        const char *node = attribute_list_find(attributes, edit_kinds[kind]);
        if (node && (key || kind < NODE_EDIT_SET)) {
            g_ptr_array_add(journal->edits, node_edit_new(kind, node, key, attribute_list_find(attributes, "value")));
            return true;
        }
    }
    return fail(error, "the store's record of edit %s is damaged", name);
}

void saved_put_address_digest(struct store_batch *batch, const char *digest)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, "address_digest", NULL, digest, ATTRIBUTE_SET);
    store_batch_put(batch, META_KIND, "nodes", attributes);
}

static bool load_meta(void *data, const char *name, const GPtrArray *attributes, GError **error G_GNUC_UNUSED)
{
    struct saved *saved = data;

    if (strcmp(name, "nodes") == 0)
        saved->address_digest = g_strdup(attribute_list_find(attributes, "address_digest"));
    return true;
}

/* A name that is no node gets a record too: its line may only have been taken out for a while. */
static void import_marks(GPtrArray *records, const char *private_folder, GError **error)
{
    g_autoptr(GArray) marks = mark_files_load(private_folder, error);

    for (guint i = 0; marks && i < marks->len; i++) {
        const struct node_mark *mark = &g_array_index(marks, struct node_mark, i);
        struct node_record *record = node_record_new(mark->node, NULL);
        record->state = mark->state;
        record->note = g_strdup(mark->note);
        record->marked_by = g_strdup("node_status, when the store was made");
        record->marked_at = time(NULL);
        g_ptr_array_add(records, record);
    }
}

/* So that one attempt names the faults of every file. Takes over `fault`, and returns whether there are none. */
static bool add_fault(GError **error, GError *fault)
{
    if (fault && *error) {
        g_prefix_error(&fault, "%s\n", (*error)->message);
        g_clear_error(error);
    }
    if (fault)
        *error = fault;
    return *error == NULL;
}

/* A name that only the hierarchy has becomes a host, so it must not be a board's. */
static void check_hierarchy_names(const struct saved_files *files, const char *path, GError **error)
{
    g_autoptr(GHashTable) board_hosts = name_table_new(NULL);

    for (guint i = 0; i < files->entries->len; i++) {
        const struct node_entry *entry = &g_array_index(files->entries, struct node_entry, i);
        if (entry->definition->board_count)
            g_hash_table_insert(board_hosts, entry->name, entry->definition);
    }
    for (guint i = 0; g_hash_table_size(board_hosts) && i < files->hierarchy->len && !*error; i++) {
        const struct hierarchy_place *place = &g_array_index(files->hierarchy, struct hierarchy_place, i);
        unsigned board;
        g_autofree char *host = board_name_split(place->name, &board);
        const struct node_definition *definition = host ? g_hash_table_lookup(board_hosts, host) : NULL;
        if (definition && board < definition->board_count)
            fail(error, "%s:%u: %s is a board; name its host, %s", path, place->line, place->name, host);
    }
}

bool saved_files_load(struct saved_files *files, const char *private_folder, const struct journal *journal,
                      GError **error)
{
    g_autofree char *hierarchy = g_build_filename(private_folder, "mom_hierarchy", NULL);
    GError *fault = NULL;

    files->entries = node_files_load(private_folder, journal->edits, error);
    files->hierarchy = hierarchy_load(hierarchy, &fault);
    if (files->entries && files->hierarchy)
        check_hierarchy_names(files, hierarchy, &fault);
    return add_fault(error, fault);
}

void saved_files_clear(struct saved_files *files)
{
    g_clear_pointer(&files->entries, g_array_unref);
    g_clear_pointer(&files->hierarchy, g_array_unref);
}

bool saved_load(struct saved *saved, struct store *store, const char *private_folder, const char *server_name,
                GError **error)
{
    saved->journal.edits = g_ptr_array_new_with_free_func(node_edit_free);
    saved->records = g_ptr_array_new_with_free_func((GDestroyNotify)node_record_unref);
    saved->config = config_load(store, server_name, error);
    if (!saved->config || !store_load(store, META_KIND, load_meta, saved, error) ||
        !store_load(store, EDIT_KIND, load_edit, &saved->journal, error) ||
        !store_load(store, NODE_KIND, load_record, saved->records, error))
        return false;

    GError *fault = NULL;
    saved->is_new = !saved->address_digest;
    saved_files_load(&saved->files, private_folder, &saved->journal, error);
    if (saved->is_new)
        import_marks(saved->records, private_folder, &fault);
    return add_fault(error, fault);
}

void saved_clear(struct saved *saved)
{
    config_unref(saved->config);
    g_clear_pointer(&saved->journal.edits, g_ptr_array_unref);
    g_clear_pointer(&saved->records, g_ptr_array_unref);
    saved_files_clear(&saved->files);
    g_free(saved->address_digest);
}
