/* What a mom's message does to the nodes. The lock is taken once a message, mostly to swap pointers. */
#include "nodes/cluster_private.h"
#include "nodes/plugin.h"

/* What an accepted report disproves. */
#define REASONS_FOR_NO_REPORTS                                                                                         \
    (REASON_BIT(REASON_SILENT) | REASON_BIT(REASON_DISCONNECTED) | REASON_BIT(REASON_UNRESOLVED) |                     \
     REASON_BIT(REASON_MISNAMED) | REASON_BIT(REASON_BOARDS) | REASON_BIT(REASON_UNKNOWN_SENDER) |                     \
     REASON_BIT(REASON_ORDINARY_PORT) | REASON_BIT(REASON_KEY_REQUIRED) | REASON_BIT(REASON_BAD_KEY) |                 \
     REASON_BIT(REASON_UNROUTED) | REASON_BIT(REASON_CALL_FAILED) | REASON_BIT(REASON_BAD_MESSAGE))

struct ingest {
    struct cluster *cluster;
    struct host *sender;
    struct address source;
    struct moment now;
    GPtrArray *reports; /* also takes those that are displaced, to be freed after the lock */
};

static void announce_change(struct cluster *cluster, struct host *host)
{
    if (host->change_announced)
        return;
    host->change_announced = true;
    cluster_cause(cluster, (struct effect){.kind = EFFECT_HOST_CHANGED, .name = g_strdup(host->name.text)});
}

static void replace_part(struct ingest *ingest, struct node *node, enum report_part part, struct report *report)
{
    if (node->parts[part])
        g_ptr_array_add(ingest->reports, node->parts[part]);
    node->parts[part] = report_ref(report);
}

static bool has_same_gpus(const struct report *old, const struct report *report)
{
    return old && old->facts.gpu_count == report->facts.gpu_count &&
           memcmp(old->gpus, report->gpus, report->facts.gpu_count * sizeof(*report->gpus)) == 0;
}

static void take_gpus(struct ingest *ingest, struct node *node, struct report *report)
{
    unsigned before = node_gpu_count(node);

    /* The node has restarted, and its cards may be others. */
    if (report->facts.first_update && node->gpu_ids) {
        node->gpu_id_count = 0;
        replace_part(ingest, node, PART_GPUS, NULL);
    }
    if (report_has(report, PART_GPUS)) {
        node_index_gpus(node, report);
        if (ingest->cluster->is_watched && !has_same_gpus(node->parts[PART_GPUS], report))
            watch_node(ingest->cluster, node);
        replace_part(ingest, node, PART_GPUS, report);
    }
    if (node_gpu_count(node) == before)
        return;
    node_check_gpu_count(node, ingest->now.wall);
    if (!node->host->has_boards && node_gpu_count(node) > node_declared_gpus(node))
        announce_change(ingest->cluster, node->host);
}

static void take_hardware(struct ingest *ingest, struct node *node, struct report *report)
{
    take_gpus(ingest, node, report);
    if (report_has(report, PART_MICS)) {
        if (report->facts.mic_count > node->reported_mics)
            watch_node(ingest->cluster, node);
        node->reported_mics = MAX(node->reported_mics, report->facts.mic_count);
        replace_part(ingest, node, PART_MICS, report);
    }
    if (report_has(report, PART_LAYOUT))
        replace_part(ingest, node, PART_LAYOUT, report);
    if (report_has(report, PART_PLUGIN)) {
        if (node->parts[PART_PLUGIN])
            plugin_values_inherit(report->plugin_values, node->parts[PART_PLUGIN]->plugin_values);
        replace_part(ingest, node, PART_PLUGIN, report);
    }
}

static void take_ncpus(struct ingest *ingest, struct node *node, unsigned ncpus)
{
    if (!ingest->cluster->policy.auto_node_np || ncpus == 0 || ncpus == node->np)
        return;
    node->np = ncpus;
    watch_node(ingest->cluster, node);
    if (!node->host->has_boards)
        announce_change(ingest->cluster, node->host);
}

