/* Finding the server that has a job, and the name under which it knows it. */
#include "client_job.h"
#include "address.h"
#include "client_output.h"
#include "error.h"

#include <stdlib.h>
#include <unistd.h>

struct link {
    struct client *client;
    GError *failure; /* kept, so that a dead server is waited for once and not for each operand */
    char *host;      /* as we called it */
    char *own_name;  /* as it calls itself; NULL until that matters */
};

struct servers {
    const struct synopsis *synopsis;
    int retry_seconds;
    GHashTable *links; /* by the server's name in the operand */
};

static void link_free(gpointer data)
{
    struct link *link = data;

    client_close(link->client);
    g_clear_error(&link->failure);
    g_free(link->host);
    g_free(link->own_name);
    g_free(link);
}

struct servers *servers_new(const struct synopsis *synopsis, int retry_seconds)
{
    struct servers *servers = g_new(struct servers, 1);

    *servers =
        (struct servers){synopsis, retry_seconds, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, link_free)};
    return servers;
}

void servers_free(struct servers *servers)
{
    g_hash_table_unref(servers->links);
    g_free(servers);
}

char *servers_host(const char *server)
{
    g_autofree char *list = *server ? g_strdup(server) : client_default_servers(NULL);
    g_autofree char *first = list ? g_strndup(list, strcspn(list, ", \t")) : g_strdup("");
    char *host = endpoint_split(first, &(uint16_t){0}, NULL);

    return host ? host : g_steal_pointer(&first);
}

static void link_open(struct link *link, const char *server, int retry_seconds)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)retry_seconds * G_USEC_PER_SEC;

    client_close(link->client);
    while (!(link->client = client_connect(server, &link->failure)) && g_get_monotonic_time() < deadline) {
        g_clear_error(&link->failure);
        sleep(1);
    }
}

static struct link *reach(struct servers *servers, const char *server, int *status)
{
    const struct synopsis *synopsis = servers->synopsis;
    struct link *link = g_hash_table_lookup(servers->links, server);

    if (!link) {
        link = g_new0(struct link, 1);
        link->host = servers_host(server);
        g_hash_table_insert(servers->links, g_strdup(server), link);
    }
    if (!link->failure && !(link->client && client_is_open(link->client)))
        link_open(link, server, servers->retry_seconds);
    if (!link->failure)
        return link;
    output_error(synopsis->is_for_operators ? "%s: could not connect to server %s (%d) %s\n"
                                            : "%s: cannot connect to server %s (errno=%d) %s\n",
                 synopsis->name, *server ? server : link->host, link->failure->code, link->failure->message);
    *status = synopsis_status(synopsis, link->failure);
    return NULL;
}

struct client *servers_connect(struct servers *servers, const char *server, int *status)
{
    const struct link *link = reach(servers, server, status);

    return link ? link->client : NULL;
}

static void keep_name(const struct client_object *server, void *context)
{
    char **name = context;

    g_free(*name);
    *name = g_strndup(server->name.bytes, server->name.length);
    *strchrnul(*name, ':') = '\0';
}

static const char *own_name(struct link *link)
{
    if (!link->own_name) {
        g_autoptr(GPtrArray) wanted = attribute_list_new();

        attribute_list_add(wanted, "server_state", NULL, "", ATTRIBUTE_SET);
        link->own_name = g_strdup(link->host);
        client_status(link->client, &(struct batch_request){.type = BATCH_STATUS_SERVER, .attributes = wanted},
                      keep_name, &link->own_name, NULL);
    }
    return link->own_name;
}

static bool is_bare(const char *name)
{
    return g_ascii_isdigit(*name) && !strchr(name, '.');
}

/* `7` or `7.head` as head.example.org would spell it, or NULL. Asking the server spares a name look-up, and is right
 * where the resolver would not be, as for an alias. */
static char *in_full(struct link *link, const char *name)
{
    const char *dot = strchr(name, '.');
    struct span own = span_of(own_name(link));

    if (!g_ascii_isdigit(*name) || (dot && !(span_take(&own, span_of(dot + 1)) && span_starts_with(own, SPAN(".")))))
        return NULL;
    return g_strdup_printf("%.*s.%s", (int)strcspn(name, "."), name, link->own_name);
}

static bool is_unknown(const GError *error)
{
    return g_error_matches(error, PBS_ERROR, PBSE_UNKJOBID);
}

/* Returns the id that it tried last. */
static char *attempt_spellings(struct link *link, const char *name, const struct job_action *action, GError **error)
{
    g_autofree char *id = is_bare(name) ? g_strconcat(name, ".", link->host, NULL) : g_strdup(name);
    bool needs_no_suffix = client_is_in_home(link->client);

    if (action->attempt(link->client, needs_no_suffix ? name : id, action->context, error) || !is_unknown(*error))
        return g_steal_pointer(&id);

    g_autofree char *full = in_full(link, name);
    if (!full || strcmp(full, id) == 0)
        return g_steal_pointer(&id);
    g_clear_error(error);
    action->attempt(link->client, full, action->context, error);
    return g_steal_pointer(&full);
}

/* The server to which the job has moved, or NULL. */
static char *locate(const struct link *link, const char *id)
{
    struct batch_request request = {.type = BATCH_LOCATE_JOB, .name = (char *)id};
    g_autofree char *server = NULL;

    return client_request(link->client, &request, &server, NULL) && *server ? g_steal_pointer(&server) : NULL;
}

static int act_on(struct servers *servers, const char *text, const struct operand *job, const struct job_action *action)
{
    int status = EXIT_SUCCESS;
    g_autoptr(GError) error = NULL;
    struct link *link = reach(servers, job->server, &status);
    g_autofree char *id = link ? attempt_spellings(link, job->name, action, &error) : NULL;
    g_autofree char *elsewhere = link && is_unknown(error) ? locate(link, id) : NULL;

    if (elsewhere && (link = reach(servers, elsewhere, &status))) {
        g_clear_error(&error);
        action->attempt(link->client, id, action->context, &error);
    }
    if (!link || !error)
        return status;
    if (action->complain)
        action->complain(text, id, error, action->context);
    else
        output_error("%s: %s %s\n", servers->synopsis->name, error->message, id);
    return synopsis_status(servers->synopsis, error);
}

int servers_act_on_job(struct servers *servers, const char *operand, const struct job_action *action)
{
    struct operand job;

    if (!operand_parse_job(operand, &job)) {
        output_error("%s: illegally formed job identifier: %s\n", servers->synopsis->name, operand);
        return EXIT_FAILURE;
    }

    int status = act_on(servers, operand, &job, action);
    operand_clear(&job);
    return status;
}
