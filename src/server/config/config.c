#include "config/access.h"
#include "config/contents.h"
#include "config/edit.h"
#include "config/rules.h"
#include "config/value.h"
#include "error.h"

/* In the store the server is one record, whatever the host is called, and so is each queue. */
static const char server_kind[] = "server", server_record[] = "settings", queue_kind[] = "queue";

/* What a new Torque 6.1.3 server shows, and what the server acts on while a setting is unset. */
static const struct preset {
    const char *name;
    const char *when_new;
    const char *when_unset;
} presets[] = {
    {"log_events", "2047", "2047"},          {"mail_from", "adm", NULL},
    {"node_check_rate", "150", "150"},       {"tcp_timeout", "300", "300"},
    {"job_stat_rate", "300", "300"},         {"poll_jobs", "True", NULL},
    {"down_on_error", "True", NULL},         {"mom_job_sync", "True", NULL},
    {"keep_completed", "300", "300"},        {"log_file_roll_depth", NULL, "1"},
    {"moab_array_compatible", "True", NULL}, {"nppcu", "1", NULL},
    {"timeout_for_job_delete", "120", NULL}, {"timeout_for_job_requeue", "120", NULL},
    {"note_append_on_error", "True", NULL},  {"tcp_incoming_timeout", NULL, "600"},
    {"job_sync_timeout", NULL, "60"},        {"kill_delay", NULL, "2"},
    {"scheduler_iteration", NULL, "600"},    {"job_lost_timeout", NULL, "3600"},
};

/* Takes over the reference to `server`. */
static struct config *config_new(struct settings *server)
{
    struct config *config = g_new(struct config, 1);

    *config = (struct config){1, server, g_ptr_array_new_with_free_func((GDestroyNotify)settings_unref)};
    return config;
}

struct config *config_ref(struct config *config)
{
    config->references++;
    return config;
}

void config_unref(struct config *config)
{
    if (!config || --config->references > 0)
        return;
    settings_unref(config->server);
    g_ptr_array_unref(config->queues);
    g_free(config);
}

static struct settings *new_server(const char *name)
{
    struct settings *server = settings_new(BATCH_SERVER, name, NULL);

    settings_put(server, "acl_hosts", NULL, name);
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++)
        if (presets[i].when_new)
            settings_put(server, presets[i].name, NULL, presets[i].when_new);
    return server;
}

/* Replaces a reference with one to new settings of the same kind and name. */
static void replace_attributes(struct settings **settings, const GPtrArray *attributes)
{
    struct settings *fresh = settings_new((*settings)->kind, (*settings)->name, attributes);

    settings_unref(*settings);
    *settings = fresh;
}

/* A setting that we cannot honour may be one that keeps somebody out, so it is never skipped. */
static bool check_known(const struct settings *settings, GError **error)
{
    for (guint i = 0; i < settings->attributes->len; i++) {
        const struct attribute *each = settings->attributes->pdata[i];
        if (!catalog_attribute(settings->kind, each->name))
            return fail(error, "the store gives %s the setting %s, which this version does not know", settings->name,
                        each->name);
    }
    return true;
}

static bool load_server(void *data, const char *name G_GNUC_UNUSED, const GPtrArray *attributes, GError **error)
{
    struct config *config = data;

    replace_attributes(&config->server, attributes);
    return check_known(config->server, error);
}

static bool load_queue(void *data, const char *name, const GPtrArray *attributes, GError **error)
{
    struct config *config = data;
    struct settings *queue = settings_new(BATCH_QUEUE, name, attributes);

    g_ptr_array_add(config->queues, queue);
    return check_known(queue, error);
}

struct config *config_load(struct store *store, const char *server_name, GError **error)
{
    struct config *config = config_new(new_server(server_name));

    if (!store_load(store, server_kind, load_server, config, error) ||
        !store_load(store, queue_kind, load_queue, config, error))
        g_clear_pointer(&config, config_unref);
    return config;
}

struct queue_range config_select_queues(const struct config *config, const char *name)
{
    if (config_means_all_queues(name))
        return (struct queue_range){0, config->queues->len};
    for (guint i = 0; i < config->queues->len; i++)
        if (g_str_equal(((const struct settings *)config->queues->pdata[i])->name, name))
            return (struct queue_range){i, i + 1};
    return (struct queue_range){0, 0};
}

const struct settings *config_server(const struct config *config)
{
    return config->server;
}

