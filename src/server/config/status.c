/* The answers to status requests on the server and on queues. */
#include "config/contents.h"
#include "error.h"
#include "version.h"

static const char *read_only_value(const struct config *config, const char *name)
{
    if (g_str_equal(name, "server_state"))
        return config_flag(config, "scheduling") ? "Active" : "Idle";
    return g_str_equal(name, "pbs_version") ? TORQUE_VERSION : NULL;
}

/* The catalog's entries for the attributes to show, in order. As in Torque, asking for one resource shows all of the
 * attribute's. Each is shown once, or a short request could ask for a huge reply. */
static GPtrArray *choose_attributes(enum batch_object kind, const GPtrArray *wanted, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    struct catalog catalog = catalog_of(kind);

    for (guint i = 0; wanted && i < wanted->len; i++) {
        const struct attribute *each = wanted->pdata[i];
        const struct catalog_entry *entry = catalog_attribute(kind, each->name);

        if (!entry) {
            refuse_attribute(error, PBSE_NOATTR, each->name, each->resource);
            return NULL;
        }
        if (!g_ptr_array_find(chosen, entry, NULL))
            g_ptr_array_add(chosen, (gpointer)entry);
    }
    if (chosen->len == 0)
        for (size_t i = 0; i < catalog.count; i++)
            g_ptr_array_add(chosen, (gpointer)&catalog.entries[i]);
    return g_steal_pointer(&chosen);
}

static void write_value(GString *out, struct batch_object_head *head, const char *name, const char *resource,
                        const char *value)
{
    attribute_write(out, &(struct attribute_view){span_of(name), span_of(resource), span_of(value), ATTRIBUTE_SET});
    head->attribute_count++;
}

/* False if there is none of that name. */
static bool write_named(GString *out, struct batch_object_head *head, const GPtrArray *attributes, const char *name)
{
    uint32_t before = head->attribute_count;

    for (guint i = 0; i < attributes->len; i++) {
        const struct attribute *each = attributes->pdata[i];
        if (g_str_equal(each->name, name))
            write_value(out, head, each->name, each->resource, each->value);
    }
    return head->attribute_count > before;
}

static void write_object(GString *reply, const struct config *config, const struct settings *settings,
                         const GPtrArray *chosen, const struct job_figures *figures)
{
    struct batch_object_head head = {settings->kind, span_of(settings->name), 0};
    g_autoptr(GString) values = g_string_new(NULL);
    g_autoptr(GPtrArray) live = attribute_list_new();

    if (figures)
        figures->add(figures->data, settings->kind == BATCH_QUEUE ? settings->name : NULL, live);
    for (guint i = 0; i < chosen->len; i++) {
        const struct catalog_entry *entry = chosen->pdata[i];
        const char *derived = entry->writer == CATALOG_READ_ONLY ? read_only_value(config, entry->name) : NULL;

        if (derived)
            write_value(values, &head, entry->name, NULL, derived);
        else if (!write_named(values, &head, live, entry->name))
            write_named(values, &head, settings->attributes, entry->name);
    }
    batch_object_write(reply, &head);
    g_string_append_len(reply, values->str, (gssize)values->len);
}

static bool write_objects(GString *reply, const struct config *config, enum batch_object kind, const GPtrArray *wanted,
                          struct settings *const *objects, guint count, const struct job_figures *figures,
                          GError **error)
{
    g_autoptr(GPtrArray) chosen = choose_attributes(kind, wanted, error);

    if (!chosen)
        return false;
    batch_reply_write(reply, &(struct batch_reply){.choice = BATCH_STATUS, .object_count = count});
    for (guint i = 0; i < count; i++)
        write_object(reply, config, objects[i], chosen, figures);
    return true;
}

bool config_write_status(const struct config *config, const struct batch_request *request,
                         const struct job_figures *figures, GString *reply, GError **error)
{
    if (request->type == BATCH_STATUS_SERVER)
        return write_objects(reply, config, BATCH_SERVER, request->attributes, &config->server, 1, figures, error);

    struct queue_range range = config_select_queues(config, request->name);
    guint count = range.end - range.first;
    if (count == 0 && !config_means_all_queues(request->name))
        return refuse_because(error, PBSE_UNKQUE, "cannot locate queue %s", request->name);

    struct settings **queues = count ? (struct settings **)config->queues->pdata + range.first : NULL;
    return write_objects(reply, config, BATCH_QUEUE, request->attributes, queues, count, figures, error);
}
