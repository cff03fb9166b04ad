#include "admin/node_request.h"
#include "admin/node_marks.h"
#include "config/access.h"
#include "error.h"

static char *board_name(const char *host, unsigned board)
{
    return g_strdup_printf("%s-%u", host, board);
}

/* The name of the host that has a node of this name, or NULL. */
static char *owner_of(struct cluster *cluster, const char *name)
{
    auto_host_view view = {0};

    return cluster_view_host(cluster, name, &view) ? g_strdup(view.name) : NULL;
}

static bool claim_board_names(const struct planning *planning, const char *host, unsigned board_count, GError **error)
{
    for (unsigned board = 0; board < board_count; board++) {
        g_autofree char *name = board_name(host, board);
        g_autofree char *owner = owner_of(planning->cluster, name);

        plan_depend_on(planning->plan, name);
        if (owner && g_ascii_strcasecmp(owner, host) != 0)
            return refuse_because(error, PBSE_NODEEXIST, "a board would be named %s", name);
    }
    return true;
}

static bool plan_create(const struct planning *planning, const char *name, GError **error)
{
    g_autofree char *owner = owner_of(planning->cluster, name);
    g_autoptr(GError) cause = NULL;

    if (owner)
        return refuse(error, PBSE_NODEEXIST);
    if (!node_name_check(name, &cause))
        return refuse_because(error, PBSE_UNKNODE, "%s", cause->message);
    if (cluster_host_count(planning->cluster) >= NODE_MAX_COUNT)
        return refuse_because(error, PBSE_IVALREQ, "a server has at most %d nodes", NODE_MAX_COUNT);

    struct node_definition *definition = node_definition_new();
    bool planned = node_change_define(planning->change, definition, error) &&
                   claim_board_names(planning, name, definition->board_count, error) &&
                   (!node_change_has_marks(planning->change) || node_marks_plan_new(planning, name, error));
    plan_depend_on(planning->plan, name);
    if (planned)
        plan_define(planning->plan, name, NULL, definition, false);
    node_definition_unref(definition);
    return planned;
}

static bool refuse_for_board(GError **error, const char *board, const struct host_view *host)
{
    return refuse_because(error, PBSE_IVALREQ, "%s is a board; do that to its host, %s", board, host->name);
}

static bool plan_delete(const struct planning *planning, const struct host_view *host, const char *board,
                        GError **error)
{
    if (board)
        return refuse_for_board(error, board, host);
    if (host->is_in_hierarchy)
        return refuse_because(error, PBSE_IVALREQ, "server_priv/mom_hierarchy names %s, and would bring it back",
                              host->name);
    plan_drop(planning->plan, host->name);
    plan_put_record(planning->plan, node_record_new(host->name, NULL));
    for (unsigned i = 0; i < host->definition->board_count; i++) {
        g_autofree char *name = board_name(host->name, i);
        plan_put_record(planning->plan, node_record_new(name, NULL));
    }
    return true;
}

static bool plan_set(const struct planning *planning, const struct host_view *host, const char *board, GError **error)
{
    const struct node_change *change = planning->change;

    if (board && (change->definition_attributes->len > 0 || change->key != KEY_KEEP))
        return refuse_for_board(error, board, host);
    if (change->key != KEY_KEEP)
        return node_key_plan(planning, host->name, error);

    struct node_definition *definition = node_definition_copy(host->definition);
    bool planned = node_change_define(change, definition, error) &&
                   (!node_change_has_marks(change) || node_marks_plan(planning, host->name, board, definition, error));
    if (planned && host->has_jobs && definition->board_count != host->definition->board_count)
        planned = refuse_because(error, PBSE_IVALREQ, "%s has jobs, so its boards cannot change", host->name);
    if (planned && !node_definition_equal(definition, host->definition)) {
        planned = claim_board_names(planning, host->name, definition->board_count, error);
        plan_define(planning->plan, host->name, host->is_in_file ? host->definition : NULL, definition,
                    !change->sets_values);
    }
    if (change->changes_slots)
        plan_reset_slots(planning->plan, host->name);
    node_definition_unref(definition);
    return planned;
}

/* `name` is a host's or a board's. */
static bool plan_existing(const struct planning *planning, enum batch_command command, const char *name, GError **error)
{
    auto_host_view host = {0};

    if (!cluster_view_host(planning->cluster, name, &host))
        return refuse(error, PBSE_UNKNODE);
    plan_depend_on(planning->plan, host.name);

    const char *board = g_ascii_strcasecmp(name, host.name) != 0 ? name : NULL;
    return (command == BATCH_DELETE ? plan_delete : plan_set)(planning, &host, board, error);
}

