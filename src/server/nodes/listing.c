#include "nodes/listing.h"
#include "catalog.h"
#include "error.h"
#include "nodes/report_text.h"
#include "nodes/state_text.h"
#include "nodes/view.h"

/* Appends an attribute's value. One that appends nothing is left out of the reply. */
typedef void value_writer(const struct node_view *view, GString *out);

static void show_count(GString *out, unsigned count)
{
    if (count)
        span_append_number(out, count);
}

static void show_state(const struct node_view *view, GString *out)
{
    state_show(view->state, out);
}

static void show_power_state(const struct node_view *view, GString *out)
{
    span_append(out, span_of(power_state_name(view->record ? view->record->power : POWER_RUNNING)));
}

static void show_np(const struct node_view *view, GString *out)
{
    span_append_number(out, view->np);
}

static void show_properties(const struct node_view *view, GString *out)
{
    span_append(out, span_of(view->definition->properties));
}

static void show_ntype(const struct node_view *view G_GNUC_UNUSED, GString *out)
{
    span_append(out, SPAN("cluster"));
}

static void show_jobs(const struct node_view *view, GString *out)
{
    span_append(out, span_of(view->occupancy ? view->occupancy->jobs : NULL));
}

static void show_status(const struct node_view *view, GString *out)
{
    report_show_status(view->parts[PART_STATUS], view->reported_at, out);
}

static void show_service_port(const struct node_view *view, GString *out)
{
    span_append_number(out, view->definition->service_port);
}

static void show_manager_port(const struct node_view *view, GString *out)
{
    span_append_number(out, view->definition->manager_port);
}

static void show_gpus(const struct node_view *view, GString *out)
{
    show_count(out, view->gpus);
}

static void show_gpu_status(const struct node_view *view, GString *out)
{
    report_show_gpus(view->parts[PART_GPUS], view->occupancy ? &view->occupancy->gpus_used : NULL, out);
}

static void show_mics(const struct node_view *view, GString *out)
{
    show_count(out, view->mics);
}

static void show_mic_status(const struct node_view *view, GString *out)
{
    report_show_mics(view->parts[PART_MICS], out);
}

static void show_ttl(const struct node_view *view, GString *out)
{
    span_append(out, span_of(view->definition->ttl));
}

static void show_acl(const struct node_view *view, GString *out)
{
    span_append(out, span_of(view->definition->acl));
}

static void show_request_id(const struct node_view *view, GString *out)
{
    span_append(out, span_of(view->definition->request_id));
}

static void show_sockets(const struct node_view *view, GString *out)
{
    span_append_number(out, view->parts[PART_LAYOUT]->facts.layout.sockets);
}

static void show_numa_nodes(const struct node_view *view, GString *out)
{
    span_append_number(out, view->parts[PART_LAYOUT]->facts.layout.numa_nodes);
}

static void show_cores(const struct node_view *view, GString *out)
{
    span_append_number(out, view->parts[PART_LAYOUT]->facts.layout.cores);
}

static void show_threads(const struct node_view *view, GString *out)
{
    span_append_number(out, view->parts[PART_LAYOUT]->facts.layout.threads);
}

static void show_dedicated_threads(const struct node_view *view, GString *out)
{
    span_append_number(out, view->occupancy ? view->occupancy->slots_used : 0);
}

/* A job is given slots, which Torque counts as threads, and never a whole core or socket. */
static void show_dedicated(const struct node_view *view G_GNUC_UNUSED, GString *out)
{
    span_append_number(out, 0);
}

#define NAME(literal)                                                                                                  \
    {                                                                                                                  \
        literal, sizeof(literal) - 1                                                                                   \
    }
enum { NO_PART = -1 };

/* In Torque's order. */
static const struct column {
    struct span name;
    value_writer *show;
    int part; /* that it cannot be shown without */
} columns[] = {
    {NAME("state"), show_state, NO_PART},
    {NAME("power_state"), show_power_state, NO_PART},
    {NAME("np"), show_np, NO_PART},
    {NAME("properties"), show_properties, NO_PART},
    {NAME("ntype"), show_ntype, NO_PART},
    {NAME("jobs"), show_jobs, NO_PART},
    {NAME("status"), show_status, PART_STATUS},
    {NAME("note"), node_view_show_note, NO_PART},
    {NAME("mom_service_port"), show_service_port, NO_PART},
    {NAME("mom_manager_port"), show_manager_port, NO_PART},
    {NAME("gpus"), show_gpus, NO_PART},
    {NAME("gpu_status"), show_gpu_status, PART_GPUS},
    {NAME("mics"), show_mics, NO_PART},
    {NAME("mic_status"), show_mic_status, PART_MICS},
    {NAME("TTL"), show_ttl, NO_PART},
    {NAME("acl"), show_acl, NO_PART},
    {NAME("requestid"), show_request_id, NO_PART},
    {NAME("total_sockets"), show_sockets, PART_LAYOUT},
    {NAME("total_numa_nodes"), show_numa_nodes, PART_LAYOUT},
    {NAME("total_cores"), show_cores, PART_LAYOUT},
    {NAME("total_threads"), show_threads, PART_LAYOUT},
    {NAME("dedicated_sockets"), show_dedicated, PART_LAYOUT},
    {NAME("dedicated_numa_nodes"), show_dedicated, PART_LAYOUT},
    {NAME("dedicated_cores"), show_dedicated, PART_LAYOUT},
    {NAME("dedicated_threads"), show_dedicated_threads, PART_LAYOUT},
};

