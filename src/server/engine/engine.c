/* The round. */
#include "engine/engine_private.h"
#include "jobs/job_store.h"
#include "log.h"

#include <malloc.h>

enum { IDLE_MS = MS_PER_SECOND, LARGE_ROUND = 1000 };

static char *suffix_of(const struct config *config, const char *server)
{
    const char *alias = config_text(config, "job_suffix_alias");
    const char *shows_server = config_text(config, "display_job_server_suffix");

    if (shows_server && !config_flag(config, "display_job_server_suffix"))
        return g_strdup(alias ? alias : "");
    return alias ? g_strconcat(server, ".", alias, NULL) : g_strdup(server);
}

static void policy_clear(struct job_policy *policy)
{
    g_free(policy->suffix);
    g_free(policy->server);
}

static struct job_policy policy_of(const struct config *config, const struct engine_world *world)
{
    const struct options *options = world->options;
    const char *server = config_text(config, "server_name") ? config_text(config, "server_name") : world->server_name;

    return (struct job_policy){
        .suffix = suffix_of(config, server),
        .server = g_strdup(server),
        .is_builtin = options->builtin_scheduler || config_text(config, "scheduler"),
        .is_scheduling = config_flag(config, "scheduling"),
        .list_each_slot = options->list_each_slot || config_flag(config, "list_each_slot"),
        .syncs_jobs = config_flag(config, "mom_job_sync"),
        .sync_seconds = config_number(config, "job_sync_timeout"),
        .poll_seconds = config_flag(config, "poll_jobs") ? config_number(config, "job_stat_rate") : 0,
        .lost_seconds =
            options->job_lost_timeout ? options->job_lost_timeout : config_number(config, "job_lost_timeout"),
        .iteration_seconds = config_number(config, "scheduler_iteration"),
    };
}

static void take_config(struct engine *engine, struct config *config)
{
    struct job_policy old = engine->policy;

    config_unref(engine->config);
    engine->config = config_ref(config);
    engine->policy = policy_of(config, &engine->world);
    numbers_follow_setting(engine->numbers, config_text(config, "next_job_number"));
    engine->roll_is_due |= old.list_each_slot != engine->policy.list_each_slot;
    engine->may_start_more = true;
    engine->scheduler_call = SCHEDULE_NEW_JOB;
    /* A setting may shorten any wait, or open a queue that a job waits to be routed to. */
    registry_review_early(engine);
    policy_clear(&old);
}

void engine_begin_round(struct engine *engine, struct config *config, struct moment now)
{
    engine->now = now;
    engine->batch = store_batch_new();
    machines_set_time(engine->machines, now.wall);
    if (config != engine->config)
        take_config(engine, config);
    node_link_refresh(engine);
}

static request_handler *handler_of(const struct admin_request *request)
{
    if (request->submission)
        return submit_serve;
    switch (request->batch->type) {
    case BATCH_RUN_JOB:
    case BATCH_RUN_JOB_ASYNC:
        return start_serve_run;
    case BATCH_RESOURCE_QUERY:
        return start_serve_query;
    case BATCH_DELETE_JOB:
        return delete_serve;
    case BATCH_MODIFY_JOB:
    case BATCH_MODIFY_JOB_ASYNC:
        return alter_serve;
    case BATCH_HOLD_JOB:
    case BATCH_RELEASE_JOB:
        return alter_serve_hold;
    case BATCH_MOVE_JOB:
        return alter_serve_move;
    case BATCH_ORDER_JOBS:
        return alter_serve_order;
    case BATCH_SIGNAL_JOB:
    case BATCH_SIGNAL_JOB_ASYNC:
        return control_serve_signal;
    case BATCH_RERUN_JOB:
        return control_serve_rerun;
    case BATCH_MESSAGE_JOB:
        return control_serve_message;
    default:
        return NULL;
    }
}

void engine_serve(struct engine *engine, struct admin_request *request)
{
    request_handler *handler = handler_of(request);
    g_autoptr(GError) error = NULL;

    node_link_follow(engine);
    if (!request->submission && request->batch->type == BATCH_JOB_OBIT)
        end_take_obit(engine, request);
    else if (handler ? !handler(engine, request, &error) : !refuse(&error, PBSE_UNKREQ))
        outbox_answer(engine, request, error);
}

static void review_all(struct engine *engine)
{
    do {
        for (struct entry *entry; (entry = registry_next_to_review(engine));)
            review_job(engine, entry);
    } while (registry_purge_expired(engine));
}

static void start_scheduled(void *data, const struct job *job, const struct placement *placement)
{
    struct engine *engine = data;

    start_job(engine, registry_find(engine, job->key), placement, "the built-in scheduler", NULL);
}

static bool schedules_itself(const struct engine *engine)
{
    return engine->policy.is_builtin && engine->policy.is_scheduling;
}

