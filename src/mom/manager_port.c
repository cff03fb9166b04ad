/* A mom that runs no jobs has no peers to trust, so the list is checked for its form and not kept. */
#include "manager_port.h"
#include "error.h"
#include "is.h"
#include "link.h"
#include "log.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <unistd.h>

enum { STALL_SECONDS = 30, MAX_VISITS = 16 };

struct visit {
    struct mom *mom;
    struct address peer;
    bool past_header;
    size_t to_skip; /* of the current string */
};

static unsigned visit_count;

static void log_refusal(struct address peer, const char *cause)
{
    struct address_text sender = address_format(peer);

    log_throttled(LOG_CLASS_SECURITY, LOG_OBJECT_REQUEST, sender.text, cause, "message from %s refused: %s",
                  sender.text, cause);
}

static void end_visit(struct bufferevent *stream, struct visit *visit, const char *fault)
{
    if (fault)
        log_refusal(visit->peer, fault);
    else
        log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_NODE, visit->mom->name, "received the cluster addresses");
    for (guint i = 0; !fault && i < visit->mom->links->len; i++)
        if (link_leads_to(visit->mom->links->pdata[i], visit->peer))
            link_note_cluster_addresses(visit->mom->links->pdata[i]);
    bufferevent_free(stream);
    g_free(visit);
    visit_count--;
}

static bool read_header(struct dis_reader *in)
{
    static const uint32_t header[] = {DIS_PROTOCOL_IS, IS_VERSION, IS_CLUSTER_ADDRS};
    const char *start = in->at;

    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        if (dis_read_unsigned(in) != header[i])
            dis_reject(in, "it is not a list of cluster addresses");
    return dis_end_group(in, start);
}

/* True at the end of the list. One string may name a whole cluster, so it is passed over as it comes. */
static bool read_list(struct visit *visit, struct dis_reader *in)
{
    for (;;) {
        size_t skipped = MIN(visit->to_skip, (size_t)(in->end - in->at));
        const char *start = in->at += skipped;

        visit->to_skip -= skipped;
        if (visit->to_skip > 0)
            return false;

        uint32_t length = dis_read_unsigned(in);
        if (length == strlen(IS_END)) {
            in->at = start;
            if (span_equal(dis_read_bytes(in), SPAN(IS_END)))
                return true;
            length = 0;
        }
        if (!dis_end_group(in, start))
            return false;
        visit->to_skip = length;
    }
}

static void on_bytes(struct bufferevent *stream, void *data)
{
    struct visit *visit = data;
    struct evbuffer *input = bufferevent_get_input(stream);
    const char *bytes = (const char *)evbuffer_pullup(input, -1);
    struct dis_reader in = dis_reader_of((struct span){bytes, evbuffer_get_length(input)});

    visit->past_header = visit->past_header || read_header(&in);
    if ((visit->past_header && read_list(visit, &in)) || in.result == DIS_BAD)
        end_visit(stream, visit, in.fault);
    else
        evbuffer_drain(input, (size_t)(in.at - bytes));
}

static void on_end(struct bufferevent *stream, short events, void *data)
{
    end_visit(stream, data, events & BEV_EVENT_TIMEOUT ? "it stalled" : "it was cut short");
}

static bool is_server(const struct mom *mom, struct address peer)
{
    for (guint i = 0; i < mom->links->len; i++)
        if (link_leads_to(mom->links->pdata[i], peer))
            return true;
    return false;
}

static void on_connection(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t fd, struct sockaddr *from,
                          int length G_GNUC_UNUSED, void *data)
{
    struct visit visit = {.mom = data, .peer = endpoint_from_socket((const union socket_address *)from).address};
    bool trusted = is_server(visit.mom, visit.peer);

    if (!trusted || visit_count == MAX_VISITS) {
        log_refusal(visit.peer, trusted ? "too many connections are open" : "it is not from one of this mom's servers");
        close(fd);
        return;
    }
    visit_count++;

    struct bufferevent *stream = bufferevent_socket_new(visit.mom->base, fd, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(stream, on_bytes, NULL, on_end, g_memdup2(&visit, sizeof(visit)));
    bufferevent_set_timeouts(stream, &(struct timeval){.tv_sec = STALL_SECONDS}, NULL);
    bufferevent_enable(stream, EV_READ);
}

static bool listen_on(struct mom *mom, struct address address)
{
    union socket_address local;
    socklen_t size = endpoint_to_socket((struct endpoint){address, mom->manager_port}, &local);

    return evconnlistener_new_bind(mom->base, on_connection, mom, LEV_OPT_REUSEABLE | LEV_OPT_CLOSE_ON_EXEC, -1,
                                   &local.any, (int)size) != NULL;
}

/* The IPv6 wildcard takes IPv4 too, but many clusters have IPv6 turned off. */
static bool listen_everywhere(struct mom *mom)
{
    return listen_on(mom, (struct address){in6addr_any}) ||
           (errno == EAFNOSUPPORT && listen_on(mom, address_of_ipv4((struct in_addr){INADDR_ANY})));
}

bool manager_port_listen(struct mom *mom, GError **error)
{
    return (mom->address ? listen_on(mom, *mom->address) : listen_everywhere(mom)) ||
           fail_errno(error, "cannot listen on port %u", mom->manager_port);
}
