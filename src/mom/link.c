#include "link.h"
#include "batch_stream.h"
#include "channel.h"
#include "is.h"
#include "log.h"
#include "obits.h"
#include "requests.h"
#include "status.h"
#include "worker.h"

#include <errno.h>

enum { FIRST_RETRY_MS = 100, LAST_RETRY_MS = 4000 };

struct link {
    struct mom *mom;
    char *name, *host;
    uint16_t port;

    struct worker *resolver;
    GArray *found; /* these two are the resolver's while it runs */
    GError *lookup_error;
    GArray *addresses; /* the last that were found, or NULL */
    unsigned turn;     /* which of them to try */

    struct channel *channel; /* or NULL */
    struct caller *caller;   /* for the requests on a keyed channel, or NULL */
    struct event *timer;     /* for the next report or attempt */
    int retry_ms;
    bool in_touch; /* the last attempt succeeded */
    bool first_update;
    bool changed; /* since the report that is under way was written */
    bool stopping;
};

/* A request of a link without a key, which has a connection to itself. */
struct call {
    struct obits *obits;
    uint32_t tag;
};

static void close_channel(struct link *link)
{
    g_clear_pointer(&link->caller, caller_end);
    g_clear_pointer(&link->channel, channel_close);
}

static void wake_in(struct link *link, long milliseconds)
{
    evtimer_add(link->timer, (&(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000}));
}

static void end_loop_if_all_stopped(const struct mom *mom)
{
    for (guint i = 0; i < mom->links->len; i++) {
        const struct link *link = mom->links->pdata[i];
        if (!link->stopping || link->channel)
            return;
    }
    event_base_loopexit(mom->base, NULL);
}

static void on_broken(void *data, const char *cause)
{
    struct link *link = data;

    if (!link->stopping)
        log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, link->host, cause, "cannot report to %s port %u: %s",
                      link->host, link->port, cause);
    close_channel(link);
    if (link->stopping) {
        end_loop_if_all_stopped(link->mom);
        return;
    }
    link->turn += !link->in_touch;
    link->in_touch = false;
    /* The jitter keeps a cluster's moms from all coming back in the same instant. */
    wake_in(link, g_random_int_range(link->retry_ms / 2, link->retry_ms));
    link->retry_ms = MIN(2 * link->retry_ms, LAST_RETRY_MS);
}

static void send_report(struct link *link)
{
    g_autoptr(GString) message = g_string_new(NULL);

    status_write(message, link->mom, link, link->first_update, channel_local_address(link->channel));
    channel_send_report(link->channel, message);
    link->changed = false;
}

static bool send_goodbye(struct link *link)
{
    g_autoptr(GString) message = g_string_new(NULL);

    is_write_mom_header(message, IS_UPDATE, link->mom->service_port, link->mom->manager_port);
    dis_write_unsigned(message, NODE_DOWN);
    return channel_send_last(link->channel, message);
}

static void on_opened(void *data)
{
    struct link *link = data;

    if (link->stopping)
        send_goodbye(link);
    else
        send_report(link);
}

static void on_acknowledged(void *data)
{
    struct link *link = data;

    if (!link->in_touch) {
        log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, link->host, "reporting to %s port %u", link->host, link->port);
        obits_repeat(link->mom->obits, link);
    }
    link->in_touch = true;
    link->retry_ms = FIRST_RETRY_MS;
    if (link->mom->key)
        link->first_update = false;
    else
        close_channel(link);
    wake_in(link, link->changed ? 0 : link->mom->config->status_update_time * 1000L);
}

static void send_reply(void *channel, uint32_t tag, const GString *reply)
{
    channel_send_tagged(channel, DIS_PROTOCOL_REPLY, tag, reply);
}

static void on_requested(void *data, uint32_t tag, const struct batch_request *request)
{
    struct link *link = data;

    if (!link->caller)
        link->caller = caller_new(link->mom, link, send_reply, link->channel);
    requests_serve(link->caller, tag, request);
}

static void on_replied(void *data, uint32_t tag, int code)
{
    const struct link *link = data;

    obits_take_reply(link->mom->obits, tag, code);
}

