/* A submission: first a number, then, once the script is whole, the job. Both steps check it, since a limit may be
 * reached in between. */
#include "config/settings.h"
#include "engine/engine_private.h"
#include "jobs/job_store.h"

enum {
    MAX_JOBS = 2000000,
    MAX_JOB_BYTES = 512 << 10, /* with its nodes, it must fit in one request to a mom */
    MAX_ARRAY_BYTES = 256 << 20,
};

struct arrival {
    struct job *draft;
    GArray *indexes; /* NULL unless it is an array */
    int64_t slot_limit;
};

struct census submit_census(struct engine *engine, unsigned arriving)
{
    return (struct census){registry_count, engine, arriving};
}

bool submit_check_size(const struct job *draft, unsigned copies, GError **error)
{
    size_t size = job_size(draft), variables = span_of(job_get(draft, JOB_VARIABLES)).length;
    size_t shared = draft->array && !variables ? span_of(job_get(draft->array, JOB_VARIABLES)).length : 0;

    if (size + shared > MAX_JOB_BYTES)
        return refuse_because(error, PBSE_BADATVAL, "a job's attributes and variables have at most %d KiB",
                              MAX_JOB_BYTES >> 10);
    /* The members of a new array share its variables. */
    if ((draft->array ? size : size - variables) * copies > MAX_ARRAY_BYTES)
        return refuse_because(error, PBSE_BAD_ARRAY_REQ,
                              "the attributes of an array's members have at most %d MiB together",
                              MAX_ARRAY_BYTES >> 20);
    return true;
}

/* As in Torque, resources_available.nodect says that the site knows better than the nodes file. */
static bool check_feasible(struct engine *engine, const struct job *draft, GError **error)
{
    const struct settings *queue = config_queue(engine->config, job_get(draft, JOB_QUEUE));

    return job_is_in_routing_queue(draft) || settings_get(queue, "resources_available", "nodect") ||
           settings_get(config_server(engine->config), "resources_available", "nodect") ||
           allocator_is_feasible(engine->machines, draft, error);
}

/* So that qsub hears of a job that no queue will take, and an array is routed as one. */
static bool route_at_once(struct engine *engine, struct job **draft, const struct census *census, GError **error)
{
    enum routing routing = ROUTING_DONE;

    job_set_number(*draft, JOB_QTIME, engine->now.wall);
    review_settle_phase(*draft, engine->now.wall);
    while (routing == ROUTING_DONE && job_is_in_routing_queue(*draft))
        routing = admission_route(engine->config, draft, census, engine->now.wall, error);
    return routing != ROUTING_NOWHERE;
}

static bool check(struct engine *engine, const struct admin_request *request, struct arrival *arrival, GError **error)
{
    const char *range = job_get(arrival->draft, JOB_ARRAY_REQUEST);

    if (range && !((arrival->indexes = job_array_indexes(range, &arrival->slot_limit, error)) &&
                   array_check(engine, arrival->indexes, &arrival->slot_limit, error)))
        return false;
    if (range && job_get(arrival->draft, JOB_INTERACTIVE))
        return refuse_because(error, PBSE_BAD_ARRAY_REQ, "an array cannot be interactive");

    struct census census = submit_census(engine, range ? arrival->indexes->len : 1);
    if (g_hash_table_size(engine->entries) + census.arriving > MAX_JOBS)
        return refuse_because(error, PBSE_MAXQUED, "a server holds at most %d jobs", MAX_JOBS);
    return submit_check_size(arrival->draft, census.arriving, error) &&
           admission_enqueue(engine->config, arrival->draft, request->submission->destination, request->privilege,
                             &census, error) &&
           route_at_once(engine, &arrival->draft, &census, error) && check_feasible(engine, arrival->draft, error) &&
           depend_register(engine, arrival->draft, request, false, error);
}

static bool is_taken(const struct engine *engine, uint32_t number)
{
    return g_hash_table_contains(engine->entries, &(struct job_key){number, JOB_PLAIN}) ||
           g_hash_table_contains(engine->entries, &(struct job_key){number, JOB_WHOLE_ARRAY}) ||
           strays_have_number(engine, number);
}

static void give_id(struct engine *engine, struct job *draft, bool is_array)
{
    uint32_t number;

    do {
        number = numbers_next(engine->numbers);
        numbers_set_next(engine->numbers, number + 1);
    } while (is_taken(engine, number));
    numbers_issue(engine->numbers, number, number);
    engine->has_given_numbers = true;
    job_set_id(draft, (struct job_key){number, is_array ? JOB_WHOLE_ARRAY : JOB_PLAIN}, engine->policy.suffix);
    job_set(draft, JOB_SERVER, engine->policy.server);
    admission_name_output(draft);
}

void submit_enter(struct engine *engine, struct job *draft)
{
    review_settle_phase(draft, engine->now.wall);
    outbox_account(engine, ACCOUNT_QUEUED, registry_add(engine, draft)->job, NULL);
}

static bool enter(struct engine *engine, const struct admin_request *request, struct arrival *arrival, GError **error)
{
    const GByteArray *script = request->submission->script;
    struct job *draft = arrival->draft;

    if (is_taken(engine, draft->key.number))
        return refuse(error, PBSE_JOBEXIST);
    if (!depend_register(engine, draft, request, true, error))
        return false;
    job_set_number(draft, JOB_CTIME, engine->now.wall);
    if (script->len > 0)
        job_store_put_script(engine->batch, draft->key.number, (struct span){(const char *)script->data, script->len});
    outbox_log(engine, draft->id, "Job Queued at request of %s, owner = %s, job name = %s, queue = %s", request->author,
               job_get(draft, JOB_OWNER), job_get(draft, JOB_NAME), job_get(draft, JOB_QUEUE));
    engine->has_new_jobs = true;
    arrival->draft = NULL;
    if (arrival->indexes)
        array_add(engine, draft, arrival->indexes, arrival->slot_limit);
    else
        submit_enter(engine, draft);
    return true;
}

static bool admit(struct engine *engine, const struct admin_request *request, struct arrival *arrival, GError **error)
{
    struct submission *submission = request->submission;

    if (!submission->draft->id) {
        arrival->draft = job_edit(submission->draft);
        if (!check(engine, request, arrival, error))
            return false;
        give_id(engine, submission->draft, arrival->indexes != NULL);
        g_clear_pointer(&arrival->draft, job_unref);
        g_clear_pointer(&arrival->indexes, g_array_unref);
    }
    if (!submission->is_whole)
        return true;
    arrival->draft = job_edit(submission->draft);
    return check(engine, request, arrival, error) && enter(engine, request, arrival, error);
}

bool submit_serve(struct engine *engine, struct admin_request *request, GError **error)
{
    const struct submission *submission = request->submission;
    struct arrival arrival = {0};
    bool is_admitted = admit(engine, request, &arrival, error);

    job_unref(arrival.draft);
    if (arrival.indexes)
        g_array_unref(arrival.indexes);
    if (is_admitted)
        outbox_reply(engine, request,
                     (struct batch_reply){.choice = submission->choice, .text = span_of(submission->draft->id)});
    return is_admitted;
}
