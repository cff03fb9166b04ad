#include "admin/group.h"
#include "admin/node_request.h"
#include "config/settings.h"
#include "engine/board.h"
#include "error.h"
#include "log.h"

struct member {
    struct admin_request *request; /* NULL for what reports have shown */
    struct plan *plan;             /* NULL for a change of settings */
};

struct group {
    struct server *server;
    struct scribe *scribe;
    GArray *members;
    GHashTable *names; /* that the members' plans depend on */
    struct store_batch *batch;
    struct config *config; /* with the members' changes */
    bool changes_config;
    guint64 edit_number;
};

static void begin(struct group *group)
{
    group->batch = store_batch_new();
    group->config = server_config(group->server);
    group->changes_config = false;
}

static void end(struct group *group)
{
    store_batch_free(group->batch);
    config_unref(group->config);
}

struct group *group_new(struct server *server, struct scribe *scribe)
{
    struct group *group = g_new(struct group, 1);

    *group = (struct group){.server = server,
                            .scribe = scribe,
                            .members = g_array_new(FALSE, FALSE, sizeof(struct member)),
                            .names = g_hash_table_new(g_str_hash, g_str_equal)};
    begin(group);
    return group;
}

void group_free(struct group *group)
{
    end(group);
    g_array_unref(group->members);
    g_hash_table_unref(group->names);
    g_free(group);
}

static void log_request(const struct admin_request *request)
{
    static const char *const verbs[] = {"created", "deleted", "attributes set", "attributes unset"};
    static const enum log_object objects[] = {
        [BATCH_SERVER] = LOG_OBJECT_SERVER, [BATCH_QUEUE] = LOG_OBJECT_QUEUE, [BATCH_NODE] = LOG_OBJECT_NODE};
    const struct batch_request *batch = request->batch;
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < batch->attributes->len; i++) {
        const struct attribute *each = batch->attributes->pdata[i];
        g_string_append_printf(text, "%s %s%s%s %s %s", i ? "," : ":", each->name, each->resource ? "." : "",
                               each->resource ? each->resource : "",
                               each->op == ATTRIBUTE_SET        ? "="
                               : each->op == ATTRIBUTE_DECREASE ? "-="
                                                                : "+=",
                               each->value);
    }
    log_event(LOG_CLASS_ADMIN, objects[batch->object], *batch->name ? batch->name : "PBS_Server",
              "%s at request of %s%s", verbs[batch->command], request->author, text->str);
}

static void answer(struct admin_request *request, const char *text, const GError *error)
{
    g_autofree char *warning = error || request->batch->object == BATCH_NODE ? NULL : config_warning(request->batch);

    if (warning)
        text = warning;
    if (error)
        batch_reply_write_error(request->reply, error);
    else
        batch_reply_write(request->reply,
                          &(struct batch_reply){.choice = text ? BATCH_TEXT : BATCH_NOTHING, .text = span_of(text)});
    if (!error)
        log_request(request);
    request->done(request->data);
}

static void finish_member(struct group *group, const struct member *member, const GError *error)
{
    if (member->plan && !error) {
        plan_install(member->plan, group->server->cluster, moment_now());
        scribe_note(group->scribe, member->plan, moment_now());
    }
    if (member->request)
        answer(member->request, member->plan ? member->plan->answer : NULL, error);
    if (member->plan)
        plan_free(member->plan);
}

void group_commit(struct group *group)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GError) error = NULL;

    if (!store_commit(group->scribe->store, group->batch, &cause)) {
        log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "store", "commit", "a change was refused: %s",
                      cause->message);
        refuse_because(&error, PBSE_SYSTEM, "nothing was changed: %s", cause->message);
    } else if (group->changes_config) {
        server_set_config(group->server, group->config);
    }
    g_hash_table_remove_all(group->names);
    for (guint i = 0; i < group->members->len; i++)
        finish_member(group, &g_array_index(group->members, struct member, i), error);
    g_array_set_size(group->members, 0);
    end(group);
    begin(group);
}