static struct endpoint server_of(const struct link *link)
{
    struct address address = g_array_index(link->addresses, struct address, link->turn % link->addresses->len);

    return (struct endpoint){address, link->port};
}

static void connect_to_server(struct link *link)
{
    static const struct channel_handlers handlers = {on_opened, on_acknowledged, on_requested, on_replied, on_broken};

    link->channel = channel_open(link->mom, server_of(link), &handlers, link);
    if (!link->channel)
        on_broken(link, strerror(errno));
}

static void look_up(void *data)
{
    struct link *link = data;

    link->found = address_resolve(link->host, NULL, &link->lookup_error);
}

static void on_looked_up(void *data)
{
    struct link *link = data;
    g_autoptr(GError) error = g_steal_pointer(&link->lookup_error);
    bool first_found = link->found && !link->addresses;

    if (link->found) {
        g_clear_pointer(&link->addresses, g_array_unref);
        link->addresses = g_steal_pointer(&link->found);
    }
    if (link->stopping)
        return;
    if (first_found)
        wake_in(link, 0);
    else if (!link->addresses)
        on_broken(link, error->message);
}

/* A server that fails may have moved, so its name is looked up again. Meanwhile the old addresses serve. */
static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct link *link = data;

    if (link->channel) {
        if (channel_is_ready(link->channel))
            send_report(link);
        return;
    }
    if (!link->addresses || link->retry_ms > FIRST_RETRY_MS)
        worker_start(link->resolver);
    if (link->addresses)
        connect_to_server(link);
    else
        wake_in(link, LAST_RETRY_MS);
}

struct link *link_new(struct mom *mom, const char *server, uint16_t default_port)
{
    struct link *link = g_new(struct link, 1);

    *link = (struct link){.mom = mom, .port = default_port, .retry_ms = FIRST_RETRY_MS, .first_update = true};
    link->name = g_strdup(server);
    link->host = endpoint_split(server, &link->port, NULL);
    link->resolver = worker_new(mom->base, look_up, on_looked_up, link);
    link->timer = evtimer_new(mom->base, on_timer, link);
    wake_in(link, 0);
    return link;
}

const char *link_name(const struct link *link)
{
    return link->name;
}

static void on_call_answered(void *data, int code)
{
    g_autofree struct call *call = data;

    obits_take_reply(call->obits, call->tag, code);
}

static bool call_server(const struct link *link, uint32_t tag, const struct batch_request *request)
{
    const struct mom *mom = link->mom;
    int fd = endpoint_connect(server_of(link), mom->address, mom->privileged_ports);

    if (fd >= 0)
        batch_call(mom->base, fd, request, on_call_answered,
                   g_memdup2(&(struct call){mom->obits, tag}, sizeof(struct call)));
    return fd >= 0;
}

bool link_send_request(struct link *link, uint32_t tag, const struct batch_request *request)
{
    if (!link->in_touch || link->stopping)
        return false;
    if (!link->mom->key)
        return call_server(link, tag, request);

    g_autoptr(GString) message = g_string_new(NULL);
    batch_request_write(message, request);
    channel_send_tagged(link->channel, DIS_PROTOCOL_REQUEST, tag, message);
    return true;
}

void link_report_now(struct link *link)
{
    link->changed = true;
    if (link->in_touch && !link->stopping)
        wake_in(link, 0);
}

/* A server on this host may be named by one loopback address and connect from another. */
bool link_leads_to(const struct link *link, struct address peer)
{
    return address_list_has(link->addresses, peer) ||
           (link->addresses && address_is_loopback(peer) &&
            address_is_loopback(g_array_index(link->addresses, struct address, 0)));
}

void link_note_cluster_addresses(struct link *link)
{
    link->first_update = false;
}

void link_stop(struct link *link)
{
    link->stopping = true;
    evtimer_del(link->timer);
    if (!link->mom->key || (link->channel && !send_goodbye(link)))
        close_channel(link);
    if (!link->mom->key && link->addresses)
        connect_to_server(link);
    end_loop_if_all_stopped(link->mom);
}
