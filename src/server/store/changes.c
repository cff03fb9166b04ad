#include "store/changes.h"

static void change_clear(gpointer data)
{
    struct store_change *change = data;

    g_free(change->kind);
    g_free(change->name);
    if (change->record)
        g_string_free(change->record, true);
}

struct store_batch *store_batch_new(void)
{
    struct store_batch *batch = g_new(struct store_batch, 1);

    batch->changes = g_array_new(false, false, sizeof(struct store_change));
    g_array_set_clear_func(batch->changes, change_clear);
    return batch;
}

void store_batch_free(struct store_batch *batch)
{
    if (!batch)
        return;
    g_array_unref(batch->changes);
    g_free(batch);
}

static void add_change(struct store_batch *batch, const char *kind, const char *name, GString *record)
{
    g_array_append_vals(batch->changes, &(struct store_change){g_strdup(kind), g_strdup(name), record}, 1);
}

void store_batch_put(struct store_batch *batch, const char *kind, const char *name, const GPtrArray *attributes)
{
    GString *record = g_string_new(NULL);

    attribute_list_write(record, attributes);
    add_change(batch, kind, name, record);
}

void store_batch_delete(struct store_batch *batch, const char *kind, const char *name)
{
    add_change(batch, kind, name, NULL);
}

GPtrArray *store_record_decode(struct span record)
{
    if (record.length == 0)
        return NULL;

    struct dis_reader in = dis_reader_of(record);
    in.is_unlimited = true;
    g_autoptr(GPtrArray) attributes = attribute_list_read(&in);
    return in.at == in.end ? g_steal_pointer(&attributes) : NULL;
}
