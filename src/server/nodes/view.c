#include "nodes/cluster_private.h"

enum { VIEWS_AT_ONCE = 32 };

struct selection {
    struct cluster *cluster;
    GPtrArray *nodes; /* each holds a reference to its host */
    guint viewed;
    struct node_view views[VIEWS_AT_ONCE];
    unsigned view_count;
    unsigned next_view;
};

static bool has_property(const struct node_definition *definition, const char *wanted)
{
    struct span rest = span_of(definition->properties), property;

    while (span_split(&rest, ',', &property))
        if (span_equal(property, span_of(wanted)))
            return true;
    return false;
}

static void select_node(struct selection *selection, struct node *node)
{
    node->host->references++;
    g_ptr_array_add(selection->nodes, node);
}

static void select_host(struct selection *selection, struct host *host)
{
    for (unsigned i = 0; i < host->node_count; i++)
        select_node(selection, &host->nodes[i]);
}

static void select_by_property(struct selection *selection, const char *property)
{
    struct host *host;

    /* As in Torque, a host's name counts among its properties. */
    for (guint position = 0; (host = host_table_next(&selection->cluster->hosts, &position));)
        if (!property || has_property(host->definition, property) || strcmp(host->name.text, property) == 0)
            select_host(selection, host);
}

static bool select_by_name(struct selection *selection, const char *name)
{
    struct node *board;
    struct host *host = host_table_find_any(&selection->cluster->hosts, name_of(name), &board);

    if (board)
        select_node(selection, board);
    else if (host)
        select_host(selection, host);
    return host != NULL;
}

bool selection_id_names_one(const char *id)
{
    return *id != '\0' && *id != '@' && *id != ':';
}

struct selection *selection_of(struct cluster *cluster, GPtrArray *nodes)
{
    struct selection *selection = g_new0(struct selection, 1);

    selection->cluster = cluster;
    selection->nodes = nodes ? nodes : g_ptr_array_new();
    return selection;
}

struct selection *selection_new(struct cluster *cluster, const char *id)
{
    struct selection *selection = selection_of(cluster, NULL);
    bool found = true;

    cluster_lock(cluster);
    if (selection_id_names_one(id))
        found = select_by_name(selection, id);
    else
        select_by_property(selection, *id == ':' && strcmp(id, ":ALL") != 0 ? id + 1 : NULL);
    cluster_unlock(cluster);
    if (!found)
        g_clear_pointer(&selection, selection_free);
    return selection;
}

guint selection_count(const struct selection *selection)
{
    return selection->nodes->len;
}

static void add_operators_reasons(GArray *reasons, const struct node *node, time_t started)
{
    const struct node_record *record = node->record;

    if (node->host->definition->offline)
        reason_list_set(reasons, REASON_OFFLINE, started, g_strdup("the nodes file says state=offline"));
    else if (record && record->state)
        reason_list_set(
            reasons, REASON_OFFLINE, record->marked_at,
            g_strdup_printf("%s %s", record->state & NODE_OFFLINE ? "by" : "reserved by", record->marked_by));
    if (record && record->power != POWER_RUNNING)
        reason_list_set(reasons, REASON_POWER, record->power_changed_at,
                        g_strdup_printf("its power state is %s", power_state_name(record->power)));
}

static GArray *copy_reasons(const struct node *node, time_t started)
{
    GArray *reasons = reason_list_new();

    for (guint i = 0; node->reasons && i < node->reasons->len; i++) {
        const struct reason *reason = &g_array_index(node->reasons, struct reason, i);
        reason_list_set(reasons, reason->kind, reason->since, g_strdup(reason->detail));
    }
    add_operators_reasons(reasons, node, started);
    if (node->reason_bits & REASONS_FOR_DOWN)
        return reasons;
    if (!node->heard_ms)
        reason_list_set(reasons, REASON_SILENT, node->host->defined_at,
                        g_strdup("no report has been taken since the server started or the node was made"));
    else if (node->state & NODE_DOWN)
        reason_list_set(reasons, REASON_REPORTED_DOWN, node->reported_at,
                        g_strdup("its reports do not say state=free or state=busy"));
    return reasons;
}

static int64_t absent_since(const struct cluster *cluster, const struct node *node)
{
    if (!node->heard_ms)
        return cluster->started.steady_ms;
    return node->reason_bits & REASONS_FOR_ABSENCE ? node->heard_ms : 0;
}

