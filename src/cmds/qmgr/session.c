#include "session.h"
#include "client_output.h"
#include "show.h"

struct session {
    struct session_options options;
    GString *out;
    GPtrArray *active[BATCH_NODE + 1]; /* of struct target, for each kind of object */
    GHashTable *clients;               /* by the server's name */
    GHashTable *unreachable;           /* tried once a command, however many names it has */
};

static void close_client(gpointer client)
{
    client_close(client);
}

struct session *session_new(char **servers, struct session_options options, GString *out)
{
    struct session *session = g_new0(struct session, 1);

    session->options = options;
    session->out = out;
    session->clients = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_client);
    session->unreachable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(session->active); i++)
        session->active[i] = target_list_new();
    if (!*servers)
        target_list_add(session->active[BATCH_SERVER], "", "");
    for (; *servers; servers++)
        target_list_add(session->active[BATCH_SERVER], *servers, *servers);
    return session;
}

void session_free(struct session *session)
{
    for (size_t i = 0; i < G_N_ELEMENTS(session->active); i++)
        g_ptr_array_unref(session->active[i]);
    g_hash_table_unref(session->clients);
    g_hash_table_unref(session->unreachable);
    g_free(session);
}

void session_complain(const struct session *session, const char *format, ...)
{
    va_list arguments;

    output_flush(session->out);
    va_start(arguments, format);
    if (!session->options.silent)
        output_error_v(format, arguments);
    va_end(arguments);
}

static const char *server_label(const char *server)
{
    return !server ? "active" : *server ? server : "default";
}

static struct client *client_of(struct session *session, const char *server)
{
    struct client *client = g_hash_table_lookup(session->clients, server);
    g_autoptr(GError) error = NULL;

    if (client && client_is_open(client))
        return client;
    if (g_hash_table_contains(session->unreachable, server))
        return NULL;
    client = client_connect(server, &error);
    g_hash_table_insert(session->clients, g_strdup(server), client);
    if (!client) {
        g_hash_table_add(session->unreachable, g_strdup(server));
        session_complain(session, "qmgr: cannot connect to server %s (errno=%d) %s\n", server, error->code,
                         error->message);
    }
    return client;
}

static struct batch_request status_request(enum batch_object object, const char *name, GPtrArray *wanted)
{
    enum batch_type type = object == BATCH_SERVER  ? BATCH_STATUS_SERVER
                           : object == BATCH_QUEUE ? BATCH_STATUS_QUEUE
                                                   : BATCH_STATUS_NODE;

    return (struct batch_request){.type = type, .name = (char *)name, .attributes = wanted};
}

/* If there was nothing to show, it fails without an error. */
static bool show(struct session *session, struct client *client, const struct command *command, const char *name,
                 GError **error)
{
    client_visitor *visit = command->verb == VERB_LIST ? show_listed : show_printed;
    struct batch_request queues = status_request(BATCH_QUEUE, "", NULL);
    struct batch_request request = status_request(command->object, name, command->attributes);

    if (command->verb == VERB_PRINT && command->object == BATCH_SERVER && command->attributes->len == 0 &&
        client_status(client, &queues, visit, &(struct display){.out = session->out}, error) < 0)
        return false;
    return client_status(client, &request, visit, &(struct display){.out = session->out}, error) > 0;
}

static bool change(struct client *client, const struct command *command, const char *name, GError **error)
{
    struct batch_request request = {.type = BATCH_MANAGER,
                                    .command = (enum batch_command)command->verb,
                                    .object = command->object,
                                    .name = (char *)name,
                                    .attributes = command->attributes};
    g_autofree char *warning = NULL;

    if (!client_request(client, &request, &warning, error))
        return false;
    output_warning("qmgr", warning);
    return true;
}

static bool only_shows(const struct command *command)
{
    return command->verb == VERB_LIST || command->verb == VERB_PRINT;
}

