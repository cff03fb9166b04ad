/* Compares the jobs that each node lists with those that the server has there. */
#include "engine/engine_private.h"
#include "nodes/job_list.h"

struct sync {
    struct engine *engine;
    const struct node_view *node;
    GArray *items;
    GPtrArray *foreign; /* NULL while there are none */
};

static bool names_node(struct span entry, const char *node)
{
    return entry.length == strlen(node) && g_ascii_strncasecmp(entry.bytes, node, entry.length) == 0;
}

static bool is_first_node(const struct job *job, const char *node)
{
    struct span rest = span_of(job_get(job, JOB_EXEC_HOST)), first;

    return placement_next_node(&rest, &first) && names_node(first, node);
}

/* The boards of a host share its mom, which may list a job under any of them. */
static bool is_on_host(const struct job *job, const struct node_view *node)
{
    struct span rest = span_of(job_get(job, JOB_EXEC_HOST)), each;
    size_t host_length = strlen(node->host_name);

    while (placement_next_node(&rest, &each)) {
        if (names_node(each, node->name.text))
            return true;
        if (node->definition->board_count && each.length > host_length && each.bytes[host_length] == '-' &&
            names_node((struct span){each.bytes, host_length}, node->host_name) &&
            span_is_number((struct span){each.bytes + host_length + 1, each.length - host_length - 1}))
            return true;
    }
    return false;
}

/* A job that has never left this server is not the one that a node has. */
static bool may_be_ours(const struct engine *engine, const struct entry *entry, uint32_t number)
{
    if (!entry)
        return numbers_were_issued(engine->numbers, number);
    return !phase_is_pending(entry->job->phase) || job_get(entry->job, JOB_START_COUNT) ||
           job_flag(entry->job, JOB_WAS_SENT);
}

static void judge_unexpected(struct sync *sync, const struct entry *entry, struct span id)
{
    struct engine *engine = sync->engine;
    struct job_key key;
    struct span suffix;

    /* A mom may serve other servers too. */
    if (!job_id_parse(id, &key, &suffix) || (!entry && !job_suffixes_match(suffix, span_of(engine->policy.suffix))))
        return;
    /* The report may be older than the obit. */
    if (entry && phase_is_over(entry->job->phase) && entry->job->phase != PHASE_ABORTED &&
        is_on_host(entry->job, sync->node) &&
        engine->now.wall - job_number(entry->job, JOB_COMP_TIME) < engine->policy.sync_seconds)
        return;
    if (may_be_ours(engine, entry, key.number)) {
        strays_kill(engine, sync->node->name.text, id);
        return;
    }
    if (!sync->foreign)
        sync->foreign = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(sync->foreign, span_copy(id));
}

/* The job, if it is one whose values the node may give. */
static struct entry *take_listed_job(struct sync *sync, struct span id, bool judges)
{
    struct engine *engine = sync->engine;
    struct entry *entry = registry_find_for_mom(engine, id);
    bool is_placed = entry && phase_is_placed(entry->job->phase);

    if (!is_placed || !is_first_node(entry->job, sync->node->name.text)) {
        if (judges && !(is_placed && is_on_host(entry->job, sync->node)))
            judge_unexpected(sync, entry, id);
        return NULL;
    }
    entry->supervision->report_number = engine->report_number;
    entry->supervision->heard_at = engine->now.wall;
    entry->supervision->is_missing = false;
    return entry->job->phase == PHASE_RUNNING || entry->job->phase == PHASE_SUSPENDED ? entry : NULL;
}

static void take_items(struct sync *sync, bool judges)
{
    struct entry *entry = NULL;
    struct mom_news news = {0};

    for (guint i = 0; i < sync->items->len; i++) {
        struct job_list_item item = g_array_index(sync->items, struct job_list_item, i);
        struct span name;

        if (item.key.length == 0) {
            usage_apply(sync->engine, entry, &news);
            entry = take_listed_job(sync, item.value, judges);
        } else if (entry && span_split(&item.key, '.', &name)) {
            usage_take(&news, entry, name, item.key, item.value);
        }
    }
    usage_apply(sync->engine, entry, &news);
}

/* The report may be older than the job, so its mom is asked before anything is done. */
static void find_missing(struct sync *sync)
{
    struct engine *engine = sync->engine;
    const GPtrArray *jobs = machines_jobs_on(engine->machines, sync->node->name.text);

    for (guint i = 0; jobs && i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        struct entry *entry = registry_find(engine, job->key);

        if (!is_first_node(job, sync->node->name.text))
            continue;
        /* The mom is there, so whatever waits to be sent to it need wait no longer. */
        if (!entry->supervision->errand && (job->phase == PHASE_STARTING || job->phase == PHASE_EXITING)) {
            entry->supervision->next_call_at = 0;
            registry_review_soon(engine, entry);
        }
        if (entry->supervision->missed_signal) {
            entry->supervision->missed_signal = false;
            entry->supervision->next_signal_at = 0;
            registry_review_soon(engine, entry);
        }
        if (entry->supervision->report_number != engine->report_number && job->phase != PHASE_STARTING) {
            entry->supervision->is_missing = true;
            entry->supervision->next_call_at = MIN(entry->supervision->next_call_at, engine->now.wall + 1);
            registry_review_soon(engine, entry);
        }
    }
}

static void sync_node(struct sync *sync)
{
    const struct report *report = sync->node->parts[PART_STATUS];
    const char *from = NULL;
    struct span value;

    sync->engine->report_number++;
    while (sync->engine->policy.syncs_jobs && report_find_next(report, SPAN("jobdata="), &from, &value)) {
        job_data_read(value, g_array_set_size(sync->items, 0));
        take_items(sync, false);
    }
    from = NULL;
    if (!report_find_next(report, SPAN("jobs="), &from, &value) ||
        !job_list_read(value, g_array_set_size(sync->items, 0)))
        return;
    take_items(sync, true);
    find_missing(sync);
    strays_set_foreign(sync->engine, sync->node->name.text, g_steal_pointer(&sync->foreign));
}

void sync_take_reports(struct engine *engine)
{
    struct selection *nodes = selection_of_news(engine->world.cluster, NEWS_OF_JOBS);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct job_list_item));
    struct sync sync = {.engine = engine, .items = items};

    if (selection_count(nodes) > 0)
        node_link_follow(engine);
    while ((sync.node = selection_next(nodes, VIEW_REPORTS)))
        if (!sync.node->is_dropped)
            sync_node(&sync);
    selection_free(nodes);
}