static void view_node(const struct cluster *cluster, const struct node *node, enum view_extras extras,
                      struct node_view *view)
{
    *view = (struct node_view){
        .name = node->name,
        .host_name = node->host->name.text,
        .definition = node_definition_ref(node->host->definition),
        .record = node_record_ref(node->record),
        .shared_occupancy = occupancy_ref(node->occupancy),
        .occupancy = node->occupancy ? &node->occupancy->occupancy : NULL,
        .absent_since_ms = absent_since(cluster, node),
        .is_unreachable = node->reason_bits & REASON_BIT(REASON_CALL_FAILED),
        .is_dropped = node->host->dropped,
        .reported_at = node->reported_at,
        .state = node_state(node),
        .np = node->np,
        .gpus = node_gpu_count(node),
        .mics = node_mic_count(node),
    };
    if (cluster->policy.note_append_on_error)
        view->health_error = g_strdup(node_reason_detail(node, REASON_HEALTH));
    for (int part = 0; extras & VIEW_REPORTS && part < PART_COUNT; part++)
        view->parts[part] = report_ref(node->parts[part]);
    if (extras & VIEW_REASONS)
        view->reasons = copy_reasons(node, cluster->started.wall);
}

static void clear_views(struct selection *selection)
{
    for (struct node_view *view = selection->views; view < selection->views + selection->view_count; view++) {
        node_definition_unref(view->definition);
        node_record_unref(view->record);
        occupancy_unref(view->shared_occupancy);
        for (int part = 0; part < PART_COUNT; part++)
            report_unref(view->parts[part]);
        g_free(view->health_error);
        if (view->reasons)
            g_array_unref(view->reasons);
    }
    selection->view_count = selection->next_view = 0;
}

const struct node_view *selection_next(struct selection *selection, enum view_extras extras)
{
    if (selection->next_view == selection->view_count) {
        clear_views(selection);
        cluster_lock(selection->cluster);
        while (selection->view_count < VIEWS_AT_ONCE && selection->viewed < selection->nodes->len)
            view_node(selection->cluster, selection->nodes->pdata[selection->viewed++], extras,
                      &selection->views[selection->view_count++]);
        cluster_unlock(selection->cluster);
    }
    return selection->view_count ? &selection->views[selection->next_view++] : NULL;
}

void selection_free(struct selection *selection)
{
    if (!selection)
        return;
    clear_views(selection);
    cluster_lock(selection->cluster);
    for (guint i = 0; i < selection->nodes->len; i++)
        host_unref(((struct node *)selection->nodes->pdata[i])->host);
    cluster_unlock(selection->cluster);
    g_ptr_array_unref(selection->nodes);
    g_free(selection);
}

const char *node_view_own_note(const struct node_view *view)
{
    if (view->definition->note)
        return view->definition->note;
    return view->record ? view->record->note : NULL;
}

void node_view_show_note(const struct node_view *view, GString *out)
{
    const char *note = node_view_own_note(view);

    span_append(out, span_of(note));
    if (!view->health_error || (note && strstr(note, view->health_error)))
        return;
    if (note)
        span_append(out, SPAN(HEALTH_NOTE_SEPARATOR));
    g_string_append(out, view->health_error);
}

/* Moms give their version from 6.1.0 on. */
static bool has_old_mom(const struct node *node)
{
    struct span version = node->parts[PART_STATUS] ? report_find(node->parts[PART_STATUS], SPAN("version=")) : SPAN("");
    g_autofree char *text = span_copy(version);

    return !node->host->link && strverscmp(text, "6.1") < 0;
}

bool cluster_view_host(struct cluster *cluster, const char *name, struct host_view *view)
{
    struct node *board;

    *view = (struct host_view){0};
    cluster_lock(cluster);
    const struct host *host = host_table_find_any(&cluster->hosts, name_of(name), &board);
    if (host)
        *view = (struct host_view){
            .name = g_strdup(host->name.text),
            .definition = node_definition_ref(host->definition),
            .is_in_file = host->origin == ORIGIN_FILE,
            .is_in_hierarchy = host->relay_places != NULL,
            .has_jobs = host_has_jobs(host),
            .requires_key = host_requires_key(host),
            .has_old_mom = has_old_mom(board ? board : &host->nodes[0]),
            .link = host->link,
            .has_address = host->addresses != NULL,
            .service = {host->contact, host->definition->service_port},
        };
    cluster_unlock(cluster);
    return view->name != NULL;
}

void host_view_clear(struct host_view *view)
{
    g_free(view->name);
    node_definition_unref(view->definition);
}

void cluster_acknowledge_change(struct cluster *cluster, const char *name)
{
    cluster_lock(cluster);
    struct host *host = host_table_find(&cluster->hosts, name_of(name));
    if (host)
        host->change_announced = false;
    cluster_unlock(cluster);
}
