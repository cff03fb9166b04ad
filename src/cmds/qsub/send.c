#include "send.h"
#include "address.h"
#include "client_job.h"
#include "client_output.h"
#include "error.h"
#include "finish.h"

#include <unistd.h>

enum { BUSY_TRIES = 3, BUSY_PAUSE_SECONDS = 1, CONNECT_PAUSE_SECONDS = 1 };

struct sender {
    struct submission *job;
    const GString *script;
    struct delivery *delivery;
    struct client *client;
    GPtrArray *attributes;
    bool is_old_server; /* before 6.1, which has to be asked to commit */
    bool is_begun;      /* the server has taken the attributes */
};

static char *full_name(const char *host)
{
    char *name = NULL;
    g_autoptr(GArray) addresses = address_resolve(host, &name, NULL);

    return addresses ? name : g_strdup(host);
}

static bool connect_patiently(struct sender *sender, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)sender->job->retry_seconds * G_USEC_PER_SEC;

    client_close(sender->client);
    for (bool is_first = true; !(sender->client = client_connect(sender->delivery->server, error)); is_first = false) {
        if (g_get_monotonic_time() >= deadline)
            return sender->delivery->is_sent = false;
        if (is_first)
            output_error("Retrying for %u seconds\n", sender->job->retry_seconds);
        g_clear_error(error);
        sleep(CONNECT_PAUSE_SECONDS);
    }
    return true;
}

/* True if that changed them. */
static bool complete_dependencies(struct sender *sender, const char *server)
{
    const char *given = submission_get(sender->job, "depend");
    g_autofree char *complete = given ? job_depend_complete(given, server, NULL) : NULL;

    if (!complete || strcmp(complete, attribute_list_find(sender->attributes, "depend")) == 0)
        return false;
    job_options_change(sender->attributes, "depend", complete);
    return true;
}

/* On the Unix socket no name is looked up, since a slow resolver would slow every submission. */
static bool begin(struct sender *sender, GError **error)
{
    if (!connect_patiently(sender, error))
        return false;

    g_autofree char *short_host = g_strconcat(sender->job->options.host, sender->job->site->host_suffix, NULL);
    g_autofree char *host = client_is_in_home(sender->client) ? g_strdup(short_host) : full_name(short_host);
    g_autofree char *server = servers_host(sender->delivery->server);
    sender->attributes = finish_attributes(sender->job, host, server);
    complete_dependencies(sender, server);
    return true;
}

/* The last chunk is shorter than the others, if need be empty, so that its reply says that the job is safe. */
static bool send_script(const struct sender *sender, const char *id, GError **error)
{
    struct batch_request request = {.type = sender->is_old_server ? BATCH_JOB_SCRIPT : BATCH_JOB_SCRIPT_2,
                                    .name = (char *)id};

    for (size_t done = 0; done <= sender->script->len; done += BATCH_CHUNK_SIZE, request.number++) {
        g_autoptr(GBytes) chunk =
            g_bytes_new_static(sender->script->str + done, MIN(sender->script->len - done, BATCH_CHUNK_SIZE));
        g_autofree char *warning = NULL;

        request.data = chunk;
        if (!client_request(sender->client, &request, &warning, error))
            return false;
        output_warning("qsub", warning);
    }
    return true;
}

static bool commit(const struct sender *sender, const char *id, GError **error)
{
    struct batch_request ready = {.type = BATCH_READY_TO_COMMIT, .name = (char *)id};
    struct batch_request request = {.type = BATCH_COMMIT, .name = (char *)id};

    return client_request(sender->client, &ready, NULL, error) && client_request(sender->client, &request, NULL, error);
}

/* Without an answer, nobody knows whether the server took the job. */
static void note_doubt(const char *id, GError *error)
{
    g_autofree char *cause = error->message;

    error->message = g_strdup_printf("%s; job %s may have been queued, so see qstat before you retry", cause, id);
}

static bool send_once(struct sender *sender, GError **error)
{
    struct batch_request request = {.type = sender->is_old_server ? BATCH_QUEUE_JOB : BATCH_QUEUE_JOB_2,
                                    .text = sender->job->destination,
                                    .attributes = sender->attributes};
    g_autofree char *id = NULL;

    sender->is_begun = client_request(sender->client, &request, &id, error);
    if (sender->is_begun && (!sender->script || send_script(sender, id, error)) &&
        (!sender->is_old_server || commit(sender, id, error))) {
        sender->delivery->job_id = g_steal_pointer(&id);
        return true;
    }
    if (id && (*error)->code == PBSE_SYSTEM && !client_is_open(sender->client))
        note_doubt(id, *error);
    return false;
}

/* Each cause here is a refusal in the server's own words, so it has no such job. */
static bool prepare_another_try(struct sender *sender, const GError *refusal, unsigned *busy_tries)
{
    if (refusal->code == PBSE_BADDEPEND) {
        g_autofree char *server = servers_host(sender->delivery->server);
        g_autofree char *full_server = full_name(server);
        return complete_dependencies(sender, full_server);
    }
    if (sender->is_begun)
        return false;
    if (refusal->code == PBSE_SERVER_BUSY && ++*busy_tries < BUSY_TRIES) {
        sleep(BUSY_PAUSE_SECONDS);
        return true;
    }
    if (sender->is_old_server || (refusal->code != PBSE_UNKREQ && refusal->code != PBSE_DISPROTO))
        return false;
    sender->is_old_server = true;
    return true;
}

static bool send_until_settled(struct sender *sender, GError **error)
{
    unsigned busy_tries = 0;

    while (!send_once(sender, error)) {
        if (!prepare_another_try(sender, *error, &busy_tries))
            return false;
        g_clear_error(error);
        if (!connect_patiently(sender, error))
            return false;
    }
    return true;
}

bool send_job(struct submission *job, const GString *script, struct delivery *delivery, GError **error)
{
    const char *at = strchr(job->destination, '@');
    struct sender sender = {.job = job, .script = script, .delivery = delivery};

    *delivery = (struct delivery){.server = g_strdup(at ? at + 1 : ""), .is_sent = true};

    bool is_taken = begin(&sender, error) && send_until_settled(&sender, error);
    client_close(sender.client);
    g_clear_pointer(&sender.attributes, g_ptr_array_unref);
    return is_taken;
}
