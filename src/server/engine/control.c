/* qsig, qrerun and qmsg: requests about a running job that its mom carries out. */
#include "engine/engine_private.h"

static struct entry *find_running(struct engine *engine, const struct admin_request *request, GError **error)
{
    struct entry *entry = target_find(engine, request, request->batch->name, error);

    if (!entry || entry->job->phase == PHASE_RUNNING || entry->job->phase == PHASE_SUSPENDED)
        return entry;
    target_refuse_phase(entry, error);
    return NULL;
}

static void suspend(struct engine *engine, struct entry *entry)
{
    if (entry->job->phase != PHASE_RUNNING)
        return;

    struct job *draft = job_edit(entry->job);
    draft->phase = PHASE_SUSPENDED;
    registry_change(engine, entry, draft);
}

static void take_suspended(struct engine *engine, struct entry *entry, struct errand *errand)
{
    if (!errand->call.failure && errand->call.answer.code == 0)
        suspend(engine, entry);
}

/* If it may be running again, it keeps its slots. */
static void take_resumed(struct engine *engine, struct entry *entry, struct errand *errand)
{
    if (errand->call.failure ? !errand->call.may_have_arrived : errand->call.answer.code != 0)
        suspend(engine, entry);
}

/* A suspended job has left its slots to others, and needs as many back before it may go on. */
static bool take_slots_again(struct engine *engine, struct entry *entry, GError **error)
{
    struct placement placement = {0};

    if (!allocator_resume(engine->machines, entry->job, &placement, error))
        return false;

    struct job *draft = job_edit(entry->job);
    draft->phase = PHASE_RUNNING;
    job_set(draft, JOB_EXEC_HOST, placement.exec_host);
    registry_change(engine, entry, draft);
    placement_clear(&placement);
    return true;
}

bool control_serve_signal(struct engine *engine, struct admin_request *request, GError **error)
{
    const char *signal = request->batch->text;
    bool suspends = g_ascii_strcasecmp(signal, "suspend") == 0, resumes = g_ascii_strcasecmp(signal, "resume") == 0;
    bool waits = request->batch->type == BATCH_SIGNAL_JOB;
    struct entry *entry = find_running(engine, request, error);

    if (!entry)
        return false;
    if ((suspends || resumes) && request->privilege < PRIVILEGE_OPERATOR)
        return refuse_because(error, PBSE_PERM, "only an operator may suspend or resume a job");

    bool was_suspended = entry->job->phase == PHASE_SUSPENDED;
    /* SIGCONT would set it running on slots that it has given up. */
    if (was_suspended && request->privilege < PRIVILEGE_OPERATOR)
        return refuse_because(error, PBSE_PERM, "only an operator may signal a suspended job");
    if (resumes && was_suspended && !take_slots_again(engine, entry, error))
        return false;
    errand_handler *handler = suspends ? take_suspended : resumes && was_suspended ? take_resumed : NULL;
    errand_add_signal(errand_for_job(engine, entry, handler, waits ? request : NULL), entry->job->id,
                      suspends  ? "suspend"
                      : resumes ? "resume"
                                : signal,
                      entry->job->id);
    outbox_log(engine, entry->job->id, "Job sent signal %s at request of %s", signal, request->author);
    if (!waits)
        outbox_answer(engine, request, NULL);
    return true;
}

bool control_serve_rerun(struct engine *engine, struct admin_request *request, GError **error)
{
    struct entry *entry = find_running(engine, request, error);
    bool is_forced = target_option(request, "force") != NULL;

    if (!entry)
        return false;
    if (request->privilege < PRIVILEGE_OPERATOR)
        return refuse_because(error, PBSE_PERM, "only an operator may rerun a job");
    if (job_get(entry->job, JOB_INTERACTIVE) || (!job_flag(entry->job, JOB_RERUNABLE) && !is_forced))
        return refuse(error, PBSE_NORERUN);
    if (g_strcmp0(job_get(entry->job, JOB_STOP), STOP_DELETE) == 0)
        return refuse_because(error, PBSE_BADSTATE, "the job is being deleted");

    struct job *draft = job_edit(entry->job);
    outbox_log(engine, draft->id, "Job to be rerun at request of %s", request->author);
    /* A forced rerun is for a mom that will not answer. */
    if (is_forced) {
        errand_add_signal(errand_for_job(engine, entry, NULL, NULL), draft->id, "SIGKILL", STOP_RERUN);
        start_hold_off(engine, draft);
        end_requeue(engine, entry, draft, "by force");
        outbox_answer(engine, request, NULL);
        return true;
    }
    job_set(draft, JOB_STOP, STOP_RERUN);
    registry_change(engine, entry, draft);
    supervise_stop(engine, entry, request);
    return true;
}

bool control_serve_message(struct engine *engine, struct admin_request *request, GError **error)
{
    const struct entry *entry = find_running(engine, request, error);

    if (entry)
        mom_errand_add(&errand_for_job(engine, entry, NULL, request)->call,
                       (struct batch_request){.type = BATCH_MESSAGE_JOB,
                                              .name = (char *)entry->job->id,
                                              .number = request->batch->number,
                                              .text = request->batch->text});
    return entry != NULL;
}
