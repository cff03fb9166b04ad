#include "sched/pass.h"

struct scheduler *scheduler_new(struct machines *machines)
{
    struct scheduler *scheduler = g_new0(struct scheduler, 1);

    scheduler->machines = machines;
    scheduler->quotas = quotas_new();
    scheduler->timeline = timeline_new(machines, scheduler->quotas);
    scheduler->waits = waits_new();
    backlog_init(&scheduler->backlog, scheduler->quotas);
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    backlog_clear(&scheduler->backlog);
    timeline_free(scheduler->timeline);
    quotas_free(scheduler->quotas);
    waits_unref(scheduler->waits);
    g_free(scheduler->reservation.id);
    g_free(scheduler);
}

void scheduler_cancel_reservation(struct scheduler *scheduler)
{
    machines_clear_reservation(scheduler->machines);
    g_free(scheduler->reservation.id);
    scheduler->reservation = (struct reservation){0};
}

void scheduler_drop_class(struct scheduler *scheduler, struct job_class *class)
{
    waits_set_verdict(&scheduler->waits, class->hash, (struct verdict){WAIT_UNSEEN});
    backlog_drop(&scheduler->backlog, class);
}

void scheduler_add_job(struct scheduler *scheduler, const struct job *job)
{
    if (phase_is_placed(job->phase))
        timeline_add(scheduler->timeline, job);
    if (!job_is_ready(job))
        return;

    struct job_class *class = backlog_add(&scheduler->backlog, job);
    struct standing standing = {account_queue(class->account)->priority, turn_of(job)};
    if (scheduler->reservation.id && standing_compare(&standing, &scheduler->reservation.standing) < 0)
        scheduler->is_settled = false;
    scheduler->got_jobs = true;
}

void scheduler_remove_job(struct scheduler *scheduler, const struct job *job)
{
    if (phase_is_placed(job->phase))
        timeline_remove(scheduler->timeline, job);
    if (!job_is_ready(job))
        return;

    struct job_class *class = backlog_remove(&scheduler->backlog, job);
    if (scheduler->reservation.id && job_key_equal(job->key, scheduler->reservation.standing.turn.key)) {
        scheduler_cancel_reservation(scheduler);
        scheduler->is_settled = false;
    }
    if (!class->lineup && !scheduler->is_passing)
        scheduler_drop_class(scheduler, class);
}

void scheduler_replace_job(struct scheduler *scheduler, const struct job *old, const struct job *job)
{
    if (job_keeps_its_place(old, job)) {
        timeline_pass_on(scheduler->timeline, old, job);
        return;
    }
    if (old)
        scheduler_remove_job(scheduler, old);
    if (job)
        scheduler_add_job(scheduler, job);
}

static void notice_changes(struct scheduler *scheduler, const struct config *config, time_t now)
{
    const struct machines *machines = scheduler->machines;

    machines_set_time(scheduler->machines, now);
    if (quotas_set_config(scheduler->quotas, config)) {
        backlog_sort_all(&scheduler->backlog);
        scheduler->verdicts_are_old = true;
    }
    scheduler->verdicts_are_old |= scheduler->facts_version != machines->facts_version;
    if (scheduler->verdicts_are_old || scheduler->use_version != machines->use_version ||
        (scheduler->reservation.is_due && now >= scheduler->reservation.kept_until))
        scheduler->is_settled = false;
}

bool scheduler_run(struct scheduler *scheduler, const struct config *config, time_t now, job_starter *start, void *data)
{
    const struct reservation *reservation = &scheduler->reservation;

    notice_changes(scheduler, config, now);
    if (scheduler->is_settled && g_queue_is_empty(&scheduler->backlog.changed))
        return false;

    scheduler->is_settled = pass_run(scheduler, now, start, data);
    scheduler->verdicts_are_old &= !scheduler->is_settled;
    scheduler->facts_version = scheduler->machines->facts_version;
    scheduler->use_version = scheduler->machines->use_version;
    waits_set_outlook(&scheduler->waits, &(struct outlook){reservation->id, reservation->forecast.start,
                                                           reservation->shortage, scheduler->is_full});
    return !scheduler->is_settled;
}

struct waits *scheduler_waits(struct scheduler *scheduler)
{
    return waits_ref(scheduler->waits);
}