const struct settings *config_queue(const struct config *config, const char *name)
{
    struct queue_range range = config_select_queues(config, name);

    return range.first == range.end || config_means_all_queues(name) ? NULL : config->queues->pdata[range.first];
}

/* A change being made. `config` is a copy that shares all settings with the original until they are edited. */
struct change {
    struct config *config;
    const struct batch_request *request;
    enum privilege privilege;
    time_t now;
    struct store_batch *batch;
};

static bool change_server(const struct change *change, GError **error)
{
    struct config *config = change->config;

    replace_attributes(&config->server, config->server->attributes);
    if (!edit_settings(config->server, config->server, change->request, change->privilege, error))
        return false;
    store_batch_put(change->batch, server_kind, server_record, config->server->attributes);
    return true;
}

static bool change_queues(const struct change *change, struct queue_range range, GError **error)
{
    struct settings **queues = (struct settings **)change->config->queues->pdata;
    g_autofree char *mtime = g_strdup_printf("%ld", (long)change->now);

    if (range.first == range.end)
        return refuse(error, PBSE_UNKQUE);
    for (guint i = range.first; i < range.end; i++) {
        replace_attributes(&queues[i], queues[i]->attributes);
        if (!edit_settings(queues[i], change->config->server, change->request, change->privilege, error))
            return false;
        settings_put(queues[i], "mtime", NULL, mtime);
    }
    for (guint i = range.first; i < range.end; i++)
        store_batch_put(change->batch, queue_kind, queues[i]->name, queues[i]->attributes);
    return true;
}

static bool create_queue(const struct change *change, struct queue_range namesake, GError **error)
{
    GPtrArray *queues = change->config->queues;

    if (!rules_check_queue_name(change->request->name, error))
        return false;
    if (namesake.first != namesake.end)
        return refuse(error, PBSE_QUEEXIST);
    if (queues->len >= RULES_MAX_QUEUES)
        return refuse_because(error, PBSE_EXLIMIT, "a server has at most %d queues", RULES_MAX_QUEUES);
    g_ptr_array_add(queues, settings_new(BATCH_QUEUE, change->request->name, NULL));
    return change_queues(change, (struct queue_range){queues->len - 1, queues->len}, error);
}

static bool delete_queue(const struct change *change, struct queue_range queue, GError **error)
{
    if (queue.first == queue.end || config_means_all_queues(change->request->name))
        return refuse(error, PBSE_UNKQUE);
    g_ptr_array_remove_index(change->config->queues, queue.first);
    store_batch_delete(change->batch, queue_kind, change->request->name);
    return true;
}

static bool make_change(const struct change *change, GError **error)
{
    const struct batch_request *request = change->request;
    bool edits = request->command == BATCH_SET || request->command == BATCH_UNSET;

    if (!access_require(change->privilege, edits ? PRIVILEGE_OPERATOR : PRIVILEGE_MANAGER, error))
        return false;
    if (request->object == BATCH_SERVER && edits)
        return change_server(change, error);
    if (request->object != BATCH_QUEUE)
        return refuse_because(error, PBSE_IVALREQ, "Invalid object type");

    struct queue_range named = config_select_queues(change->config, request->name);
    if (request->command == BATCH_CREATE)
        return create_queue(change, named, error);
    if (request->command == BATCH_DELETE)
        return delete_queue(change, named, error);
    return edits ? change_queues(change, named, error) : refuse(error, PBSE_IVALREQ);
}

struct config *config_change(const struct config *config, const struct batch_request *request, enum privilege privilege,
                             time_t now, struct store_batch *batch, GError **error)
{
    struct config *copy = config_new(settings_ref(config->server));

    for (guint i = 0; i < config->queues->len; i++)
        g_ptr_array_add(copy->queues, settings_ref(config->queues->pdata[i]));
    if (!make_change(&(struct change){copy, request, privilege, now, batch}, error))
        g_clear_pointer(&copy, config_unref);
    return copy;
}

const char *config_text(const struct config *config, const char *name)
{
    const char *value = settings_get(config->server, name, NULL);

    for (size_t i = 0; !value && i < G_N_ELEMENTS(presets); i++)
        if (g_str_equal(presets[i].name, name))
            return presets[i].when_unset;
    return value;
}

long config_number(const struct config *config, const char *name)
{
    return value_number(config_text(config, name));
}

bool config_flag(const struct config *config, const char *name)
{
    return value_flag(config_text(config, name));
}