static bool conflicts(const struct group *group, const struct plan *plan)
{
    for (guint i = 0; i < plan->names->len; i++)
        if (g_hash_table_contains(group->names, plan->names->pdata[i]))
            return true;
    return false;
}

static void join(struct group *group, struct member member)
{
    if (group->members->len == 0)
        group->edit_number = scribe_next_edit_number(group->scribe);
    g_array_append_val(group->members, member);
    if (!member.plan)
        return;
    plan_store(member.plan, group->batch, &group->edit_number);
    for (guint i = 0; i < member.plan->names->len; i++)
        g_hash_table_add(group->names, member.plan->names->pdata[i]);
}

/* Plans `request`, or else what the reports of `host` have shown. */
static struct plan *plan_nodes(struct group *group, const struct admin_request *request, const char *host,
                               GError **error)
{
    struct plan *plan = plan_new();

    if (!request) {
        node_reports_plan(plan, group->server->cluster, group->config, host, time(NULL));
    } else if (!node_request_plan(plan, group->server->cluster, group->config, request, time(NULL), error)) {
        plan_free(plan);
        return NULL;
    }
    return plan;
}

static bool add_node_change(struct group *group, struct admin_request *request, const char *host, GError **error)
{
    struct plan *plan = plan_nodes(group, request, host, error);

    if (plan && conflicts(group, plan)) {
        plan_free(plan);
        group_commit(group);
        plan = plan_nodes(group, request, host, error);
    }
    if (plan)
        join(group, (struct member){request, plan});
    return plan != NULL;
}

/* The output of `print server` sets it to what it is. */
static bool keeps_type(const struct settings *queue, const struct batch_request *batch)
{
    const char *type = settings_get(queue, "queue_type", NULL),
               *given = attribute_list_find(batch->attributes, "queue_type");

    return batch->command == BATCH_SET && type && g_ascii_tolower(*type) == g_ascii_tolower(*given);
}

static bool add_config_change(struct group *group, struct admin_request *request, GError **error)
{
    const struct batch_request *batch = request->batch;
    const struct settings *queue = batch->object == BATCH_QUEUE ? config_queue(group->config, batch->name) : NULL;
    bool needs_empty_queue = batch->command == BATCH_DELETE || attribute_list_find(batch->attributes, "queue_type");

    if (batch->object == BATCH_QUEUE && batch->command == BATCH_DELETE && !queue &&
        request->privilege == PRIVILEGE_MANAGER)
        return refuse(error, PBSE_UNKQUE);
    if (queue && needs_empty_queue && request->privilege >= PRIVILEGE_OPERATOR &&
        board_queue_is_busy(group->server->board, queue->name) && !keeps_type(queue, batch))
        return batch->command == BATCH_DELETE ? refuse(error, PBSE_QUEBUSY)
                                              : refuse_because(error, PBSE_ATTRTYPE, "the queue has jobs");

    struct config *changed = config_change(group->config, batch, request->privilege, time(NULL), group->batch, error);
    if (!changed)
        return false;
    config_unref(group->config);
    group->config = changed;
    group->changes_config = true;
    join(group, (struct member){request, NULL});
    return true;
}

void group_add_request(struct group *group, struct admin_request *request)
{
    const struct batch_request *batch = request->batch;
    g_autoptr(GError) error = NULL;

    if (batch->command > BATCH_UNSET || batch->object == BATCH_JOB || batch->object > BATCH_NODE)
        refuse(&error, PBSE_IVALREQ);
    else if (batch->object == BATCH_NODE)
        add_node_change(group, request, NULL, &error);
    else
        add_config_change(group, request, &error);
    if (error)
        answer(request, NULL, error);
}

void group_add_reports(struct group *group, const char *host)
{
    add_node_change(group, NULL, host, NULL);
}
