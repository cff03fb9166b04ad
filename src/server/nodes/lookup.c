/* When the hosts' names are looked up, and what a message from an unknown address waits for. */
#include "nodes/cluster_private.h"

enum {
    RETRY_MS = 30 * MS_PER_SECOND,
    MAX_RETRY_DOUBLINGS = 4,
    MIN_INTERVAL_MS = 250, /* however many reports ask */
};

static bool is_untried(const struct host *host)
{
    return host->lookup.started_ms == 0;
}

static void ask(struct cluster *cluster, struct host *host, enum lookup_state state)
{
    host->lookup.state = state;
    cluster_cause(cluster, (struct effect){.kind = state == LOOKUP_HURRIED ? EFFECT_LOOK_UP_NOW : EFFECT_LOOK_UP,
                                           .name = g_strdup(host->name.text)});
}

void lookup_start(struct cluster *cluster, struct host *host)
{
    cluster->first_lookups++;
    ask(cluster, host, LOOKUP_QUEUED);
}

void lookup_again(struct cluster *cluster, struct host *host)
{
    if (host->lookup.state == LOOKUP_DONE)
        ask(cluster, host, LOOKUP_QUEUED);
}

void lookup_forget(struct cluster *cluster, const struct host *host)
{
    cluster->first_lookups -= is_untried(host);
}

bool cluster_awaits_lookup(struct cluster *cluster, const char *name)
{
    cluster_lock(cluster);
    const struct host *host = host_table_find(&cluster->hosts, name_of(name));
    bool awaits = host && host->lookup.state != LOOKUP_DONE;
    cluster_unlock(cluster);
    return awaits;
}

/* Takes over `addresses`. */
static void set_addresses(struct cluster *cluster, struct host *host, GArray *addresses)
{
    host_table_set_addresses(&cluster->hosts, host, addresses);
    g_array_unref(addresses);
    host->lookup.failures = 0;
    host->chose_its_name = false;
    for (unsigned i = 0; i < host->node_count; i++)
        node_clear_reasons(&host->nodes[i], REASON_BIT(REASON_UNRESOLVED));
}

static void note_failure(struct cluster *cluster, struct host *host, const char *failure, time_t now)
{
    /* Known addresses outlast a failure of DNS, and a mom with a key needs none. */
    if (host->addresses || host->link)
        return;
    if (host->lookup.failures++ == 0)
        cluster_cause(cluster, (struct effect){.kind = EFFECT_LOG,
                                               .name = g_strdup(host->name.text),
                                               .text = g_strdup(failure),
                                               .reason = REASON_UNRESOLVED});
    for (unsigned i = 0; i < host->node_count; i++)
        node_add_reason(&host->nodes[i], REASON_UNRESOLVED, now, g_strdup(failure));
}

void cluster_take_lookup(struct cluster *cluster, const char *name, GArray *addresses, const char *failure,
                         struct moment started)
{
    g_autoptr(GArray) found = addresses;

    cluster_lock(cluster);
    struct host *host = host_table_find(&cluster->hosts, name_of(name));
    if (host && started.steady_ms >= host->lookup.started_ms) {
        lookup_forget(cluster, host);
        host->lookup.state = LOOKUP_DONE;
        host->lookup.started_ms = started.steady_ms;
        if (found)
            set_addresses(cluster, host, g_steal_pointer(&found));
        else
            note_failure(cluster, host, failure, started.wall);
    }
    cluster_unlock(cluster);
}

void lookup_retry_failed(struct cluster *cluster, struct moment now)
{
    struct host *host;

    if (now.steady_ms < cluster->next_lookup_retry_ms)
        return;
    cluster->next_lookup_retry_ms = now.steady_ms + RETRY_MS / 3;
    for (guint position = 0; (host = host_table_next(&cluster->hosts, &position));) {
        if (host->lookup.failures == 0 || host->lookup.state != LOOKUP_DONE || host->link)
            continue;
        int64_t pause_ms = (int64_t)RETRY_MS << MIN(host->lookup.failures - 1, MAX_RETRY_DOUBLINGS);
        if (now.steady_ms >= host->lookup.started_ms + pause_ms)
            ask(cluster, host, LOOKUP_QUEUED);
    }
}

/* The host may be new, or have moved: only a look-up that began after the message came can settle it. */
bool lookup_awaits_host(struct cluster *cluster, struct host *host, const struct sender *sender, struct moment now)
{
    if (host->lookup.started_ms > sender->arrived_ms)
        return false;
    if (host->lookup.state != LOOKUP_HURRIED &&
        (is_untried(host) || now.steady_ms >= host->lookup.started_ms + MIN_INTERVAL_MS))
        ask(cluster, host, LOOKUP_HURRIED);
    return true;
}

static char *copy_uname_host(const struct report *report)
{
    struct span uname = report_find(report, SPAN("uname=")), system, host;

    return span_split(&uname, ' ', &system) && span_split(&uname, ' ', &host) ? span_copy(host) : NULL;
}

static bool await_adoption(struct cluster *cluster, struct sender *sender, const struct message *message)
{
    const struct address *address = &sender->endpoint.address;

    if (g_hash_table_contains(cluster->adoptions, address))
        return true;
    if (sender->adoption_asked || host_table_count(&cluster->hosts) >= NODE_MAX_COUNT)
        return false;

    const struct report *report = message->reports->pdata[0];
    sender->adoption_asked = true;
    g_hash_table_add(cluster->adoptions, g_memdup2(address, sizeof(*address)));
    cluster_cause(cluster, (struct effect){.kind = EFFECT_ADOPT,
                                           .name = span_copy(report_extent(report, report->facts.name)),
                                           .text = copy_uname_host(report),
                                           .endpoint = {*address, message->service_port},
                                           .manager_port = message->manager_port});
    return true;
}

bool lookup_awaits_stranger(struct cluster *cluster, bool names_host, struct sender *sender,
                            const struct message *message)
{
    if (!names_host && cluster->first_lookups > 0)
        return true;
    return cluster->policy.adopt_unknown_moms && message->reports && message->reports->len > 0 &&
           message->service_port && message->manager_port && trust_accepts_port(cluster, sender) &&
           await_adoption(cluster, sender, message);
}

static struct host *define_adopted(struct cluster *cluster, const struct effect *request, const char *name,
                                   struct moment now)
{
    struct node_definition *definition = node_definition_new();

    definition->service_port = request->endpoint.port;
    definition->manager_port = request->manager_port;
    struct host *host = membership_define(cluster, name, definition, ORIGIN_ADOPTED, now);
    node_definition_unref(definition);
    return host;
}

void cluster_adopt(struct cluster *cluster, const struct effect *request, const char *name, struct moment now)
{
    struct node *board;

    cluster_lock(cluster);
    g_hash_table_remove(cluster->adoptions, &request->endpoint.address);
    if (name) {
        struct host *host = host_table_find_any(&cluster->hosts, name_of(name), &board);
        if (!host)
            host = define_adopted(cluster, request, name, now);
        /* A name that has an address is taken. */
        if (!host->addresses && !board) {
            set_addresses(cluster, host, address_list_of(request->endpoint.address));
            host->chose_its_name = true;
        }
    }
    cluster_unlock(cluster);
}

char *cluster_host_at(struct cluster *cluster, struct address address)
{
    cluster_lock(cluster);
    const struct host *host = host_table_find_by_address(&cluster->hosts, address, 0);
    char *name = host && !host->chose_its_name ? g_strdup(host->name.text) : NULL;
    cluster_unlock(cluster);
    return name;
}
