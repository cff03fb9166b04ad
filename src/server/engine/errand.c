/* Calls to moms: where each goes, and what becomes of its answer. */
#include "engine/engine_private.h"
#include "jobs/job_store.h"

struct errand *errand_for_node(struct engine *engine, const char *node)
{
    struct errand *errand = g_new0(struct errand, 1);

    errand->node = g_strdup(node);
    errand->key.number = UINT32_MAX;
    g_ptr_array_add(engine->errands, errand);
    return errand;
}

struct errand *errand_for_job(struct engine *engine, const struct entry *entry, errand_handler *handler,
                              struct admin_request *request)
{
    g_autofree char *node = placement_first_node(job_get(entry->job, JOB_EXEC_HOST));
    struct errand *errand = errand_for_node(engine, node);

    errand->key = entry->key;
    errand->supervision = entry->supervision->number;
    errand->handler = handler;
    errand->request = request;
    return errand;
}

void errand_add_signal(struct errand *errand, const char *id, const char *signal, const char *extension)
{
    mom_errand_add(&errand->call, (struct batch_request){.type = BATCH_SIGNAL_JOB,
                                                         .name = (char *)id,
                                                         .text = (char *)signal,
                                                         .extension = (char *)extension});
}

/* The job, if it is still in the run that the errand was about. */
static struct entry *entry_of(const struct engine *engine, const struct errand *errand)
{
    struct entry *entry = registry_find(engine, errand->key);

    return entry && phase_is_placed(entry->job->phase) && entry->supervision->number == errand->supervision ? entry
                                                                                                            : NULL;
}

static void errand_free(struct errand *errand)
{
    mom_errand_clear(&errand->call);
    g_free(errand->node);
    g_free(errand);
}

/* Returns why the mom cannot be called, or NULL. */
static const char *address(struct engine *engine, struct errand *errand)
{
    auto_host_view host = {0};

    if (!cluster_view_host(engine->world.cluster, errand->node, &host))
        return "the node is no longer defined";
    errand->call.link = host.link;
    errand->call.endpoint = host.service;
    if (host.link)
        return NULL;
    return host.requires_key ? "its mom is not connected" : host.has_address ? NULL : "its name does not resolve";
}

static bool write_job(struct engine *engine, struct errand *errand, GError **error)
{
    const struct entry *entry = entry_of(engine, errand);

    if (!entry || entry->job->phase != PHASE_STARTING)
        return fail(error, "the job was withdrawn");

    g_autoptr(GBytes) script = job_store_get_script(engine->world.store, errand->key.number, error);
    if (script)
        dispatch_write_start(errand, entry->job, script);
    return script != NULL;
}

void errand_send(struct engine *engine, struct errand *errand)
{
    g_autoptr(GError) error = NULL;

    if (errand->sends_job && !write_job(engine, errand, &error))
        errand->call.failure = g_strdup(error->message);
    else
        errand->call.failure = g_strdup(address(engine, errand));
    errand->was_tried = !errand->call.failure;
    engine->world.call_mom(engine->world.data, &errand->call);
}

static struct entry *release(struct engine *engine, struct errand *errand)
{
    struct entry *entry = entry_of(engine, errand);

    if (entry && entry->supervision->errand == errand)
        entry->supervision->errand = NULL;
    return entry;
}

void errand_cancel(struct engine *engine, struct errand *errand, const GError *failure)
{
    struct entry *entry = release(engine, errand);

    if (entry)
        registry_review_at(engine, entry, engine->now.wall + 1);
    if (errand->request)
        outbox_answer(engine, errand->request, failure);
    if (errand->early_obit)
        outbox_answer(engine, errand->early_obit, failure);
    errand_free(errand);
}

void engine_take_errand(struct engine *engine, struct mom_errand *call)
{
    struct errand *errand = (struct errand *)call;
    struct entry *entry = release(engine, errand);

    if (errand->was_tried)
        cluster_note_call(engine->world.cluster, errand->node, call->failure, engine->now.wall);
    if (entry)
        registry_review_soon(engine, entry);
    if (entry && errand->handler)
        errand->handler(engine, entry, errand);
    if (errand->request) {
        g_autoptr(GError) error = mom_errand_error(call, errand->node);
        if (!error && !entry && errand->is_in_vain_without_job)
            refuse_because(&error, PBSE_BADSTATE, "the job has left its nodes meanwhile");
        outbox_answer(engine, errand->request, error);
    }
    if (errand->early_obit)
        end_take_obit(engine, errand->early_obit);
    errand_free(errand);
}

void engine_drop_errand(struct mom_errand *call)
{
    struct errand *errand = (struct errand *)call;
    struct admin_request *waiting[] = {errand->request, errand->early_obit};

    for (size_t i = 0; i < G_N_ELEMENTS(waiting); i++) {
        if (waiting[i]) {
            waiting[i]->hangs_up = true;
            waiting[i]->done(waiting[i]->data);
        }
    }
    errand_free(errand);
}
