/* The end of a run: the obit, and then completion or the way back to the queue. */
#include "engine/engine_private.h"
#include "log.h"

/* A mom's own exit statuses. */
enum {
    EXIT_FAILED_BEFORE_FILES = -1,
    EXIT_RETRY = -3,
    EXIT_MOM_RESTARTED = -4,
    EXIT_MOM_RESTARTED_MOVABLE = -6,
    EXIT_CGROUP_FAILED = -13,
    EXIT_PROLOGUE_FAILED = -14,
    EXIT_ABORTED = 271, /* as if by SIGTERM */
};

static bool is_retry(int64_t exit_status)
{
    return exit_status == EXIT_RETRY || exit_status == EXIT_CGROUP_FAILED || exit_status == EXIT_PROLOGUE_FAILED;
}

bool end_status_means_never_ran(int64_t exit_status)
{
    return exit_status == EXIT_FAILED_BEFORE_FILES || is_retry(exit_status);
}

static bool is_stopped_for(const struct job *job, const char *purpose)
{
    return g_strcmp0(job_get(job, JOB_STOP), purpose) == 0;
}

void end_unplace(struct job *draft)
{
    static const enum job_attribute of_a_run[] = {JOB_RESOURCES_USED, JOB_EXEC_HOST,  JOB_EXEC_PORT,  JOB_EXEC_GPUS,
                                                  JOB_EXEC_MICS,      JOB_GPU_FLAGS,  JOB_SESSION_ID, JOB_HASHNAME,
                                                  JOB_EXIT_STATUS,    JOB_START_TIME, JOB_STOP,       JOB_KILL_AT,
                                                  JOB_MOM_ADDRESS,    JOB_MOM_IS_OLD};

    for (size_t i = 0; i < G_N_ELEMENTS(of_a_run); i++)
        job_unset(draft, of_a_run[i]);
}

static void set_final_status(struct engine *engine, struct job *draft, const char *reason)
{
    const char *for_deleted = config_text(engine->config, "exit_code_canceled_job");

    if (for_deleted && !reason && (is_stopped_for(draft, STOP_DELETE) || !job_get(draft, JOB_EXIT_STATUS)))
        job_set(draft, JOB_EXIT_STATUS, for_deleted);
    else if (!job_get(draft, JOB_EXIT_STATUS) && (reason || job_get(draft, JOB_START_TIME)))
        job_set_number(draft, JOB_EXIT_STATUS, EXIT_ABORTED);
}

void end_job(struct engine *engine, struct entry *entry, struct job *draft, const char *reason)
{
    time_t now = engine->now.wall, started = job_number(draft, JOB_START_TIME);
    g_autofree char *runtime = g_strdup_printf("%jd.000000", (intmax_t)MAX(now - started, 0));

    draft->phase = reason ? PHASE_ABORTED : PHASE_COMPLETE;
    usage_keep(engine, entry, draft);
    set_final_status(engine, draft, reason);
    job_set_number(draft, JOB_COMP_TIME, now);
    job_set(draft, JOB_TOTAL_RUNTIME, started ? runtime : NULL);
    if (reason)
        job_set(draft, JOB_COMMENT, reason);
    registry_change(engine, entry, draft);

    const struct job *job = entry->job;
    const char *status = job_get(job, JOB_EXIT_STATUS);
    if (reason) {
        outbox_account(engine, ACCOUNT_ABORTED, job, reason);
        outbox_log(engine, job->id, "Job aborted: %s", reason);
        outbox_mail(engine, entry, MAIL_ABORTED, reason);
    }
    if (started) {
        outbox_account(engine, ACCOUNT_ENDED, job, NULL);
        outbox_log(engine, job->id, "Exit_status=%s", status);
    }
    if (started && !reason)
        outbox_mail(engine, entry, job_number(job, JOB_EXIT_STATUS) < 0 ? MAIL_ABORTED : MAIL_ENDED, NULL);
    array_count(engine, entry, job_has_succeeded(job) ? JOB_ARRAY_SUCCEEDED : JOB_ARRAY_FAILED);
    dependents_wake(engine, entry);
}

void end_requeue(struct engine *engine, struct entry *entry, struct job *draft, const char *reason)
{
    g_autofree char *comment = reason ? g_strdup_printf("requeued: %s", reason) : NULL;

    usage_keep(engine, entry, draft);
    outbox_account(engine, ACCOUNT_RERUN, draft, reason);
    outbox_log(engine, draft->id, "Job Rerun%s%s", reason ? ": " : "", reason ? reason : "");
    end_unplace(draft);
    if (comment)
        job_set(draft, JOB_COMMENT, comment);
    review_settle_phase(draft, engine->now.wall);
    registry_change(engine, entry, draft);
}

static bool may_run_again(const struct engine *engine, const struct job *job)
{
    return job_flag(job, JOB_RERUNABLE) && !job_get(job, JOB_INTERACTIVE) &&
           !config_flag(engine->config, "disable_automatic_requeue");
}

/* Why the exit status sends the job back to its queue, or NULL. */
static char *reason_to_requeue(const struct engine *engine, const struct job *job)
{
    int64_t status = job_number(job, JOB_EXIT_STATUS);
    g_autofree char *node = placement_first_node(job_get(job, JOB_EXEC_HOST));
    const char *site_status = config_text(engine->config, "automatic_requeue_exit_code");

    if (is_retry(status) && !config_flag(engine->config, "disable_automatic_requeue"))
        return g_strdup_printf("%s could not start it (%" G_GINT64_FORMAT ")", node, status);
    if (status <= EXIT_MOM_RESTARTED && status >= EXIT_MOM_RESTARTED_MOVABLE && may_run_again(engine, job))
        return g_strdup_printf("the mom of %s restarted", node);
    if (site_status && g_strcmp0(site_status, job_get(job, JOB_EXIT_STATUS)) == 0 && may_run_again(engine, job))
        return g_strdup("it exited with automatic_requeue_exit_code");
    return NULL;
}

