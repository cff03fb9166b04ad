#include "mom_job.h"
#include "error.h"
#include "helper.h"
#include "link.h"
#include "log.h"
#include "obits.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct mom_job {
    struct mom *mom;
    struct link *link;
    struct order *order;
    char *folder;
    struct event *shepherd; /* on the connection to it, or NULL */
    struct ticket *commit;  /* until that is answered */
    struct news news;
    gint64 news_time;
    bool salvaged, deleted;
};

static char *path_in_folder(const struct mom_job *job, const char *name)
{
    return g_build_filename(job->folder, name, NULL);
}

static char *script_path(const struct mom_job *job)
{
    return order_path(job->order, job->mom->jobs_folder, CONTROL_SCRIPT_SUFFIX);
}

static struct mom_job *job_new(struct mom *mom, struct link *link, struct order *order)
{
    struct mom_job *job = g_new(struct mom_job, 1);

    *job = (struct mom_job){.mom = mom, .link = link, .order = order};
    job->folder = order_path(order, mom->jobs_folder, CONTROL_FOLDER_SUFFIX);
    g_hash_table_insert(mom->jobs, order->id, job);
    return job;
}

static void leave_shepherd(struct mom_job *job)
{
    if (!job->shepherd)
        return;

    int fd = event_get_fd(job->shepherd);
    g_clear_pointer(&job->shepherd, event_free);
    close(fd);
}

static void remove_and_free(char *path)
{
    remove(path);
    g_free(path);
}

/* The order goes first: without it, what is left is not taken for a job. */
static void forget(void *data)
{
    struct mom_job *job = data;

    obits_cancel(job->mom->obits, job->order->id);
    g_hash_table_remove(job->mom->jobs, job->order->id);
    leave_shepherd(job);
    remove_and_free(path_in_folder(job, "order"));
    remove_and_free(path_in_folder(job, "control"));
    remove_and_free(path_in_folder(job, "result"));
    remove_and_free(script_path(job));
    remove_and_free(job->folder);
    order_free(job->order);
    g_free(job);
}

static void answer_commit(struct mom_job *job)
{
    g_autofree char *session = g_strdup_printf("%" G_GUINT64_FORMAT, job->news.usage.session);
    struct ticket *commit = g_steal_pointer(&job->commit);

    if (job->news.refusal) {
        g_autoptr(GError) error = g_error_new_literal(PBS_ERROR, job->news.refusal, job->news.trouble);
        ticket_refuse(commit, error);
    } else {
        log_event(LOG_CLASS_JOB, LOG_OBJECT_JOB, job->order->id, "started for %s as session %s",
                  order_attribute(job->order, "euser"), session);
        ticket_answer(commit, BATCH_TEXT, session);
    }
}

static void send_obit(struct mom_job *job)
{
    const struct news *news = &job->news;
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    mom_usage_add_attributes(&news->usage, attributes);
    if (*news->terminal) {
        attribute_list_add(attributes, "Error_Path", NULL, news->terminal, ATTRIBUTE_SET);
        attribute_list_add(attributes, "Output_Path", NULL, news->terminal, ATTRIBUTE_SET);
    }
    if (*news->trouble)
        attribute_list_add(attributes, "sched_hint", NULL, news->trouble, ATTRIBUTE_SET);
    obits_send(job->mom->obits, job->link, job->order->id, news->exit_status, attributes, forget, job);
}

/* The job may be gone when this returns. */
static void take_news(struct mom_job *job, const struct news *news)
{
    struct mom_usage usage = job->salvaged ? mom_job_usage(job) : news->usage;

    job->news = *news;
    job->news.usage = usage;
    job->news_time = g_get_monotonic_time();
    if (job->commit)
        answer_commit(job);
    if (!news->ended)
        return;
    leave_shepherd(job);
    log_event(*news->trouble ? LOG_CLASS_ERROR : LOG_CLASS_JOB, LOG_OBJECT_JOB, job->order->id,
              "ended with status %d%s%s", news->exit_status, *news->trouble ? ": " : "", news->trouble);
    if (job->deleted)
        forget(job);
    else
        send_obit(job);
}

static void on_news(evutil_socket_t fd, short events, void *data);

static bool reach_shepherd(struct mom_job *job)
{
    int fd = control_connect(job->folder);

    if (fd < 0)
        return false;
    job->shepherd = event_new(job->mom->base, fd, EV_READ | EV_PERSIST, on_news, job);
    event_add(job->shepherd, NULL);
    return true;
}

/* The mom makes the socket and connects first, so it has nothing to wait for. */
static bool start_shepherd(struct mom_job *job, const char *role, GError **error)
{
    int listener = control_listen(job->folder);
    bool started = ((listener >= 0 && reach_shepherd(job)) || fail_errno(error, "no socket in %s", job->folder)) &&
                   helper_start(role, job->order, listener, error);

    close(listener);
    return started;
}

static bool salvage(struct mom_job *job, GError **error)
{
    g_autofree char *session = g_strdup_printf("%" G_GUINT64_FORMAT, job->news.usage.session);

    if (job->salvaged)
        return fail(error, "its pbs_shepherd died, and so did the next");
    job->salvaged = true;
    if (job->news.exit_status == JOB_NOT_STARTED) /* once its leader has exited, the number may be another's */
        attribute_list_add(job->order->settings, "session", NULL, session, ATTRIBUTE_SET);
    return start_shepherd(job, HELPER_SALVAGE, error);
}