static bool plan_selected(const struct planning *planning, enum batch_command command, const char *id, GError **error)
{
    struct selection *nodes = selection_new(planning->cluster, id);
    const struct node_view *view;
    bool planned = selection_count(nodes) > 0 || refuse(error, PBSE_UNKNODE);

    for (const char *last = NULL; planned && (view = selection_next(nodes, 0)); last = view->host_name)
        planned = view->host_name == last || plan_existing(planning, command, view->host_name, error);
    selection_free(nodes);
    return planned;
}

static bool plan_command(const struct planning *planning, const struct batch_request *batch, GError **error)
{
    g_autofree char *owner = owner_of(planning->cluster, batch->name);
    bool means_all = !owner && batch->command == BATCH_SET && g_ascii_strcasecmp(batch->name, "all") == 0;

    if (planning->change->key != KEY_KEEP && (!owner || batch->command != BATCH_SET || batch->attributes->len > 1))
        return owner ? refuse_because(error, PBSE_IVALREQ, BATCH_MOM_KEY " is set alone") : refuse(error, PBSE_UNKNODE);
    if (batch->command == BATCH_CREATE)
        return plan_create(planning, batch->name, error);
    if (means_all || !selection_id_names_one(batch->name))
        return plan_selected(planning, batch->command, means_all ? "" : batch->name, error);
    return plan_existing(planning, batch->command, batch->name, error);
}

bool node_request_plan(struct plan *plan, struct cluster *cluster, const struct config *config,
                       const struct admin_request *request, time_t now, GError **error)
{
    enum batch_command command = request->batch->command;
    struct node_change change;
    struct planning planning = {plan, cluster, &change, request->author, now};

    if (!access_require(request->privilege, command < BATCH_SET ? PRIVILEGE_MANAGER : PRIVILEGE_OPERATOR, error))
        return false;
    if (command > BATCH_SET)
        return refuse_because(error, PBSE_IVALREQ, "a node's attribute is set to an empty value, not unset");

    bool planned = node_change_parse(&change, request, error) && plan_command(&planning, request->batch, error);
    node_change_clear(&change);
    if (planned && plan->edits->len > 0 && config_flag(config, "dont_write_nodes_file"))
        return refuse(error, PBSE_CANT_EDIT_NODES);
    return planned;
}

static void plan_reported_hardware(struct plan *plan, const struct config *config, const struct host_view *host,
                                   const struct node_view *node)
{
    const struct report *status = node->parts[PART_STATUS];

    if (!host->is_in_file || host->definition->board_count > 0 || config_flag(config, "dont_write_nodes_file"))
        return;

    struct node_definition *definition = node_definition_copy(host->definition);
    if (config_flag(config, "auto_node_np") && status && status->facts.ncpus == node->np)
        definition->np = node->np;
    /* Never lowered: a lost card must not be forgotten. */
    definition->gpus = MAX(definition->gpus, node->gpus);
    if (!node_definition_equal(definition, host->definition) && node_definition_check(definition, NULL))
        plan_define(plan, host->name, host->definition, definition, true);
    node_definition_unref(definition);
}

/* Plans the record of `name` if the host has woken or has begun to use its key. */
static void plan_reported_record(struct plan *plan, struct cluster *cluster, const char *name, bool uses_key,
                                 time_t reported_at, time_t now)
{
    struct node_record *record = node_record_draft(cluster, name);
    bool has_woken = node_record_shows_waking(record, reported_at);
    bool begins_key = uses_key && record->has_key && !record->key_used;

    record->key_used |= begins_key;
    if (has_woken) {
        record->power = POWER_RUNNING;
        record->power_changed_at = now;
    }
    if (has_woken || begins_key)
        plan_put_record(plan, node_record_ref(record));
    node_record_unref(record);
}

void node_reports_plan(struct plan *plan, struct cluster *cluster, const struct config *config, const char *name,
                       time_t now)
{
    auto_host_view host = {0};
    time_t reported_at = 0;

    cluster_acknowledge_change(cluster, name);
    if (!cluster_view_host(cluster, name, &host))
        return;
    plan_depend_on(plan, host.name);

    struct selection *nodes = selection_new(cluster, host.name);
    for (const struct node_view *node; (node = selection_next(nodes, VIEW_REPORTS));) {
        plan_reported_hardware(plan, config, &host, node);
        if (host.definition->board_count > 0)
            plan_reported_record(plan, cluster, node->name.text, false, node->reported_at, now);
        reported_at = MAX(reported_at, node->reported_at);
    }
    selection_free(nodes);
    plan_reported_record(plan, cluster, host.name, host.link != 0, reported_at, now);
}
