#include "admin/admin.h"
#include "admin/group.h"
#include "engine/engine.h"
#include "error.h"
#include "log.h"
#include "migrate/import.h"
#include "net/link.h"
#include "net/mom_call.h"
#include "net/scheduler_bell.h"
#include "server_home.h"
#include "workers.h"

#include <stdio.h>

struct inbox {
    GQueue requests;
    GQueue job_requests;
    GQueue errands; /* that moms have answered */
    GQueue hosts;   /* whose reports have changed them */
    bool wake;
    bool reload;
    bool stop;
};

struct admin {
    struct server *server;
    struct scribe scribe;
    struct accounting *accounting;
    struct mailer *mailer;
    struct engine *engine;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_mail;
    struct inbox inbox;
};

/* As `qmgr -c 'set server scheduling = VALUE'`. */
static bool set_scheduling(struct store *store, struct config **config, const char *value, GError **error)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    struct batch_request request = {
        .type = BATCH_MANAGER, .command = BATCH_SET, .object = BATCH_SERVER, .name = "", .attributes = attributes};
    struct store_batch *batch = store_batch_new();

    attribute_list_add(attributes, "scheduling", NULL, value, ATTRIBUTE_SET);
    struct config *changed = config_change(*config, &request, PRIVILEGE_MANAGER, time(NULL), batch, error);
    bool is_set = changed && store_commit(store, batch, error);
    store_batch_free(batch);
    config_unref(*config);
    *config = changed;
    if (!is_set)
        g_prefix_error(error, "-a %s: ", value);
    return is_set;
}

/* False if the thread is stopping. */
static bool post(struct admin *admin, GQueue *queue, void *item)
{
    pthread_mutex_lock(&admin->lock);
    bool is_open = !admin->inbox.stop;
    if (is_open)
        g_queue_push_tail(queue, item);
    pthread_cond_signal(&admin->has_mail);
    pthread_mutex_unlock(&admin->lock);
    return is_open;
}

static void on_errand_done(struct mom_errand *errand)
{
    struct admin *admin = errand->data;

    if (!post(admin, &admin->inbox.errands, errand))
        engine_drop_errand(errand);
}

static void call_mom(void *data, struct mom_errand *errand)
{
    struct admin *admin = data;

    errand->done = on_errand_done;
    errand->data = admin;
    if (errand->failure)
        on_errand_done(errand);
    else if (errand->link)
        links_send(admin->server->links, errand);
    else
        dialer_send(admin->server->dialer, errand);
}

static void call_scheduler(void *admin, enum scheduler_call call)
{
    scheduler_bell_ring(((struct admin *)admin)->server->scheduler_bell, call);
}

static bool open_engine(struct admin *admin, struct config *config, GError **error)
{
    const struct server *server = admin->server;
    g_autofree char *folder = g_build_filename(server->private_folder, "accounting", NULL);

    admin->accounting = accounting_open(admin->scribe.store, folder, server->options->accounting_file, error);
    if (!admin->accounting)
        return false;
    admin->mailer = mailer_new();

    struct engine_world world = {.store = admin->scribe.store,
                                 .cluster = server->cluster,
                                 .board = server->board,
                                 .accounting = admin->accounting,
                                 .mailer = admin->mailer,
                                 .options = server->options,
                                 .server_name = server->name,
                                 .call_mom = call_mom,
                                 .call_scheduler = call_scheduler,
                                 .data = admin};
    admin->engine = engine_open(&world, config, moment_now(), error);
    return admin->engine != NULL;
}

static bool take_over_from_torque(const struct server *server, struct store *store, GError **error)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    struct span rest, line;

    if (server->options->create)
        return import_decline(store, server->private_folder, error);
    if (!import_torque_home(store, server->private_folder, server->name, notes, error))
        return false;
    fputs(notes->str, stderr);
    for (rest = span_of(notes->str); span_split(&rest, '\n', &line);)
        log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "import", "%.*s", SPAN_ARGS(line));
    return true;
}

static bool load(struct admin *admin, struct saved *saved, GError **error)
{
    struct server *server = admin->server;
    struct store *store = admin->scribe.store;
    const char *scheduling = server->options->scheduling;

    if (!take_over_from_torque(server, store, error) ||
        !saved_load(saved, store, server->private_folder, server->name, error) ||
        (scheduling && !set_scheduling(store, &saved->config, scheduling, error)))
        return false;
    server_set_config(server, saved->config);
    if (!scribe_start(&admin->scribe, saved, moment_now(), error))
        return false;
    cluster_raise_slots(server->cluster, (unsigned)MIN(config_number(saved->config, "np_default"), NODE_MAX_SLOTS));
    return open_engine(admin, saved->config, error);
}

struct admin *admin_open(struct server *server, GError **error)
{
    g_autofree char *path = server_home_store_path(server->options->home);
    struct saved saved = {0};