static void do_without_shepherd(struct mom_job *job)
{
    g_autoptr(GError) error = NULL;
    struct news news = {.usage = mom_job_usage(job), .ended = true, .exit_status = JOB_LOST};

    leave_shepherd(job);
    if (!control_load_result(job->folder, &news) && salvage(job, &error))
        return;
    if (error)
        g_snprintf(news.trouble, sizeof(news.trouble), "the job was lost: %s", error->message);
    take_news(job, &news);
}

static void on_news(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data)
{
    struct news news;

    if (control_receive_news(fd, &news))
        take_news(data, &news);
    else
        do_without_shepherd(data);
}

/* Nothing is synced: a job does not survive its node, and its server asks after one that the mom does not list. */
static bool write_file(char *path, const GString *bytes, int mode, GError **error)
{
    g_autofree char *owned = path;

    unlink(owned);
    return g_file_set_contents_full(owned, bytes->str, (gssize)bytes->len, G_FILE_SET_CONTENTS_NONE, mode, error);
}

static bool save(const struct mom_job *job, const GString *script, GError **error)
{
    g_autoptr(GString) order = g_string_new(NULL);

    order_write(order, job->order);
    remove_and_free(path_in_folder(job, "result"));
    return (mkdir(job->folder, 0700) == 0 || errno == EEXIST || fail_errno(error, "cannot make %s", job->folder)) &&
           write_file(script_path(job), script, 0700, error) &&
           write_file(path_in_folder(job, "order"), order, 0600, error);
}

bool mom_job_start(const struct caller *caller, struct order *order, const GString *script, struct ticket *commit,
                   GError **error)
{
    helper_add_settings(caller->mom, order);
    attribute_list_add(order->settings, "server", NULL, link_name(caller->link), ATTRIBUTE_SET);

    struct mom_job *job = job_new(caller->mom, caller->link, order);
    if (!save(job, script, error) || !start_shepherd(job, HELPER_RUN, error)) {
        forget(job);
        return false;
    }
    job->commit = commit;
    return true;
}

struct mom_job *mom_job_find(const struct caller *caller, const char *id)
{
    struct mom_job *job = g_hash_table_lookup(caller->mom->jobs, id);

    if (job && job->link != caller->link) {
        job->link = caller->link;
        if (job->news.ended)
            send_obit(job);
    }
    return job;
}

struct mom_usage mom_job_usage(const struct mom_job *job)
{
    struct mom_usage usage = job->news.usage;

    if (job->news.clock_runs)
        usage.walltime += (uint64_t)(g_get_monotonic_time() - job->news_time) / G_USEC_PER_SEC;
    return usage;
}

bool mom_job_command(struct mom_job *job, const struct command *command, GError **error)
{
    return !job->shepherd || control_send_command(event_get_fd(job->shepherd), command) || errno != EAGAIN ||
           refuse_because(error, PBSE_RESCUNAV, "the job's pbs_shepherd is not taking requests");
}

bool mom_job_delete(struct mom_job *job, GError **error)
{
    if (job->news.ended) {
        forget(job);
        return true;
    }
    job->deleted = mom_job_command(job, &(struct command){.kind = COMMAND_DISCARD}, error);
    return job->deleted;
}

char *mom_jobs_list(const struct mom *mom, const struct link *link)
{
    GString *list = g_string_new(NULL);
    GHashTableIter each;

    g_hash_table_iter_init(&each, mom->jobs);
    for (struct mom_job *job; g_hash_table_iter_next(&each, NULL, (void **)&job);) {
        struct mom_usage usage = mom_job_usage(job);
        if (job->link == link)
            mom_usage_list_job(list, job->order->id, &usage);
    }
    mom_usage_end_list(list);
    return g_string_free(list, FALSE);
}

/* The first link serves for a server that is no longer in the configuration. */
static struct link *link_named(const struct mom *mom, const char *name)
{
    for (guint i = 0; i < mom->links->len; i++)
        if (g_str_equal(link_name(mom->links->pdata[i]), name))
            return mom->links->pdata[i];
    return mom->links->pdata[0];
}

static void recover(struct mom *mom, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "order", NULL), *bytes = NULL;
    gsize length;
    struct order *order =
        g_file_get_contents(path, &bytes, &length, NULL) ? order_read((struct span){bytes, length}) : NULL;

    if (!order) {
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "pbs_mom", "%s cannot be read, so that job is left out", path);
        return;
    }

    struct mom_job *job = job_new(mom, link_named(mom, order_setting(order, "server")), order);
    log_event(LOG_CLASS_JOB, LOG_OBJECT_JOB, order->id, "taken up after a restart");
    if (!reach_shepherd(job))
        do_without_shepherd(job);
}

bool mom_jobs_recover(struct mom *mom, GError **error)
{
    g_autofree char *path = g_build_filename(mom->home, mom->jobs_folder, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);

    mom->jobs = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (g_str_has_suffix(name, CONTROL_FOLDER_SUFFIX))
            recover(mom, entry);
    }
    return folder != NULL;
}
