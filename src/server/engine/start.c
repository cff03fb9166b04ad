/* Starting a job: it is given its nodes and committed, and only then sent to its mom. */
#include "engine/engine_private.h"
#include "sched/node_spec.h"

#define START_FAILED "the start failed: "

enum { MAX_RETRY_SECONDS = 300, STAGE_IN_RETRY_SECONDS = 1800 };

static void place(struct engine *engine, struct job *draft, const struct placement *placement)
{
    g_autofree char *node = placement_first_node(placement->exec_host);
    const char *suffix = strchr(draft->id, '.') ? strchr(draft->id, '.') : "";
    g_autofree char *hashname = draft->key.index >= 0
                                    ? g_strdup_printf("%u-%d%s", draft->key.number, draft->key.index, suffix)
                                    : g_strdup(draft->id);
    auto_host_view host = {0};

    cluster_view_host(engine->world.cluster, node, &host);
    draft->phase = PHASE_STARTING;
    job_set(draft, JOB_EXEC_HOST, placement->exec_host);
    job_set(draft, JOB_EXEC_PORT, placement->exec_port);
    job_set(draft, JOB_EXEC_GPUS, placement->exec_gpus);
    job_set(draft, JOB_EXEC_MICS, placement->exec_mics);
    if (placement->exec_gpus)
        job_set_number(draft, JOB_GPU_FLAGS,
                       node_spec_gpu_flags(draft, config_text(engine->config, "default_gpu_mode")));
    job_set(draft, JOB_HASHNAME, hashname);
    job_set(draft, JOB_MOM_ADDRESS, host.has_address && !host.link ? address_format(host.service.address).text : NULL);
    job_set(draft, JOB_MOM_IS_OLD, host.has_old_mom ? "True" : NULL);
    job_set(draft, JOB_WAS_SENT, "True");
    job_set(draft, JOB_RETRY_AT, NULL);
    job_set_number(draft, JOB_START_TIME, engine->now.wall);
    if (!job_get(draft, JOB_ETIME))
        job_set_number(draft, JOB_ETIME, engine->now.wall);
}

void start_confirm(struct engine *engine, struct entry *entry, const char *session)
{
    struct job *draft = job_edit(entry->job);
    int64_t earlier_starts = job_number(draft, JOB_START_COUNT);

    draft->phase = PHASE_RUNNING;
    job_set_number(draft, JOB_START_COUNT, earlier_starts + 1);
    job_set(draft, JOB_FAILED_NODE, NULL);
    if (g_str_has_prefix(span_of(job_get(draft, JOB_COMMENT)).bytes, START_FAILED))
        job_set(draft, JOB_COMMENT, NULL);
    if (session && g_ascii_string_to_unsigned(session, 10, 1, G_MAXINT32, NULL, NULL))
        job_set(draft, JOB_SESSION_ID, session);
    registry_change(engine, entry, draft);
    entry->supervision->heard_at = engine->now.wall;
    outbox_account(engine, ACCOUNT_STARTED, entry->job, NULL);
    outbox_mail(engine, entry, MAIL_BEGUN, NULL);
    if (earlier_starts == 0)
        array_count(engine, entry, JOB_ARRAY_STARTED);
    dependents_wake(engine, entry);
}

void start_hold_off(struct engine *engine, struct job *draft)
{
    g_autofree char *node = placement_first_node(job_get(draft, JOB_EXEC_HOST));
    int64_t failures = job_number(draft, JOB_FAILED_STARTS);

    job_set(draft, JOB_FAILED_NODE, node);
    job_set_number(draft, JOB_FAILED_STARTS, failures + 1);
    /* The first time, another node may well do. */
    if (failures > 0)
        job_set_number(draft, JOB_RETRY_AT, engine->now.wall + MIN(1 << MIN(failures, 16), MAX_RETRY_SECONDS));
}

void start_undo(struct engine *engine, struct entry *entry, struct job *draft, const char *cause)
{
    g_autofree char *comment = g_strconcat(START_FAILED, cause, NULL);

    outbox_log(engine, draft->id, "%s", comment);
    start_hold_off(engine, draft);
    if (g_strcmp0(job_get(draft, JOB_STOP), STOP_DELETE) == 0) {
        end_unplace(draft);
        end_job(engine, entry, draft, NULL);
        return;
    }
    end_unplace(draft);
    job_set(draft, JOB_COMMENT, comment);
    review_settle_phase(draft, engine->now.wall);
    registry_change(engine, entry, draft);
}

