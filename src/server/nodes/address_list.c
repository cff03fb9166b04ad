/* IS_CLUSTER_ADDRS: the list from which a stock mom learns its peers and its place in the hierarchy. */
#include "nodefiles/hierarchy.h"
#include "nodes/cluster_private.h"

/* Every mom gets every name, so changes are gathered into rounds. */
enum {
    GATHER_MS = 2 * MS_PER_SECOND,
    ROUND_INTERVAL_MS = 10 * MS_PER_SECOND,
    HOLD_AT_START_MS = 600 * MS_PER_SECOND,
    FIRST_RETRY_MS = MS_PER_SECOND,
    MAX_RETRY_DOUBLINGS = 9,
};

static void append_name(GString *level, const char *name, uint16_t port)
{
    if (level->len)
        g_string_append_c(level, ',');
    g_string_append(level, name);
    if (port != IS_MANAGER_PORT)
        g_string_append_printf(level, ":%u", port);
}

static void write_level(GString *out, GString *level, bool opens_path, bool closes_path)
{
    if (opens_path)
        dis_write_string(out, "<sp>");
    dis_write_string(out, "<sl>");
    dis_write_string(out, level->str);
    dis_write_string(out, "</sl>");
    if (closes_path)
        dis_write_string(out, "</sp>");
    g_string_truncate(level, 0);
}

static void write_hierarchy(const struct cluster *cluster, GString *out, GString *level)
{
    const struct hierarchy_place *places = &g_array_index(cluster->hierarchy, struct hierarchy_place, 0);
    const struct hierarchy_place *end = places + cluster->hierarchy->len;
    bool opens_path = true;

    for (const struct hierarchy_place *place = places; place < end; place++) {
        const struct host *host = host_table_find(&cluster->hosts, name_of(place->name));
        bool closes_path = place + 1 == end || place[1].path != place->path;

        append_name(level, place->name, place->port || !host ? place->port : host->definition->manager_port);
        if (closes_path || place[1].level != place->level) {
            write_level(out, level, opens_path, closes_path);
            opens_path = closes_path;
        }
    }
}

static GBytes *current_list(struct cluster *cluster)
{
    if (cluster->lists.current)
        return g_bytes_ref(cluster->lists.current);

    GString *out = g_string_new(NULL);
    g_autoptr(GString) level = g_string_new(NULL);
    const struct host *host;

    is_write_command(out, IS_CLUSTER_ADDRS);
    if (cluster->hierarchy)
        write_hierarchy(cluster, out, level);
    /* The hosts that the hierarchy leaves out make a last path, of one level. */
    for (guint position = 0; (host = host_table_next(&cluster->hosts, &position));)
        if (!host->relay_places)
            append_name(level, host->name.text, host->definition->manager_port);
    if (level->len)
        write_level(out, level, true, true);
    dis_write_string(out, IS_END);
    cluster->lists.current = g_string_free_to_bytes(out);
    return g_bytes_ref(cluster->lists.current);
}

GBytes *cluster_address_list(struct cluster *cluster)
{
    cluster_lock(cluster);
    GBytes *list = current_list(cluster);
    cluster_unlock(cluster);
    return list;
}

void address_list_changed(struct cluster *cluster, struct moment now)
{
    struct address_lists *lists = &cluster->lists;

    g_clear_pointer(&lists->current, g_bytes_unref);
    if (!lists->next_round_ms)
        lists->next_round_ms =
            MAX(now.steady_ms + GATHER_MS, lists->last_round_ms ? lists->last_round_ms + ROUND_INTERVAL_MS : 0);
}

void cluster_announce_membership(struct cluster *cluster, struct moment now)
{
    cluster_lock(cluster);
    address_list_changed(cluster, now);
    cluster_unlock(cluster);
}

void address_list_offer(struct cluster *cluster, struct host *host, struct moment now)
{
    /* Our own mom has no use for the list. */
    if (host->link)
        host->owed_addresses = false;
    if (host->link || host->delivery.queued || !host->addresses || now.steady_ms < host->delivery.retry_ms)
        return;
    host->delivery.queued = true;
    host->references++;
    g_queue_push_tail(&cluster->lists.due, host);
    if (cluster->lists.due.length == 1)
        cluster_cause(cluster, (struct effect){.kind = EFFECT_ADDRESSES_DUE});
}

void address_list_start_round(struct cluster *cluster, struct moment now)
{
    struct address_lists *lists = &cluster->lists;
    struct host *host;

    if (!lists->next_round_ms || now.steady_ms < lists->next_round_ms || cluster->policy.addresses_on_request_only ||
        (cluster->policy.addresses_held_at_start && now.steady_ms < cluster->started.steady_ms + HOLD_AT_START_MS))
        return;
    lists->next_round_ms = 0;
    lists->last_round_ms = now.steady_ms;
    for (guint position = 0; (host = host_table_next(&cluster->hosts, &position));) {
        host->owed_addresses = true;
        /* The others get theirs when they next report. */
        if (!(host->nodes[0].state & NODE_DOWN) && host->nodes[0].parts[PART_STATUS])
            address_list_offer(cluster, host, now);
    }
}

bool cluster_next_delivery(struct cluster *cluster, struct delivery *delivery)
{
    struct host *host;

    *delivery = (struct delivery){0};
    cluster_lock(cluster);
    while (!delivery->host && (host = g_queue_pop_head(&cluster->lists.due))) {
        host->delivery.queued = host->owed_addresses = false;
        if (!host->dropped)
            *delivery = (struct delivery){
                g_strdup(host->name.text), {host->contact, host->definition->manager_port}, current_list(cluster)};
        host_unref(host);
    }
    cluster_unlock(cluster);
    return delivery->host != NULL;
}

/* Torque marks the node down here, and leaves it so although it reports. We try again when it does. */
static void note_failure(struct cluster *cluster, struct host *host, char *detail, struct moment now)
{
    host->owed_addresses = true;
    host->delivery.retry_ms = now.steady_ms + (FIRST_RETRY_MS << MIN(host->delivery.failures, MAX_RETRY_DOUBLINGS));
    host->delivery.failures++;
    for (unsigned i = 0; i < host->node_count; i++)
        node_add_reason(&host->nodes[i], REASON_UNREACHABLE, now.wall, g_strdup(detail));
    cluster_cause(cluster, (struct effect){.kind = EFFECT_LOG,
                                           .name = g_strdup(host->name.text),
                                           .text = detail,
                                           .reason = REASON_UNREACHABLE});
}

void cluster_end_delivery(struct cluster *cluster, struct delivery *delivery, const char *failure, struct moment now)
{
    cluster_lock(cluster);
    struct host *host = host_table_find(&cluster->hosts, name_of(delivery->host));
    if (host && failure) {
        note_failure(cluster, host,
                     g_strdup_printf("sending the cluster addresses to port %u of %s: %s", delivery->to.port,
                                     address_format(delivery->to.address).text, failure),
                     now);
    } else if (host) {
        host->delivery.failures = 0;
        for (unsigned i = 0; i < host->node_count; i++)
            node_clear_reasons(&host->nodes[i], REASON_BIT(REASON_UNREACHABLE));
    }
    g_bytes_unref(delivery->message);
    cluster_unlock(cluster);
    g_free(delivery->host);
}

void address_list_clear(struct address_lists *lists)
{
    g_clear_pointer(&lists->current, g_bytes_unref);
    g_queue_clear_full(&lists->due, (GDestroyNotify)host_unref);
}