/* The mom has nothing more to do for the run, whose exit status is in the draft. */
static void conclude(struct engine *engine, struct entry *entry, struct job *draft)
{
    g_autofree char *reason = job_get(draft, JOB_STOP) ? NULL : reason_to_requeue(engine, draft);

    if (reason)
        start_hold_off(engine, draft);
    if (reason || is_stopped_for(draft, STOP_RERUN))
        end_requeue(engine, entry, draft, reason);
    else
        end_job(engine, entry, draft, NULL);
}

void end_give_up(struct engine *engine, struct entry *entry, const char *reason)
{
    struct job *draft = job_edit(entry->job);

    if (entry->job->phase == PHASE_EXITING) {
        job_set(draft, JOB_SCHED_HINT, reason);
        conclude(engine, entry, draft);
    } else if (is_stopped_for(draft, STOP_RERUN) || (!job_get(draft, JOB_STOP) && may_run_again(engine, draft))) {
        end_requeue(engine, entry, draft, reason);
    } else {
        end_job(engine, entry, draft, reason);
    }
}

static void take_clean_up(struct engine *engine, struct entry *entry, struct errand *errand)
{
    const struct mom_answer *answer = &errand->call.answer;

    if (errand->call.failure)
        return;

    struct job *draft = job_edit(entry->job);
    if (answer->code != 0 && answer->code != PBSE_UNKJOBID) {
        g_autofree char *hint = g_strdelimit(g_strndup(answer->text, REASON_MAX_DETAIL), "\r\n", ' ');
        job_set(draft, JOB_SCHED_HINT, hint);
        outbox_log(engine, draft->id, "Post job file processing error: %s", hint);
        outbox_mail(engine, entry, MAIL_ABORTED, hint);
    }
    conclude(engine, entry, draft);
}

void end_clean_up(struct engine *engine, struct entry *entry)
{
    entry->supervision->errand = errand_for_job(engine, entry, take_clean_up, NULL);
    dispatch_write_clean_up(entry->supervision->errand, entry->job);
}

static void accept_obit(struct engine *engine, struct entry *entry, const struct batch_request *obit)
{
    if (entry->job->phase == PHASE_STARTING)
        start_confirm(engine, entry, NULL);
    usage_take_list(engine, entry, obit->attributes);

    struct job *draft = job_edit(entry->job);
    job_set_number(draft, JOB_EXIT_STATUS, obit->exit_status);
    if (!job_flag(draft, JOB_MOM_IS_OLD)) {
        conclude(engine, entry, draft);
        return;
    }
    draft->phase = PHASE_EXITING;
    usage_keep(engine, entry, draft);
    registry_change(engine, entry, draft);
    entry->supervision->next_call_at = 0;
}

static enum mom_standing judge_sender(struct engine *engine, const struct entry *entry,
                                      const struct admin_request *obit)
{
    const char *exec_host = entry ? job_get(entry->job, JOB_EXEC_HOST) : NULL;
    const char *address_text = entry ? job_get(entry->job, JOB_MOM_ADDRESS) : NULL;
    g_autofree char *node = exec_host ? placement_first_node(exec_host) : NULL;
    struct address address;
    bool has_address = address_text && address_parse(address_text, &address);

    return cluster_judge_mom(engine->world.cluster, &obit->mom, node, has_address ? &address : NULL);
}

/* Its mom sends it again later. */
static void put_off(struct engine *engine, struct admin_request *obit)
{
    obit->hangs_up = true;
    outbox_answer(engine, obit, NULL);
}

void end_take_obit(struct engine *engine, struct admin_request *request)
{
    struct entry *entry = registry_find_for_mom(engine, span_of(request->batch->name));
    enum mom_standing standing = judge_sender(engine, entry, request);
    g_autoptr(GError) error = NULL;

    if (standing == MOM_UNKNOWN) {
        log_throttled(LOG_CLASS_SECURITY, LOG_OBJECT_REQUEST, address_format(request->mom.address).text, "obit",
                      "an obit for %s was not taken: it is from no known mom", request->batch->name);
        put_off(engine, request);
        return;
    }

    bool is_ours = standing == MOM_OF_NODE && !start_is_staging_in(entry),
         is_placed = is_ours && phase_is_placed(entry->job->phase);
    struct errand *start = is_placed && entry->job->phase == PHASE_STARTING ? entry->supervision->errand : NULL;
    /* Only the answer to the start tells whether this is the obit of that run. */
    if (start && start->sends_job) {
        if (start->early_obit)
            put_off(engine, start->early_obit);
        start->early_obit = request;
        return;
    }
    /* A mom forgets a job for "unknown", and keeps its output. An old one would wait for ever after "success". */
    if (!is_ours || (!is_placed && job_flag(entry->job, JOB_MOM_IS_OLD)))
        refuse(&error, PBSE_UNKJOBID);
    else if (is_placed && entry->job->phase != PHASE_EXITING)
        accept_obit(engine, entry, request->batch);
    outbox_answer(engine, request, error);
}