static void schedule(struct engine *engine)
{
    if (!engine->may_start_more || !schedules_itself(engine) || engine->now.wall < engine->store_recovers_at)
        return;
    engine->may_start_more =
        scheduler_run(engine->scheduler, engine->config, engine->now.wall, start_scheduled, engine);
    review_all(engine);
}

static GError *commit(struct engine *engine)
{
    g_autoptr(GError) cause = NULL;
    GError *error = NULL;

    registry_store_changes(engine);
    if (engine->has_new_jobs || numbers_must_be_stored(engine->numbers))
        numbers_store(engine->numbers, engine->batch, !engine->has_given_numbers);
    engine->has_new_jobs = false;
    if (!store_commit(engine->world.store, engine->batch, &cause)) {
        log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "store", "commit", "a change was refused: %s",
                      cause->message);
        refuse_because(&error, PBSE_SYSTEM, "nothing was changed: %s", cause->message);
        numbers_not_stored(engine->numbers);
        engine->store_recovers_at = engine->now.wall + 1;
    }
    g_clear_pointer(&engine->batch, store_batch_free);
    return error;
}

static void publish(struct engine *engine)
{
    struct board_notes notes = {schedules_itself(engine) ? scheduler_waits(engine->scheduler) : NULL,
                                numbers_next(engine->numbers), engine->policy.list_each_slot};

    board_set_notes(engine->world.board, &notes);
    waits_unref(notes.waits);
    node_link_publish(engine);
}

static void call_outside_scheduler(struct engine *engine)
{
    enum scheduler_call call = engine->scheduler_call;

    engine->scheduler_call = 0;
    if (!engine->policy.is_scheduling || engine->policy.is_builtin)
        return;
    if (!engine->last_scheduler_call)
        call = SCHEDULE_FIRST;
    else if (!call && engine->now.wall >= engine->last_scheduler_call + engine->policy.iteration_seconds)
        call = SCHEDULE_TIME;
    if (!call)
        return;
    engine->last_scheduler_call = engine->now.wall;
    engine->world.call_scheduler(engine->world.data, call);
}

static void keep_house(struct engine *engine)
{
    if (engine->now.wall == engine->last_housework)
        return;
    engine->last_housework = engine->now.wall;
    strays_forget_old(engine);
    accounting_settle(engine->world.accounting, engine->config, engine->now.wall);
}

int64_t engine_end_round(struct engine *engine)
{
    sync_take_reports(engine);
    review_all(engine);
    schedule(engine);

    bool is_large = engine->changed->len > LARGE_ROUND;
    g_autoptr(GError) failure = commit(engine);
    accounting_end_batch(engine->world.accounting, !failure);
    registry_end_round(engine, !failure);
    publish(engine);
    outbox_empty(engine, failure);
    call_outside_scheduler(engine);
    keep_house(engine);
    /* Its batch and old versions took several times what the jobs themselves do. */
    if (is_large)
        malloc_trim(0);
    return engine->may_start_more && schedules_itself(engine) && engine->now.wall >= engine->store_recovers_at
               ? 0
               : IDLE_MS;
}

static gint compare_keys(gconstpointer one, gconstpointer other)
{
    return job_key_compare((*(const struct job *const *)one)->key, (*(const struct job *const *)other)->key);
}

struct engine *engine_open(const struct engine_world *world, struct config *config, struct moment now, GError **error)
{
    g_autoptr(GPtrArray) jobs = job_store_load(world->store, error);
    struct numbers *numbers = jobs ? numbers_load(world->store, error) : NULL;

    if (!numbers)
        return NULL;

    struct engine *engine = g_new0(struct engine, 1);
    engine->world = *world;
    engine->numbers = numbers;
    engine->machines = machines_new();
    engine->scheduler = scheduler_new(engine->machines);
    engine->strays = strays_new();
    registry_init(engine);
    outbox_init(engine);
    engine_begin_round(engine, config, now);
    if (jobs->len > 0)
        node_link_follow(engine);
    g_ptr_array_sort(jobs, compare_keys);
    for (guint i = 0; i < jobs->len; i++)
        registry_load(engine, job_ref(jobs->pdata[i]));
    engine_end_round(engine);
    return engine;
}

void engine_close(struct engine *engine, bool is_clean)
{
    struct store_batch *batch = store_batch_new();

    if (is_clean && engine->has_given_numbers) {
        numbers_store(engine->numbers, batch, true);
        store_commit(engine->world.store, batch, NULL); /* if it fails, some numbers are skipped */
    }
    store_batch_free(batch);
    scheduler_free(engine->scheduler);
    machines_free(engine->machines);
    registry_clear(engine);
    outbox_clear(engine);
    strays_free(engine->strays);
    numbers_free(engine->numbers);
    policy_clear(&engine->policy);
    config_unref(engine->config);
    g_free(engine);
}
