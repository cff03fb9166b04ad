/* A job is reviewed after each change, at its alarm, and after a restart. The review looks only at how things stand. */
#include "config/settings.h"
#include "config/value.h"
#include "engine/engine_private.h"

enum { ROUTE_RETRY_SECONDS = 30 };

static enum job_phase pending_phase(const struct job *job, time_t now)
{
    if (job_get(job, JOB_DEPEND))
        return PHASE_DEPENDENT;
    if (job_has_hold(job, 'u') || job_has_hold(job, 'o') || job_has_hold(job, 's') || job_has_hold(job, 'l'))
        return PHASE_HELD;
    return job_number(job, JOB_EXECUTION_TIME) > now ? PHASE_WAITING : PHASE_QUEUED;
}

void review_settle_phase(struct job *draft, time_t now)
{
    draft->phase = pending_phase(draft, now);
    /* etime is since when it has been free to run. */
    if (draft->phase != PHASE_QUEUED || job_is_in_routing_queue(draft))
        job_set(draft, JOB_ETIME, NULL);
    else if (!job_get(draft, JOB_ETIME))
        job_set_number(draft, JOB_ETIME, now);
}

/* The earlier of two times, of which 0 is never. */
static time_t earlier(time_t one, time_t other)
{
    return one && other ? MIN(one, other) : MAX(one, other);
}

static time_t route(struct engine *engine, struct entry *entry)
{
    const struct settings *queue = config_queue(engine->config, job_get(entry->job, JOB_QUEUE));
    long retry_seconds = queue ? value_number(settings_get(queue, "route_retry_time", NULL)) : 0;
    struct census census = submit_census(engine, 1);
    struct job *draft = job_edit(entry->job);
    g_autoptr(GError) error = NULL;

    switch (admission_route(engine->config, &draft, &census, engine->now.wall, &error)) {
    case ROUTING_DONE:
        job_set_number(draft, JOB_QTIME, engine->now.wall);
        review_settle_phase(draft, engine->now.wall);
        registry_change(engine, entry, draft);
        outbox_account(engine, ACCOUNT_QUEUED, entry->job, NULL);
        outbox_log(engine, entry->job->id, "enqueuing into %s", job_get(entry->job, JOB_QUEUE));
        return 0;
    case ROUTING_NOWHERE:
        end_job(engine, entry, draft, error->message);
        return 0;
    case ROUTING_LATER:
        break;
    }
    job_unref(draft);
    return engine->now.wall + (retry_seconds > 0 ? retry_seconds : ROUTE_RETRY_SECONDS);
}

/* True if it has changed the job, which then gets another review. */
static bool follow_dependencies(struct engine *engine, struct entry *entry)
{
    struct job *draft = job_edit(entry->job);
    g_autofree char *impossible = depend_evaluate(engine, draft);

    if (impossible) {
        end_job(engine, entry, draft, impossible);
        return true;
    }
    if (g_strcmp0(job_get(draft, JOB_DEPEND), job_get(entry->job, JOB_DEPEND)) == 0) {
        job_unref(draft);
        return false;
    }
    review_settle_phase(draft, engine->now.wall);
    registry_change(engine, entry, draft);
    return true;
}

static time_t review_pending(struct engine *engine, struct entry *entry)
{
    const struct job *job = entry->job;
    time_t now = engine->now.wall, retry_at = job_number(job, JOB_RETRY_AT);

    if (job_get(job, JOB_DEPEND) && follow_dependencies(engine, entry))
        return 0;
    if (pending_phase(job, now) != job->phase || (retry_at && retry_at <= now)) {
        struct job *draft = job_edit(job);
        if (retry_at <= now)
            job_set(draft, JOB_RETRY_AT, NULL);
        review_settle_phase(draft, now);
        registry_change(engine, entry, draft);
        return 0;
    }

    time_t due = earlier(retry_at, job->phase == PHASE_WAITING ? job_number(job, JOB_EXECUTION_TIME) : 0);
    return job_is_in_routing_queue(job) ? earlier(due, route(engine, entry)) : due;
}

static time_t review_finished(struct engine *engine, struct entry *entry)
{
    time_t purge_at = job_number(entry->job, JOB_COMP_TIME) + target_setting(engine, entry->job, "keep_completed");

    /* An array stays for as long as any of its members. */
    if (entry->key.index == JOB_WHOLE_ARRAY ? entry->array->present > 0 : purge_at > engine->now.wall)
        return entry->key.index == JOB_WHOLE_ARRAY ? 0 : purge_at;
    registry_purge_soon(engine, entry);
    return 0;
}

void review_job(struct engine *engine, struct entry *entry)
{
    enum job_phase phase = entry->job->phase;
    time_t due = 0;

    if (phase_is_over(phase))
        due = review_finished(engine, entry);
    else if (entry->key.index == JOB_WHOLE_ARRAY)
        array_review(engine, entry);
    else if (phase_is_placed(phase))
        due = supervise_job(engine, entry);
    else
        due = review_pending(engine, entry);
    registry_review_at(engine, entry, due ? MAX(due, engine->now.wall + 1) : 0);
}
