#include "admin/admin.h"
#include "admin/group.h"
#include "error.h"
#include "log.h"
#include "server_home.h"
#include "workers.h"

struct inbox {
    GQueue requests;
    GQueue hosts; /* whose reports have changed them */
    bool wake;
    bool reload;
    bool stop;
};

struct admin {
    struct server *server;
    struct scribe scribe;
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

static bool load(struct admin *admin, struct saved *saved, GError **error)
{
    struct server *server = admin->server;
    struct store *store = admin->scribe.store;
    const char *scheduling = server->options->scheduling;
    g_autofree char *torque_store = g_build_filename(server->private_folder, "serverdb", NULL);

    if (!saved_load(saved, store, server->private_folder, server->name, error) ||
        (scheduling && !set_scheduling(store, &saved->config, scheduling, error)))
        return false;
    server_set_config(server, saved->config);
    if (saved->is_new && g_file_test(torque_store, G_FILE_TEST_EXISTS))
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, server->name,
                  "%s is not read: give qmgr the output of Torque's qmgr -c 'print server'", torque_store);
    if (!scribe_start(&admin->scribe, saved, moment_now(), error))
        return false;
    cluster_raise_slots(server->cluster, (unsigned)MIN(config_number(saved->config, "np_default"), NODE_MAX_SLOTS));
    return true;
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
        store_close(admin->scribe.store);
        g_clear_pointer(&admin, g_free);
    }
    saved_clear(&saved);
    return admin;
}

static bool is_empty(const struct inbox *inbox)
{
    return !inbox->requests.length && !inbox->hosts.length && !inbox->wake && !inbox->reload && !inbox->stop;
}

/* Waits for mail, or until `due_ms` if that is not 0. */
static struct inbox collect_mail(struct admin *admin, int64_t due_ms)
{
    struct timespec due = {due_ms / MS_PER_SECOND, due_ms % MS_PER_SECOND * 1000000};

    pthread_mutex_lock(&admin->lock);
    if (is_empty(&admin->inbox) && due_ms)
        pthread_cond_clockwait(&admin->has_mail, &admin->lock, CLOCK_MONOTONIC, &due);
    else if (is_empty(&admin->inbox))
        pthread_cond_wait(&admin->has_mail, &admin->lock);
    struct inbox mail = admin->inbox;
    admin->inbox = (struct inbox){.stop = mail.stop};
    pthread_mutex_unlock(&admin->lock);
    return mail;
}

static void *run(void *data)
{
    struct admin *admin = data;
    struct group *group = group_new(admin->server, &admin->scribe);
    struct inbox mail = {0};

    while (!mail.stop) {
        mail = collect_mail(admin, scribe_due_ms(&admin->scribe));
        if (mail.reload)
            scribe_reload(&admin->scribe, moment_now());
        while (mail.requests.length)
            group_add_request(group, g_queue_pop_head(&mail.requests));
        while (mail.hosts.length) {
            g_autofree char *host = g_queue_pop_head(&mail.hosts);
            group_add_reports(group, host);
        }
        group_commit(group);
        scribe_write_due(&admin->scribe, moment_now());
    }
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
    store_close(admin->scribe.store);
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

void admin_submit(struct admin *admin, struct admin_request *request)
{
    g_autoptr(GError) error = NULL;

    if (post(admin, &admin->inbox.requests, request))
        return;
    refuse(&error, PBSE_SVRDOWN);
    batch_reply_write_error(request->reply, error);
    request->done(request->data);
}

void admin_follow_reports(struct admin *admin, const char *host)
{
    char *copy = g_strdup(host);

    if (!post(admin, &admin->inbox.hosts, copy))
        g_free(copy);
}