struct listing {
    struct selection *selection;
    GPtrArray *wanted; /* of struct column */
    bool wants_all;
    enum view_extras extras;
    GString *value;
    GString *attributes; /* of one node: their count must be written first */
};

static void want(struct listing *listing, const struct column *column)
{
    if (!g_ptr_array_find(listing->wanted, column, NULL))
        g_ptr_array_add(listing->wanted, (gpointer)column);
    if (column->part != NO_PART)
        listing->extras = VIEW_REPORTS;
}

static bool choose_columns(struct listing *listing, const GPtrArray *asked, GError **error)
{
    listing->wants_all = asked->len == 0;
    for (size_t i = 0; listing->wants_all && i < G_N_ELEMENTS(columns); i++)
        want(listing, &columns[i]);
    for (guint i = 0; i < asked->len; i++) {
        const char *name = ((const struct attribute *)asked->pdata[i])->name;
        if (!catalog_attribute(BATCH_NODE, name))
            return refuse_attribute(error, PBSE_UNKNODEATR, name, NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(columns); j++)
            if (g_ascii_strcasecmp(name, columns[j].name.bytes) == 0)
                want(listing, &columns[j]);
    }
    return true;
}

static bool select_nodes(struct listing *listing, struct cluster *cluster, const char *id, GError **error)
{
    listing->selection = selection_new(cluster, id);
    if (listing->selection && selection_count(listing->selection) > 0)
        return true;
    if (cluster_host_count(cluster) == 0)
        return refuse_because(error, PBSE_NONODES, "node list is empty - check 'server_priv/nodes' file");
    return listing->selection || refuse_because(error, PBSE_UNKNODE, "cannot locate specified node");
}

struct listing *listing_start(struct cluster *cluster, const struct batch_request *request, GString *out,
                              GError **error)
{
    struct listing *listing = g_new0(struct listing, 1);

    listing->wanted = g_ptr_array_new();
    listing->value = g_string_new(NULL);
    listing->attributes = g_string_new(NULL);
    if (!select_nodes(listing, cluster, request->name, error) || !choose_columns(listing, request->attributes, error)) {
        listing_free(listing);
        return NULL;
    }
    batch_reply_write(
        out, &(struct batch_reply){.choice = BATCH_STATUS, .object_count = selection_count(listing->selection)});
    return listing;
}

static void write_node(struct listing *listing, const struct node_view *view, GString *out)
{
    struct batch_object_head head = {BATCH_NODE, {view->name.text, view->name.length}, 0};
    GString *value = listing->value, *attributes = g_string_truncate(listing->attributes, 0);

    for (guint i = 0; i < listing->wanted->len; i++) {
        const struct column *column = listing->wanted->pdata[i];
        if (column->part != NO_PART && !view->parts[column->part])
            continue;
        value->len = 0;
        column->show(view, value);
        if (value->len == 0)
            continue;
        attribute_write(attributes, &(struct attribute_view){.name = column->name, .value = {value->str, value->len}});
        head.attribute_count++;
    }

    const GPtrArray *plugin =
        listing->wants_all && view->parts[PART_PLUGIN] ? view->parts[PART_PLUGIN]->plugin_values : NULL;
    for (guint i = 0; plugin && i < plugin->len; i++, head.attribute_count++) {
        const struct attribute *each = plugin->pdata[i];
        attribute_write(attributes,
                        &(struct attribute_view){.name = span_of(each->name), .value = span_of(each->value)});
    }
    batch_object_write(out, &head);
    span_append(out, (struct span){attributes->str, attributes->len});
}

bool listing_continue(struct listing *listing, GString *out, size_t size)
{
    while (out->len < size) {
        const struct node_view *view = selection_next(listing->selection, listing->extras);
        if (!view)
            return false;
        write_node(listing, view, out);
    }
    return true;
}

void listing_free(struct listing *listing)
{
    if (!listing)
        return;
    selection_free(listing->selection);
    g_ptr_array_unref(listing->wanted);
    g_string_free(listing->value, TRUE);
    g_string_free(listing->attributes, TRUE);
    g_free(listing);
}
