#include "nodes/cluster_private.h"

/* As in Torque; but the node is tried again as soon as it reports. */
enum { FAILED_CALLS_FOR_DOWN = 3 };

void watch_add_news(struct cluster *cluster, struct node *node, enum news kind)
{
    if (node->news & 1U << kind)
        return;
    node->news |= 1U << kind;
    node->host->references++;
    if (!cluster->news[kind]) {
        cluster->news[kind] = g_ptr_array_new();
        cluster_cause(cluster, (struct effect){.kind = EFFECT_NEWS});
    }
    g_ptr_array_add(cluster->news[kind], node);
}

void watch_host(struct cluster *cluster, struct host *host)
{
    for (unsigned i = 0; i < host->node_count; i++)
        watch_node(cluster, &host->nodes[i]);
}

void cluster_watch(struct cluster *cluster)
{
    cluster_lock(cluster);
    cluster->is_watched = true;
    cluster_unlock(cluster);
}

struct selection *selection_of_news(struct cluster *cluster, enum news kind)
{
    cluster_lock(cluster);
    GPtrArray *nodes = g_steal_pointer(&cluster->news[kind]);
    for (guint i = 0; nodes && i < nodes->len; i++)
        ((struct node *)nodes->pdata[i])->news &= ~(1U << kind);
    cluster_unlock(cluster);
    return selection_of(cluster, nodes);
}

bool cluster_take_loss_of_hosts(struct cluster *cluster)
{
    cluster_lock(cluster);
    bool has_lost_hosts = cluster->has_lost_hosts;
    cluster->has_lost_hosts = false;
    cluster_unlock(cluster);
    return has_lost_hosts;
}

static uint64_t memory_of(const struct report *status)
{
    struct span text = status ? report_find(status, SPAN("physmem=")) : SPAN("");
    uint64_t kilobytes = 0;

    for (size_t i = 0; i < MIN(text.length, 15) && g_ascii_isdigit(text.bytes[i]); i++)
        kilobytes = kilobytes * 10 + (uint64_t)(text.bytes[i] - '0');
    return kilobytes << 10;
}

struct node_facts node_view_facts(const struct node_view *view)
{
    const struct report *gpus = view->parts[PART_GPUS];
    const struct node_definition *definition = view->definition;
    struct node_facts facts = {
        .name = view->name.text,
        .host = view->host_name,
        .properties = definition->properties,
        .ttl = definition->ttl,
        .state = (view->state & ~NODE_JOB_EXCLUSIVE) | (view->is_dropped ? NODE_DOWN : 0),
        .is_asleep = view->record && view->record->power != POWER_RUNNING,
        .is_unreachable = view->is_unreachable,
        .absent_since_ms = view->absent_since_ms,
        .np = view->np,
        .mics = view->mics,
        .gpus = MAX(view->gpus, definition->board_count ? 0 : definition->gpus),
        .memory_bytes = memory_of(view->parts[PART_STATUS]),
        .manager_port = definition->manager_port,
    };

    /* A mom that cannot list its GPUs has those that the nodes file says. */
    for (unsigned i = 0; i < view->gpus; i++)
        if (!gpus || gpus->gpus[i].mode != GPU_PROHIBITED)
            card_set_add(&facts.usable_gpus, gpus ? gpus->gpus[i].index : i);
    return facts;
}

static struct node *find_node(const struct cluster *cluster, const char *name)
{
    struct node *board;
    struct host *host = host_table_find_any(&cluster->hosts, name_of(name), &board);

    return board || !host ? board : &host->nodes[0];
}

static struct shared_occupancy *share(const struct occupancy *occupancy)
{
    if (!occupancy->has_jobs && !occupancy->foreign_jobs)
        return NULL;

    struct shared_occupancy *shared = g_new(struct shared_occupancy, 1);
    *shared = (struct shared_occupancy){1, *occupancy};
    shared->occupancy.jobs = g_strdup(occupancy->jobs);
    shared->occupancy.foreign_jobs = g_strdup(occupancy->foreign_jobs);
    return shared;
}

void cluster_set_occupancy(struct cluster *cluster, const char *name, const struct occupancy *occupancy, time_t now)
{
    struct shared_occupancy *unused = share(occupancy);

    cluster_lock(cluster);
    struct node *node = find_node(cluster, name);
    if (node) {
        struct shared_occupancy *old = node->occupancy;
        node->occupancy = unused;
        unused = old;
        if (occupancy->foreign_jobs)
            node_add_reason(node, REASON_FOREIGN_JOBS, now, g_strndup(occupancy->foreign_jobs, REASON_MAX_DETAIL));
        else
            node_clear_reasons(node, REASON_BIT(REASON_FOREIGN_JOBS));
    }
    cluster_unlock(cluster);
    occupancy_unref(unused);
}

static void note_failed_call(struct cluster *cluster, struct host *host, const char *failure, time_t now)
{
    host->failed_calls = MIN(host->failed_calls + 1, FAILED_CALLS_FOR_DOWN);
    for (unsigned i = 0; i < host->node_count; i++) {
        /* Of a node that is known to be gone, that is no news. */
        if (host->nodes[i].reason_bits & REASONS_FOR_ABSENCE)
            continue;
        node_add_reason(&host->nodes[i], REASON_CALL_FAILED, now, g_strdup(failure));
        if (host->failed_calls == FAILED_CALLS_FOR_DOWN)
            cluster_take_down(cluster, &host->nodes[i], REASON_CALLS_FAIL, now, g_strdup("three in a row"));
    }
    watch_host(cluster, host);
}

void cluster_note_call(struct cluster *cluster, const char *name, const char *failure, time_t now)
{
    cluster_lock(cluster);
    struct node *node = find_node(cluster, name);
    if (node && failure)
        note_failed_call(cluster, node->host, failure, now);
    else if (node)
        node->host->failed_calls = 0;
    cluster_unlock(cluster);
}
