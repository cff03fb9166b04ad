/* What operators say of nodes: their records, and their changes of state. */
#include "nodes/cluster_private.h"

/* A board with no record has its host's, so that an offline host stays so when it is divided into boards. */
static void attach_to_node(struct cluster *cluster, struct node *node)
{
    struct node_record *own = g_hash_table_lookup(cluster->records, &node->name);

    node->record = own ? own : node->host->record;
    watch_node(cluster, node);
}

void marks_attach(struct cluster *cluster, struct host *host)
{
    host->record = g_hash_table_lookup(cluster->records, &host->name);
    for (unsigned i = 0; i < host->node_count; i++)
        attach_to_node(cluster, &host->nodes[i]);
}

void cluster_put_record(struct cluster *cluster, struct node_record *record, struct moment now)
{
    struct node *board;

    cluster_lock(cluster);
    struct host *host = host_table_find_any(&cluster->hosts, record->name, &board);
    if (host && !board && host->link && !node_record_holds_key(record, &host->record->key))
        ingest_lose_link(cluster, host, "its key was revoked or replaced", now);
    if (node_record_is_blank(record))
        g_hash_table_remove(cluster->records, record);
    else
        g_hash_table_add(cluster->records, node_record_ref(record));
    if (board)
        attach_to_node(cluster, board);
    else if (host)
        marks_attach(cluster, host);
    cluster_unlock(cluster);
}

struct node_record *cluster_get_record(struct cluster *cluster, const char *name)
{
    struct name key = name_of(name);

    cluster_lock(cluster);
    struct node_record *record = node_record_ref(g_hash_table_lookup(cluster->records, &key));
    cluster_unlock(cluster);
    return record;
}

static void change_state(struct cluster *cluster, struct node *node, const struct state_change *change,
                         struct moment now)
{
    bool was_down = node->state & NODE_DOWN;

    node->state = (node->state & ~change->clear) | change->set;
    if (!(node->state & NODE_BUSY))
        node_clear_reasons(node, REASON_BIT(REASON_BUSY));
    if (!(node->state & NODE_UNKNOWN))
        node_clear_reasons(node, REASON_BIT(REASON_UNKNOWN_STATE));

    if (change->set & NODE_DOWN) {
        node_add_reason(node, REASON_MARKED_DOWN, now.wall, g_strdup_printf("by %s", change->author));
    } else if (was_down && change->clear & NODE_DOWN && !change->is_offline) {
        /* The operator's word holds for as long as a report's would. */
        node_clear_reasons(node, REASONS_FOR_DOWN);
        node->heard_ms = now.steady_ms;
        node->host->announced_down = false;
    } else if (!change->is_offline && (!node->heard_ms || node->reason_bits & REASONS_FOR_DOWN)) {
        /* "state = offline" hides that a node is down, which must not end with its looking free. */
        node->state |= NODE_DOWN;
    }
    cluster->next_expiry_ms = 0;
    watch_node(cluster, node);
}

void cluster_change_state(struct cluster *cluster, const char *name, const struct state_change *change,
                          struct moment now)
{
    struct node *board;

    cluster_lock(cluster);
    struct host *host = host_table_find_any(&cluster->hosts, name_of(name), &board);
    if (host)
        change_state(cluster, board ? board : &host->nodes[0], change, now);
    cluster_unlock(cluster);
}