/* It becomes part of the note, which is one line. */
static char *copy_health_error(struct span error)
{
    GString *text = g_string_new(NULL);
    struct span line;

    error.length = MIN(error.length, REASON_MAX_DETAIL);
    while (span_split(&error, '\n', &line))
        span_append(text, line);
    return g_string_free(text, FALSE);
}

static void take_health_and_state(struct ingest *ingest, struct node *node, const struct report *report)
{
    struct host *host = node->host;

    if (host == ingest->sender)
        host->announced_down = false;
    if (report->facts.health_error.length && ingest->cluster->policy.down_on_error) {
        cluster_take_down(ingest->cluster, node, REASON_HEALTH, ingest->now.wall,
                          copy_health_error(report_extent(report, report->facts.health_error)));
        if (!host->announced_down)
            node_clear_reasons(node, REASON_BIT(REASON_SHUT_DOWN));
        return;
    }
    node_clear_reasons(node, REASON_BIT(REASON_HEALTH));
    if (!host->announced_down)
        node_take_state(node, report->facts.state, ingest->now.wall);
}

/* Returns the report that `report` displaces. */
static struct report *take_report(struct ingest *ingest, struct node *node, struct report *report)
{
    struct host *host = node->host;
    struct report *displaced = node->parts[PART_STATUS];
    unsigned old_state = node->state, old_reasons = node->reason_bits;

    __builtin_prefetch(displaced, 1); /* it is freed next, and has long left the cache */
    node->parts[PART_STATUS] = report;
    node->reported_at = ingest->now.wall;
    node->heard_ms = ingest->now.steady_ms;
    node_clear_reasons(node, REASONS_FOR_NO_REPORTS);
    take_health_and_state(ingest, node, report);
    take_ncpus(ingest, node, report->facts.ncpus);
    if (report->facts.parts > (1U << PART_STATUS) || report->facts.first_update)
        take_hardware(ingest, node, report);
    if (!displaced || report->facts.first_update || node->state != old_state || node->reason_bits != old_reasons)
        watch_node(ingest->cluster, node);
    if (report->facts.lists_jobs || node->occupancy)
        watch_add_news(ingest->cluster, node, NEWS_OF_JOBS);

    if (node->record && node_record_shows_waking(node->record, ingest->now.wall))
        announce_change(ingest->cluster, host);
    if (report->facts.first_update) {
        host->owed_addresses = true;
        host->delivery.retry_ms = 0;
    }
    if (host->owed_addresses)
        address_list_offer(ingest->cluster, host, ingest->now);
    return displaced;
}

static struct host *refuse_unknown_name(struct ingest *ingest, const struct report *report, bool is_first)
{
    struct host *sender = ingest->sender;
    struct span name = report_extent(report, report->facts.name);

    /* We chose an adopted host's name, so it cannot be wrong. */
    if (is_first && sender->origin == ORIGIN_ADOPTED)
        return sender;
    if (is_first)
        refusal_note(ingest->cluster, ingest->source, sender, REASON_MISNAMED, ingest->now.wall,
                     "the mom of %s says node=%.*s, which is not a node", sender->name.text, SPAN_ARGS(name));
    else
        refusal_note(ingest->cluster, ingest->source, NULL, REASON_UNKNOWN_NODE, ingest->now.wall,
                     "%s relays reports for %.*s, which is not a node", sender->name.text, SPAN_ARGS(name));
    return NULL;
}

/* The host that a section names, or NULL if the section must be skipped. */
static struct host *find_host(struct ingest *ingest, const struct report *report, bool is_first, struct node **board)
{
    struct host *host = host_table_find_any(&ingest->cluster->hosts, report_name(report), board);

    if (!host)
        return refuse_unknown_name(ingest, report, is_first);
    if (host == ingest->sender || trust_allows_relay(ingest->cluster, ingest->sender, host))
        return host;
    refusal_note(ingest->cluster, ingest->source, host, REASON_UNROUTED, ingest->now.wall,
                 "%s relays reports for %s, which %s", ingest->sender->name.text, host->name.text,
                 ingest->cluster->hierarchy ? "mom_hierarchy does not put below it" : "has a key");
    return NULL;
}

