/* qdel. */
#include "engine/engine_private.h"

/* An extension that is no option is a message for the job's owner. */
static const char *message_of(const struct admin_request *request)
{
    static const char *const options[] = {"deldelay=", "delpurge=", "delasync", "array_range=", "purgecomplete="};

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (target_option(request, options[i]))
            return NULL;
    return request->batch->extension && *request->batch->extension ? request->batch->extension : NULL;
}

static void note_deletion(struct engine *engine, const struct entry *entry, const struct admin_request *request)
{
    const char *message = message_of(request);
    g_autofree char *text =
        g_strconcat("Job deleted at request of ", request->author, message ? ": " : NULL, message, NULL);

    outbox_account(engine, ACCOUNT_DELETED, entry->job, request->author);
    outbox_log(engine, entry->job->id, "%s", text);
    if (!span_equal(job_owner_name(entry->job), span_of(request->user)))
        outbox_mail(engine, entry, MAIL_DELETED, text);
}

static long kill_delay(const struct engine *engine, const struct job *job, const struct admin_request *request)
{
    const char *asked = target_option(request, "deldelay=");

    if (asked)
        return (long)MIN(g_ascii_strtoull(asked, NULL, 10), G_MAXINT32);
    return job_get(job, JOB_USER_KILL_DELAY) ? CLAMP(job_number(job, JOB_USER_KILL_DELAY), 0, G_MAXINT32)
                                             : target_setting(engine, job, "kill_delay");
}

/* The intent is committed first, so the job is stopped even if its mom cannot be reached now. */
static void delete_job(struct engine *engine, struct entry *entry, const struct admin_request *request)
{
    bool is_repeat = g_strcmp0(job_get(entry->job, JOB_STOP), STOP_DELETE) == 0;
    time_t kill_at = engine->now.wall + kill_delay(engine, entry->job, request);

    /* A second request can only shorten the grace. */
    if (is_repeat && kill_at >= job_number(entry->job, JOB_KILL_AT))
        return;

    struct job *draft = job_edit(entry->job);
    if (!is_repeat)
        note_deletion(engine, entry, request);
    if (start_is_staging_in(entry))
        end_unplace(draft);
    if (!job_get(draft, JOB_EXEC_HOST) || phase_is_pending(draft->phase)) {
        end_job(engine, entry, draft, NULL);
        return;
    }
    job_set(draft, JOB_STOP, STOP_DELETE);
    job_set_number(draft, JOB_KILL_AT, kill_at);
    registry_change(engine, entry, draft);
    entry->supervision->next_signal_at = 0;
    entry->supervision->was_terminated = false;
}

static void purge_job(struct engine *engine, struct entry *entry, const struct admin_request *request)
{
    if (!phase_is_over(entry->job->phase)) {
        note_deletion(engine, entry, request);
        /* Its slots go to other jobs at once. */
        if (phase_is_placed(entry->job->phase))
            errand_add_signal(errand_for_job(engine, entry, NULL, NULL), entry->job->id, "SIGKILL", "sync_kill");
        end_job(engine, entry, job_edit(entry->job), NULL);
    }
    registry_purge_soon(engine, entry);
}

static bool serve_purge(struct engine *engine, struct admin_request *request, GError **error)
{
    const char *id = request->batch->name;
    bool is_operator = request->privilege >= PRIVILEGE_OPERATOR;

    if (!is_operator && !config_flag(engine->config, "owner_purge"))
        return refuse_because(error, PBSE_PERM, "only an operator may purge a job, unless owner_purge is set");
    if (is_operator && strays_kill_foreign(engine, id))
        return true;

    struct entry *entry = target_find(engine, request, id, error);
    if (entry && entry->key.index != JOB_WHOLE_ARRAY)
        purge_job(engine, entry, request);
    for (guint i = 0; entry && entry->key.index == JOB_WHOLE_ARRAY && i < entry->array->members->len; i++) {
        struct entry *member = entry->array->members->pdata[i];
        if (member && member->job)
            purge_job(engine, member, request);
    }
    return entry != NULL;
}

/* `qdel all`, and `qdel -c` for the jobs that have ended before `ended_by` if that is not 0. */
static void serve_all(struct engine *engine, const struct admin_request *request, time_t ended_by)
{
    g_autoptr(GList) entries = g_hash_table_get_keys(engine->entries);

    for (const GList *link = entries; link; link = link->next) {
        struct entry *entry = link->data;
        if (!entry->job || entry->key.index == JOB_WHOLE_ARRAY || !target_is_allowed(request, entry->job))
            continue;
        if (!phase_is_over(entry->job->phase) && !ended_by)
            delete_job(engine, entry, request);
        else if (phase_is_over(entry->job->phase) && job_number(entry->job, JOB_COMP_TIME) <= ended_by)
            registry_purge_soon(engine, entry);
    }
}

static bool serve_named(struct engine *engine, struct admin_request *request, GError **error)
{
    struct entry *entry = target_find(engine, request, request->batch->name, error);

    if (!entry)
        return false;
    if (phase_is_over(entry->job->phase))
        return target_refuse_phase(entry, error);

    g_autoptr(GPtrArray) entries = target_expand(engine, entry, request, error);
    for (guint i = 0; entries && i < entries->len; i++)
        delete_job(engine, entries->pdata[i], request);
    if (!entries)
        return false;

    enum job_phase phase = entry->job->phase;
    if ((phase == PHASE_RUNNING || phase == PHASE_SUSPENDED) && !target_option(request, "delasync"))
        supervise_stop(engine, entry, request);
    else
        outbox_answer(engine, request, NULL);
    return true;
}

bool delete_serve(struct engine *engine, struct admin_request *request, GError **error)
{
    const char *ended_by = target_option(request, "purgecomplete=");

    if (ended_by && request->privilege < PRIVILEGE_OPERATOR)
        return refuse_because(error, PBSE_PERM, "only an operator may purge completed jobs");
    if (message_of(request) && request->privilege < PRIVILEGE_OPERATOR)
        return refuse_because(error, PBSE_PERM, "must have operator or manager privilege to use -m parameter");
    if (ended_by)
        serve_all(engine, request, MAX(g_ascii_strtoll(ended_by, NULL, 10), 1));
    else if (g_ascii_strcasecmp(request->batch->name, "all") == 0)
        serve_all(engine, request, 0);
    else if (!target_option(request, "delpurge="))
        return serve_named(engine, request, error);
    else if (!serve_purge(engine, request, error))
        return false;
    outbox_answer(engine, request, NULL);
    return true;
}