    if (server->options->create && !server_home_start_afresh(server->options, error))
        return NULL;

    struct admin *admin = g_new0(struct admin, 1);
    admin->server = server;
    admin->scribe = (struct scribe){.store = store_open(path, STORE_READ_WRITE, error),
                                    .cluster = server->cluster,
                                    .private_folder = server->private_folder};
    pthread_mutex_init(&admin->lock, NULL);
    pthread_cond_init(&admin->has_mail, NULL);
    if (!admin->scribe.store || !load(admin, &saved, error)) {
        scribe_clear(&admin->scribe);
        accounting_close(admin->accounting);
        store_close(admin->scribe.store);
        g_clear_pointer(&admin, g_free);
    }
    saved_clear(&saved);
    return admin;
}

static bool is_empty(const struct inbox *inbox)
{
    return !inbox->requests.length && !inbox->job_requests.length && !inbox->errands.length && !inbox->hosts.length &&
           !inbox->wake && !inbox->reload && !inbox->stop;
}

/* Waits for mail, or until `due_ms`. */
static struct inbox collect_mail(struct admin *admin, int64_t due_ms)
{
    struct timespec due = {due_ms / MS_PER_SECOND, due_ms % MS_PER_SECOND * 1000000};

    pthread_mutex_lock(&admin->lock);
    if (is_empty(&admin->inbox))
        pthread_cond_clockwait(&admin->has_mail, &admin->lock, CLOCK_MONOTONIC, &due);
    struct inbox mail = admin->inbox;
    admin->inbox = (struct inbox){.stop = mail.stop};
    pthread_mutex_unlock(&admin->lock);
    return mail;
}

/* Returns when the next is due. */
static int64_t run_job_round(struct admin *admin, struct inbox *mail)
{
    struct config *config = server_config(admin->server);
    struct moment now = moment_now();

    engine_begin_round(admin->engine, config, now);
    config_unref(config);
    while (mail->errands.length)
        engine_take_errand(admin->engine, g_queue_pop_head(&mail->errands));
    while (mail->job_requests.length)
        engine_serve(admin->engine, g_queue_pop_head(&mail->job_requests));
    return now.steady_ms + engine_end_round(admin->engine);
}

static void *run(void *data)
{
    struct admin *admin = data;
    struct group *group = group_new(admin->server, &admin->scribe);
    struct inbox mail = {0};
    int64_t due_ms = 0;

    while (!mail.stop) {
        mail = collect_mail(admin, due_ms);
        if (mail.reload)
            scribe_reload(&admin->scribe, moment_now());
        while (mail.requests.length)
            group_add_request(group, g_queue_pop_head(&mail.requests));
        while (mail.hosts.length) {
            g_autofree char *host = g_queue_pop_head(&mail.hosts);
            group_add_reports(group, host);
        }
        group_commit(group);
        due_ms = run_job_round(admin, &mail);
        scribe_write_due(&admin->scribe, moment_now());
        if (scribe_due_ms(&admin->scribe))
            due_ms = MIN(due_ms, scribe_due_ms(&admin->scribe));
    }
    engine_close(admin->engine, true);
    group_free(group);
    scribe_write_files(&admin->scribe, moment_now());
    return NULL;
}

void admin_start(struct admin *admin)
{
    admin->thread = thread_start("admin", run, admin);
}

static void raise_flag(struct admin *admin, bool *flag)
{
    pthread_mutex_lock(&admin->lock);
    *flag = true;
    pthread_cond_signal(&admin->has_mail);
    pthread_mutex_unlock(&admin->lock);
}

void admin_wake(struct admin *admin)
{
    raise_flag(admin, &admin->inbox.wake);
}

void admin_reload(struct admin *admin)
{
    raise_flag(admin, &admin->inbox.reload);
}

void admin_stop(struct admin *admin)
{
    raise_flag(admin, &admin->inbox.stop);
    pthread_join(admin->thread, NULL);
    scribe_clear(&admin->scribe);
    accounting_close(admin->accounting);
    store_close(admin->scribe.store);
}

static void submit(struct admin *admin, GQueue *queue, struct admin_request *request)
{
    g_autoptr(GError) error = NULL;

    if (!post(admin, queue, request) && !refuse(&error, PBSE_SVRDOWN))
        admin_request_refuse(request, error);
}

void admin_submit(struct admin *admin, struct admin_request *request)
{
    submit(admin, &admin->inbox.requests, request);
}

void admin_submit_job_request(struct admin *admin, struct admin_request *request)
{
    submit(admin, &admin->inbox.job_requests, request);
}

void admin_follow_reports(struct admin *admin, const char *host)
{
    char *copy = g_strdup(host);

    if (!post(admin, &admin->inbox.hosts, copy))
        g_free(copy);
}
