/* Watching over a job that is on nodes: that they are there, that its mom has it, and that it stops when told to. */
#include "engine/engine_private.h"

enum { CALL_AGAIN_SECONDS = 10, SIGNAL_AGAIN_SECONDS = 30, MAX_LOOK_SECONDS = 30 };

/* Why the job must be given up for the sake of one of its nodes, or NULL. */
static char *find_lost_node(const struct engine *engine, const struct entry *entry)
{
    struct span rest = span_of(job_get(entry->job, JOB_EXEC_HOST)), name;
    long limit = engine->policy.lost_seconds;

    while (placement_next_node(&rest, &name)) {
        g_autofree char *node = span_copy(name);
        int64_t since_ms = machines_absent_since(engine->machines, node);

        /* One that the nodes file lacked at the start may only have been forgotten. */
        if (since_ms == MACHINE_UNDEFINED &&
            (entry->supervision->had_all_nodes || engine->now.wall - entry->supervision->heard_at > limit))
            return g_strdup_printf("its node %s is no longer defined", node);
        if (since_ms == MACHINE_UNDEFINED)
            return NULL;
        if (since_ms && engine->now.steady_ms - since_ms > (int64_t)limit * MS_PER_SECOND)
            return g_strdup_printf("its node %s was silent for more than job_lost_timeout, %ld s", node, limit);
        /* These need only their first. */
        if (job_flag(entry->job, JOB_FAULT_TOLERANT) || entry->job->phase == PHASE_EXITING)
            break;
    }
    entry->supervision->had_all_nodes = true;
    return NULL;
}

static void take_missing(struct engine *engine, struct entry *entry, const struct errand *errand)
{
    g_autofree char *reason = g_strdup_printf("the mom of %s does not have it", errand->node);

    if (entry->job->phase == PHASE_STARTING)
        start_undo(engine, entry, job_edit(entry->job), reason);
    else if (entry->job->phase != PHASE_EXITING)
        end_give_up(engine, entry, reason);
}

static void take_status(struct engine *engine, struct entry *entry, struct errand *errand)
{
    const struct mom_errand *call = &errand->call;

    if (call->answer.code == PBSE_UNKJOBID)
        take_missing(engine, entry, errand);
    if (call->failure || call->answer.code != 0 || entry->job->phase == PHASE_EXITING)
        return;
    if (entry->job->phase == PHASE_STARTING)
        start_confirm(engine, entry, NULL);
    entry->supervision->heard_at = engine->now.wall;
    entry->supervision->is_missing = false;
    if (call->answer.attributes)
        usage_take_list(engine, entry, call->answer.attributes);
}

static void take_signal(struct engine *engine, struct entry *entry, struct errand *errand)
{
    const struct mom_errand *call = &errand->call;

    entry->supervision->missed_signal = call->failure != NULL;
    if (call->answer.code == PBSE_UNKJOBID) {
        take_missing(engine, entry, errand);
        /* It is gone, which is what was asked. */
        if (errand->request)
            outbox_answer(engine, g_steal_pointer(&errand->request), NULL);
    } else if (!call->failure && !entry->supervision->was_terminated) {
        entry->supervision->was_terminated = true;
        if (job_get(entry->job, JOB_KILL_AT))
            entry->supervision->next_signal_at = job_number(entry->job, JOB_KILL_AT);
    }
}

void supervise_stop(struct engine *engine, struct entry *entry, struct admin_request *request)
{
    const char *purpose = job_get(entry->job, JOB_STOP);
    bool is_gentle = strcmp(purpose, STOP_DELETE) == 0 &&
                     !(entry->supervision->was_terminated && engine->now.wall >= job_number(entry->job, JOB_KILL_AT));

    errand_add_signal(errand_for_job(engine, entry, take_signal, request), entry->job->id,
                      is_gentle ? "SIGTERM" : "SIGKILL", purpose);
    entry->supervision->next_signal_at = engine->now.wall + SIGNAL_AGAIN_SECONDS;
}

static bool needs_call(const struct engine *engine, const struct entry *entry)
{
    const struct supervision *supervision = entry->supervision;
    long poll_seconds = engine->policy.poll_seconds;

    return entry->job->phase == PHASE_STARTING || entry->job->phase == PHASE_EXITING || supervision->is_missing ||
           (poll_seconds && engine->now.wall - supervision->heard_at >= poll_seconds);
}

static void call_mom(struct engine *engine, struct entry *entry)
{
    entry->supervision->next_call_at = engine->now.wall + CALL_AGAIN_SECONDS;
    if (entry->job->phase == PHASE_EXITING) {
        end_clean_up(engine, entry);
        return;
    }
    entry->supervision->errand = errand_for_job(engine, entry, take_status, NULL);
    mom_errand_add(&entry->supervision->errand->call,
                   (struct batch_request){.type = BATCH_STATUS_JOB, .name = (char *)entry->job->id});
}

time_t supervise_job(struct engine *engine, struct entry *entry)
{
    struct supervision *supervision = entry->supervision;
    const struct job_policy *policy = &engine->policy;
    g_autofree char *lost = find_lost_node(engine, entry);
    time_t now = engine->now.wall, due = now + CLAMP(policy->lost_seconds / 8, 1, MAX_LOOK_SECONDS);
    enum job_phase phase = entry->job->phase;

    if (lost) {
        /* The lost node may be a sister, while the job goes on on its first. */
        errand_add_signal(errand_for_job(engine, entry, NULL, NULL), entry->job->id, "SIGKILL", "sync_kill");
        end_give_up(engine, entry, lost);
        return 0;
    }
    if (job_get(entry->job, JOB_STOP) && (phase == PHASE_RUNNING || phase == PHASE_SUSPENDED)) {
        if (now >= supervision->next_signal_at)
            supervise_stop(engine, entry, NULL);
        due = MIN(due, supervision->next_signal_at);
    }
    if (!needs_call(engine, entry))
        return policy->poll_seconds ? MIN(due, supervision->heard_at + policy->poll_seconds) : due;
    if (!supervision->errand && now >= supervision->next_call_at)
        call_mom(engine, entry);
    return supervision->errand ? due : MIN(due, supervision->next_call_at);
}
