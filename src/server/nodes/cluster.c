/* The cluster's life, its lock and its clock. */
#include "nodes/cluster_private.h"

struct cluster *cluster_new(effect_handler *handler, void *data, struct moment now)
{
    struct cluster *cluster = g_new0(struct cluster, 1);

    pthread_mutex_init(&cluster->lock, NULL);
    host_table_init(&cluster->hosts);
    cluster->records = g_hash_table_new_full(name_hash, name_equal, (GDestroyNotify)node_record_unref, NULL);
    cluster->adoptions = g_hash_table_new_full(address_key_hash, address_key_equal, g_free, NULL);
    cluster->started = now;
    cluster->handler = handler;
    cluster->handler_data = data;
    return cluster;
}

void cluster_free(struct cluster *cluster)
{
    for (int kind = 0; kind < NEWS_COUNT; kind++)
        selection_free(selection_of_news(cluster, kind));
    address_list_clear(&cluster->lists);
    host_table_clear(&cluster->hosts);
    g_hash_table_unref(cluster->records);
    g_hash_table_unref(cluster->adoptions);
    g_queue_clear_full(&cluster->refusals, refusal_free);
    if (cluster->hierarchy)
        g_array_unref(cluster->hierarchy);
    pthread_mutex_destroy(&cluster->lock);
    g_free(cluster);
}

void cluster_set_policy(struct cluster *cluster, const struct cluster_policy *policy)
{
    cluster_lock(cluster);
    cluster->policy = *policy;
    cluster->next_expiry_ms = 0;
    cluster_unlock(cluster);
}

void cluster_cause(struct cluster *cluster, struct effect effect)
{
    if (!cluster->effects)
        cluster->effects = g_array_new(FALSE, FALSE, sizeof(struct effect));
    g_array_append_val(cluster->effects, effect);
}

void cluster_unlock(struct cluster *cluster)
{
    g_autoptr(GArray) effects = g_steal_pointer(&cluster->effects);

    pthread_mutex_unlock(&cluster->lock);
    for (guint i = 0; effects && i < effects->len; i++) {
        struct effect *effect = &g_array_index(effects, struct effect, i);
        cluster->handler(cluster->handler_data, effect);
        g_free(effect->name);
        g_free(effect->text);
    }
}

void cluster_take_down(struct cluster *cluster, struct node *node, enum reason_kind kind, time_t now, char *detail)
{
    bool is_new = !(node->reason_bits & REASON_BIT(kind));

    if (is_new)
        cluster_cause(cluster, (struct effect){.kind = EFFECT_LOG,
                                               .name = g_strdup(node->name.text),
                                               .text = g_strdup(detail),
                                               .reason = kind});
    node_go_down(node, kind, now, detail);
    if (is_new)
        watch_node(cluster, node);
}

/* Returns when the node must next be looked at. */
static int64_t expire_node(struct cluster *cluster, struct node *node, struct moment now)
{
    unsigned seconds = cluster->policy.check_seconds;
    int64_t deadline_ms = node->heard_ms + (int64_t)seconds * MS_PER_SECOND;

    if (!node->heard_ms || (node->state & NODE_DOWN && node->reason_bits & REASONS_FOR_ABSENCE))
        return INT64_MAX;
    if (now.steady_ms <= deadline_ms)
        return deadline_ms;

    time_t last_heard = now.wall - (now.steady_ms - node->heard_ms) / MS_PER_SECOND;
    cluster_take_down(cluster, node, REASON_SILENT, last_heard,
                      g_strdup_printf("no report for more than node_check_rate, %u s", seconds));
    return INT64_MAX;
}

static void expire_nodes(struct cluster *cluster, struct moment now)
{
    struct host *host;

    if (now.steady_ms <= cluster->next_expiry_ms)
        return;
    cluster->next_expiry_ms = now.steady_ms + (int64_t)cluster->policy.check_seconds * MS_PER_SECOND;
    for (guint position = 0; (host = host_table_next(&cluster->hosts, &position));) {
        for (unsigned i = 0; i < host->node_count; i++) {
            int64_t deadline_ms = expire_node(cluster, &host->nodes[i], now);
            cluster->next_expiry_ms = MIN(cluster->next_expiry_ms, deadline_ms);
        }
    }
}

void cluster_tick(struct cluster *cluster, struct moment now)
{
    cluster_lock(cluster);
    expire_nodes(cluster, now);
    lookup_retry_failed(cluster, now);
    address_list_start_round(cluster, now);
    refusal_forget_old(cluster, now.wall);
    cluster_unlock(cluster);
}