/* An obit that came meanwhile is then of an earlier run, or tells of the same failure. */
static void take_failed_start(struct engine *engine, struct entry *entry, struct errand *errand, const GError *error)
{
    struct job *draft = job_edit(entry->job);
    bool is_stage_in = errand->stages_in && !errand->call.failure;

    if (errand->call.answer.code == PBSE_BADUSER && !is_stage_in) {
        end_unplace(draft);
        end_job(engine, entry, draft, error->message);
        return;
    }
    if (is_stage_in)
        job_set_number(draft, JOB_EXECUTION_TIME, engine->now.wall + STAGE_IN_RETRY_SECONDS);
    start_undo(engine, entry, draft, error->message);
    if (is_stage_in)
        outbox_mail(engine, entry, MAIL_STAGE_IN_FAILED, error->message);
}

static void take_answer(struct engine *engine, struct entry *entry, struct errand *errand)
{
    const struct mom_errand *call = &errand->call;
    g_autoptr(GError) error = mom_errand_error(call, errand->node);
    bool may_be_running = call->failure && call->may_have_arrived && call->answered + 1 == call->requests->len;

    /* If the Commit went unanswered the job keeps its nodes, and its mom is asked. */
    if (!error)
        start_confirm(engine, entry, call->answer.text);
    else if (!may_be_running)
        take_failed_start(engine, entry, errand, error);
}

static void send_job(struct engine *engine, struct entry *entry, struct admin_request *request)
{
    entry->supervision->errand = errand_for_job(engine, entry, take_answer, request);
    entry->supervision->errand->sends_job = true;
}

static void take_staged_in(struct engine *engine, struct entry *entry, struct errand *errand)
{
    g_autoptr(GError) error = mom_errand_error(&errand->call, errand->node);

    if (error)
        take_failed_start(engine, entry, errand, error);
    else
        send_job(engine, entry, g_steal_pointer(&errand->request));
}

/* An errand of its own, since it may take hours and the job may be deleted meanwhile. */
static void stage_in(struct engine *engine, struct entry *entry, struct admin_request *request)
{
    struct errand *errand = entry->supervision->errand = errand_for_job(engine, entry, take_staged_in, request);

    errand->stages_in = errand->is_in_vain_without_job = true;
    dispatch_write_stage_in(errand, entry->job);
}

bool start_is_staging_in(const struct entry *entry)
{
    return entry->job->phase == PHASE_STARTING && entry->supervision->errand && entry->supervision->errand->stages_in;
}

void start_job(struct engine *engine, struct entry *entry, const struct placement *placement, const char *author,
               struct admin_request *request)
{
    struct job *draft = job_edit(entry->job);

    place(engine, draft, placement);
    registry_change(engine, entry, draft);
    outbox_log(engine, entry->job->id, "Job Run at request of %s, on %s", author, placement->exec_host);
    (dispatch_has_stage_in(entry->job) ? stage_in : send_job)(engine, entry, request);
}

static bool check_runnable(const struct entry *entry, GError **error)
{
    const struct job *job = entry->job;

    if (entry->key.index == JOB_WHOLE_ARRAY)
        return refuse_because(error, PBSE_IVALREQ, "an array is run a member at a time");
    if (phase_is_placed(job->phase))
        return refuse_because(error, PBSE_BADSTATE, "job already running");
    if (job->phase != PHASE_QUEUED && job->phase != PHASE_WAITING)
        return target_refuse_phase(entry, error);
    return !job_is_in_routing_queue(job) || refuse_because(error, PBSE_IVALREQ, "the job is in a routing queue");
}

bool start_serve_run(struct engine *engine, struct admin_request *request, GError **error)
{
    const struct batch_request *batch = request->batch;
    struct placement placement = {0};

    if (request->privilege < PRIVILEGE_OPERATOR)
        return refuse(error, PBSE_PERM);

    struct entry *entry = target_find(engine, request, batch->name, error);
    if (!entry || !check_runnable(entry, error) ||
        !allocator_place(engine->machines, entry->job, batch->text, &placement, error))
        return false;
    start_job(engine, entry, &placement, request->author, batch->type == BATCH_RUN_JOB ? request : NULL);
    if (batch->type == BATCH_RUN_JOB_ASYNC)
        outbox_answer(engine, request, NULL);
    placement_clear(&placement);
    return true;
}

bool start_serve_query(struct engine *engine, struct admin_request *request, GError **error)
{
    enum { MAX_QUERIES = 64 };
    const GPtrArray *queries = request->batch->strings;
    struct resource_count counts[MAX_QUERIES];

    if (queries->len == 0 || queries->len > MAX_QUERIES)
        return refuse_because(error, PBSE_IVALREQ, "a resource query has 1 to %d strings", MAX_QUERIES);
    for (guint i = 0; i < queries->len; i++)
        if (!allocator_count(engine->machines, queries->pdata[i], &counts[i], error))
            return false;
    outbox_reply(engine, request, (struct batch_reply){.choice = BATCH_RESOURCES, .object_count = queries->len});
    for (int run = 0; run < 4; run++)
        for (const struct resource_count *count = counts; count < counts + queries->len; count++)
            dis_write_signed(request->reply,
                             (int[]){count->available, count->allocated, count->reserved, count->down}[run]);
    return true;
}
