/* Who sent a message, and for whom it may speak. */
#include "nodes/cluster_private.h"

#include <arpa/inet.h>

/* Debian gives a host's own name the address 127.0.1.1, yet what the host sends there comes from 127.0.0.1. */
static struct address alias_of(struct address source)
{
    bool is_localhost = address_equal(source, address_of_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)}));

    return is_localhost ? address_of_ipv4((struct in_addr){htonl(INADDR_LOOPBACK + 0x100)}) : source;
}

static bool is_at(const struct host *host, struct address source, uint16_t service_port)
{
    return host->definition->service_port == service_port &&
           (host_has_address(host, source) || host_has_address(host, alias_of(source)));
}

static struct host *find_by_address(const struct cluster *cluster, struct address source, uint16_t service_port)
{
    if (service_port == 0)
        return NULL;

    struct host *host = host_table_find_by_address(&cluster->hosts, source, service_port);
    return host ? host : host_table_find_by_address(&cluster->hosts, alias_of(source), service_port);
}

/* A mom's own section comes first, so this is nearly always the sender. */
static struct host *find_first_named(const struct cluster *cluster, const struct message *message)
{
    const struct report *report = message->reports && message->reports->len ? message->reports->pdata[0] : NULL;
    struct node *board;

    return report && report->facts.has_name ? host_table_find_any(&cluster->hosts, report_name(report), &board) : NULL;
}

static struct host *identify_by_key(struct cluster *cluster, const struct sender *sender, struct moment now)
{
    struct host *host = host_table_find(&cluster->hosts, name_of(sender->keyed_node));

    if (host && node_record_holds_key(host->record, &sender->key))
        return host;
    refusal_note(cluster, sender->endpoint.address, host, REASON_BAD_KEY, now.wall, "the key of %s has been revoked",
                 sender->keyed_node);
    return NULL;
}

static void refuse_unknown(struct cluster *cluster, const struct sender *sender, struct host *named,
                           const struct message *message, struct moment now)
{
    const struct report *first = message->reports && message->reports->len ? message->reports->pdata[0] : NULL;
    struct span name = first ? report_extent(first, first->facts.name) : SPAN("");

    refusal_note(cluster, sender->endpoint.address, host_if_down(named), REASON_UNKNOWN_SENDER, now.wall,
                 "no node has the address %s and the service port %u%s%.*s",
                 address_format(sender->endpoint.address).text, message->service_port,
                 name.length ? "; the mom there calls itself " : "", SPAN_ARGS(name));
}

bool trust_accepts_port(const struct cluster *cluster, const struct sender *sender)
{
    return endpoint_is_privileged(sender->endpoint) || cluster->policy.accept_ordinary_ports;
}

static bool check_unkeyed(struct cluster *cluster, const struct sender *sender, struct host *host,
                          const struct message *message, struct moment now)
{
    struct address source = sender->endpoint.address;

    if (host_requires_key(host)) {
        refusal_note(cluster, source, host, REASON_KEY_REQUIRED, now.wall,
                     "%s has used a key, and this message from %s came without one", host->name.text,
                     address_format(source).text);
        return false;
    }
    /* A stock mom sends IS_UPDATE from an ordinary port. */
    if (message->command == IS_STATUS && !trust_accepts_port(cluster, sender)) {
        refusal_note(cluster, source, host, REASON_ORDINARY_PORT, now.wall,
                     "it came from port %u of %s, which any user of %s can send from", sender->endpoint.port,
                     address_format(source).text, host->name.text);
        return false;
    }
    return true;
}

struct host *trust_identify(struct cluster *cluster, struct sender *sender, const struct message *message,
                            struct moment now, enum verdict *verdict)
{
    struct address source = sender->endpoint.address;
    struct host *host;

    if (sender->keyed_node) {
        host = identify_by_key(cluster, sender, now);
        *verdict = host ? VERDICT_DONE : VERDICT_HANG_UP;
        return host;
    }

    struct host *named = find_first_named(cluster, message);
    host = named && is_at(named, source, message->service_port) ? named : NULL;
    *verdict = !host && named && lookup_awaits_host(cluster, named, sender, now) ? VERDICT_WAIT : VERDICT_DONE;
    if (!host && *verdict == VERDICT_DONE)
        host = find_by_address(cluster, source, message->service_port);
    if (!host && *verdict == VERDICT_DONE && lookup_awaits_stranger(cluster, named != NULL, sender, message))
        *verdict = VERDICT_WAIT;
    if (!host && *verdict == VERDICT_DONE)
        refuse_unknown(cluster, sender, named, message, now);
    return host && check_unkeyed(cluster, sender, host, message, now) ? host : NULL;
}

static bool is_routed(const struct host *relay, const struct host *other)
{
    for (const struct relay_place *above = relay->relay_places; above; above = above->next)
        for (const struct relay_place *below = other->relay_places; below; below = below->next)
            if (below->path == above->path && below->level > above->level)
                return true;
    return false;
}

bool trust_allows_relay(const struct cluster *cluster, const struct host *relay, const struct host *other)
{
    /* Some sites keep the hierarchy on the moms alone. */
    if (!host_requires_key(other) && (!cluster->hierarchy || cluster->policy.accept_unrouted_relays))
        return true;
    return is_routed(relay, other);
}

bool cluster_knows_sender(struct cluster *cluster, const struct sender *sender, const struct message *message)
{
    cluster_lock(cluster);
    bool known =
        sender->keyed_node ||
        (trust_accepts_port(cluster, sender) &&
         (cluster->first_lookups > 0 || find_by_address(cluster, sender->endpoint.address, message->service_port)));
    cluster_unlock(cluster);
    return known;
}

enum mom_standing cluster_judge_mom(struct cluster *cluster, const struct mom_origin *origin, const char *node,
                                    const struct address *known_address)
{
    struct node *board;
    enum mom_standing standing;

    cluster_lock(cluster);
    const struct host *host = node ? host_table_find_any(&cluster->hosts, name_of(node), &board) : NULL;
    const struct host *at_address = host_table_find_by_address(&cluster->hosts, origin->address, 0);
    if (!at_address)
        at_address = host_table_find_by_address(&cluster->hosts, alias_of(origin->address), 0);

    if (origin->keyed_node)
        standing = host && g_ascii_strcasecmp(host->name.text, origin->keyed_node) == 0 ? MOM_OF_NODE : MOM_OF_OTHER;
    else if (host && (host_has_address(host, origin->address) || host_has_address(host, alias_of(origin->address)) ||
                      (known_address && address_equal(*known_address, origin->address))))
        standing = host_requires_key(host) ? MOM_UNKNOWN : MOM_OF_NODE;
    else
        standing = at_address && !(host && host->lookup.started_ms == 0) ? MOM_OF_OTHER : MOM_UNKNOWN;
    cluster_unlock(cluster);
    return standing;
}

bool cluster_find_key(struct cluster *cluster, const char *name, struct node_key *key)
{
    cluster_lock(cluster);
    const struct host *host = host_table_find(&cluster->hosts, name_of(name));
    bool found = host && host->record && host->record->has_key;
    if (found)
        *key = host->record->key;
    cluster_unlock(cluster);
    return found;
}