static enum outcome run_on_server(struct session *session, const struct command *command, const char *name,
                                  const char *server)
{
    struct client *client = client_of(session, server);
    const char *sent_name = command->object == BATCH_SERVER ? "" : name;
    g_autoptr(GError) error = NULL;

    if (!client)
        return UNREACHABLE;
    if (only_shows(command) ? show(session, client, command, sent_name, &error)
                            : change(client, command, sent_name, &error))
        return SUCCEEDED;
    if (error)
        session_complain(session, "qmgr obj=%s svr=%s: %s\n", name, server_label(server), error->message);
    else
        session_complain(session, "qmgr: Error from server\n");
    return FAILED;
}

static bool goes_on(const struct session *session, enum outcome worst)
{
    return worst == SUCCEEDED || !session->options.stop_at_error;
}

static enum outcome run_on_target(struct session *session, const struct command *command, const struct target *target)
{
    const GPtrArray *servers = session->active[BATCH_SERVER];
    enum outcome worst = SUCCEEDED;

    if (target->server)
        return run_on_server(session, command, target->name, target->server);
    for (guint i = 0; i < servers->len && goes_on(session, worst); i++) {
        const struct target *server = servers->pdata[i];
        enum outcome outcome = run_on_server(session, command, target->name, server->server);
        worst = MAX(worst, outcome);
    }
    return worst;
}

static enum outcome run_on_targets(struct session *session, const struct command *command)
{
    const GPtrArray *targets = command->targets->len ? command->targets : session->active[command->object];
    enum outcome worst = SUCCEEDED;

    if (targets->len == 0) {
        session_complain(session, "No Active %ss, nothing done.\n", object_title(command->object));
        return only_shows(command) ? SUCCEEDED : FAILED;
    }
    for (guint i = 0; i < targets->len && goes_on(session, worst); i++) {
        enum outcome outcome = run_on_target(session, command, targets->pdata[i]);
        worst = MAX(worst, outcome);
    }
    return worst;
}

static void ignore(const struct client_object *object, void *context)
{
    (void)object;
    (void)context;
}

/* As in Torque, a name without a server is taken on trust. */
static bool exists(struct session *session, enum batch_object object, const struct target *target)
{
    struct batch_request request = status_request(object, target->name, NULL);
    g_autoptr(GError) error = NULL;

    if (!target->server)
        return true;

    struct client *client = client_of(session, target->server);
    if (!client || object == BATCH_SERVER || client_status(client, &request, ignore, NULL, &error) > 0)
        return client != NULL;
    if (error)
        session_complain(session, "qmgr: %s.\n", error->message);
    session_complain(session, "%s does not exist: %s.\n", object_title(object), target->name);
    return false;
}

static void show_active(const struct session *session, enum batch_object object)
{
    g_string_append_printf(session->out, "Active %ss:\n", object_word(object));
    for (guint i = 0; i < session->active[object]->len; i++) {
        const struct target *target = session->active[object]->pdata[i];
        if (object != BATCH_SERVER)
            g_string_append_printf(session->out, "%s@", target->name);
        g_string_append_printf(session->out, "%s\n", server_label(target->server));
    }
}

static enum outcome set_active(struct session *session, const struct command *command)
{
    for (guint i = 0; i < command->targets->len; i++) {
        const struct target *target = command->targets->pdata[i];

        if (command->object == BATCH_SERVER && !target->server) {
            session_complain(session, "qmgr: the active servers must be named\n");
            return FAILED;
        }
        if (!exists(session, command->object, target))
            return FAILED;
    }
    g_ptr_array_unref(session->active[command->object]);
    session->active[command->object] = g_ptr_array_ref(command->targets);
    return SUCCEEDED;
}

static bool has_lost_all_active_servers(const struct session *session)
{
    const GPtrArray *servers = session->active[BATCH_SERVER];

    for (guint i = 0; i < servers->len; i++)
        if (!g_hash_table_contains(session->unreachable, ((struct target *)servers->pdata[i])->server))
            return false;
    return true;
}

enum outcome session_run(struct session *session, const struct command *command)
{
    g_hash_table_remove_all(session->unreachable);
    if (command->verb != VERB_ACTIVE) {
        enum outcome outcome = run_on_targets(session, command);
        return outcome == UNREACHABLE && !has_lost_all_active_servers(session) ? FAILED : outcome;
    }
    if (command->targets->len > 0)
        return set_active(session, command);
    show_active(session, command->object);
    return SUCCEEDED;
}