static struct node *find_node(struct ingest *ingest, struct host *host, struct node *named_board,
                              const struct report *report)
{
    const struct report_facts *facts = &report->facts;

    if (facts->has_board && host->has_boards && facts->board < host->node_count)
        return &host->nodes[facts->board];
    if (!facts->has_board && (named_board || !host->has_boards))
        return named_board ? named_board : &host->nodes[0];
    if (facts->has_board)
        refusal_note(ingest->cluster, ingest->source, host, REASON_BOARDS, ingest->now.wall,
                     "the mom of %s reports the board numa%u, but num_node_boards is %u", host->name.text, facts->board,
                     host->definition->board_count);
    else
        refusal_note(ingest->cluster, ingest->source, host, REASON_BOARDS, ingest->now.wall,
                     "the mom of %s reports no boards, but num_node_boards is %u", host->name.text, host->node_count);
    return NULL;
}

static void take_status(struct ingest *ingest)
{
    struct host *host = ingest->sender;

    for (guint i = 0, count = ingest->reports->len; i < count; i++) {
        struct report *report = ingest->reports->pdata[i];
        struct node *board = NULL;

        if (report->facts.has_name)
            host = find_host(ingest, report, i == 0, &board);

        struct node *node = host ? find_node(ingest, host, board, report) : NULL;
        if (node) {
            struct report *displaced = take_report(ingest, node, report);
            ingest->reports->pdata[i] = displaced;
        }
    }
}

static void take_update(struct ingest *ingest, struct node *node, uint32_t bits)
{
    time_t now = ingest->now.wall;

    if (bits & NODE_DOWN) {
        cluster_take_down(ingest->cluster, node, REASON_SHUT_DOWN, now, g_strdup("its mom said that it was stopping"));
    } else if (!(node->reason_bits & REASON_BIT(REASON_HEALTH)) && (bits == 0 || bits & NODE_BUSY)) {
        /* News of the load, which does not lift a health error. A node that it brings up must expire again. */
        if (node->state & NODE_DOWN)
            node->heard_ms = ingest->now.steady_ms;
        node_take_state(node, bits ? REPORTED_BUSY : REPORTED_FREE, now);
    }
    if (bits & NODE_UNKNOWN)
        node_take_state(node, REPORTED_UNKNOWN, now);
    watch_node(ingest->cluster, node);
    node->host->announced_down = node->reason_bits & REASON_BIT(REASON_SHUT_DOWN);
}

static void take_link(struct cluster *cluster, struct host *host, const struct sender *sender)
{
    host->link = sender->link;
    if (!sender->keyed_node)
        host->contact = sender->endpoint.address;
    else if (!host->record->key_used)
        announce_change(cluster, host);
}

enum verdict cluster_take_message(struct cluster *cluster, struct sender *sender, struct message *message,
                                  struct moment now)
{
    struct ingest ingest = {cluster, NULL, sender->endpoint.address, now, message->reports};
    enum verdict verdict;

    cluster_lock(cluster);
    struct host *host = ingest.sender = trust_identify(cluster, sender, message, now, &verdict);
    if (host && message->command == IS_STATUS) {
        take_link(cluster, host, sender);
        take_status(&ingest);
    }
    for (unsigned i = 0; host && message->command == IS_UPDATE && i < host->node_count; i++)
        take_update(&ingest, &host->nodes[i], message->state);
    cluster_unlock(cluster);
    return verdict;
}

void ingest_lose_link(struct cluster *cluster, struct host *host, const char *cause, struct moment now)
{
    host->link = 0;
    for (unsigned i = 0; i < host->node_count && !host->announced_down; i++)
        cluster_take_down(cluster, &host->nodes[i], REASON_DISCONNECTED, now.wall, g_strdup(cause));
}

void cluster_lose_link(struct cluster *cluster, const struct sender *sender, const char *cause, struct moment now)
{
    cluster_lock(cluster);
    struct host *host = host_table_find(&cluster->hosts, name_of(sender->keyed_node));
    /* Otherwise the mom has connected again since. */
    if (host && host->link == sender->link)
        ingest_lose_link(cluster, host, cause, now);
    cluster_unlock(cluster);
}
