/* A mom whose jobs stay on one node has no peers to trust, so the list is checked for its form and not kept. */
#include "manager_port.h"
#include "is.h"
#include "link.h"
#include "log.h"
#include "port.h"
#include "resource_query.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <unistd.h>

enum { STALL_SECONDS = 30, MAX_VISITS = 16 };

struct visit {
    struct mom *mom;
    struct address peer;
    bool past_header;
    bool has_asked; /* a resource query */
    size_t to_skip; /* of the current string */
};

static unsigned visit_count;

static void end_visit(struct bufferevent *stream, struct visit *visit, const char *fault)
{
    if (fault)
        port_log_refusal(visit->peer, fault);
    bufferevent_free(stream);
    g_free(visit);
    visit_count--;
}

static void note_list(const struct visit *visit)
{
    log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_NODE, visit->mom->name, "received the cluster addresses");
    for (guint i = 0; i < visit->mom->links->len; i++)
        if (link_leads_to(visit->mom->links->pdata[i], visit->peer))
            link_note_cluster_addresses(visit->mom->links->pdata[i]);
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

/* Each of these two returns true when the visit is over. */
static bool take_list(struct visit *visit, struct dis_reader *in)
{
    visit->past_header = visit->past_header || read_header(in);
    if (!visit->past_header || !read_list(visit, in))
        return false;
    note_list(visit);
    return true;
}

static bool take_query(struct bufferevent *stream, struct visit *visit, struct dis_reader *in)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    const char *start = in->at;
    bool goes_on = resource_query_answer(visit->mom->config, in, answer);

    visit->has_asked = true;
    if (evbuffer_get_length(bufferevent_get_output(stream)) > 0)
        dis_reject(in, "it does not read its answers");
    if (dis_end_group(in, start))
        bufferevent_write(stream, answer->str, answer->len);
    return !goes_on;
}

static void on_bytes(struct bufferevent *stream, void *data)
{
    struct visit *visit = data;
    struct evbuffer *input = bufferevent_get_input(stream);
    const char *bytes = (const char *)evbuffer_pullup(input, -1);
    struct dis_reader in = dis_reader_of((struct span){bytes, evbuffer_get_length(input)}), peek = in;
    bool is_query = !visit->past_header && dis_read_unsigned(&peek) == RESOURCE_QUERY_PROTOCOL;

    if ((is_query ? take_query(stream, visit, &in) : take_list(visit, &in)) || in.result == DIS_BAD)
        end_visit(stream, visit, in.fault);
    else
        evbuffer_drain(input, (size_t)(in.at - bytes));
}

static void on_end(struct bufferevent *stream, short events, void *data)
{
    struct visit *visit = data;

    end_visit(stream, visit, events & BEV_EVENT_TIMEOUT ? "it stalled" : visit->has_asked ? NULL : "it was cut short");
}

static void on_connection(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t fd, struct sockaddr *from,
                          int length G_GNUC_UNUSED, void *data)
{
    struct visit visit = {.mom = data, .peer = endpoint_from_socket((const union socket_address *)from).address};
    bool trusted = port_find_server(visit.mom, visit.peer) != NULL;

    if (!trusted || visit_count == MAX_VISITS) {
        port_log_refusal(visit.peer, trusted ? "too many connections are open" : PORT_NOT_A_SERVER);
        close(fd);
        return;
    }
    visit_count++;

    struct bufferevent *stream = bufferevent_socket_new(visit.mom->base, fd, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(stream, on_bytes, NULL, on_end, g_memdup2(&visit, sizeof(visit)));
    bufferevent_set_timeouts(stream, &(struct timeval){.tv_sec = STALL_SECONDS}, NULL);
    bufferevent_enable(stream, EV_READ);
}

bool manager_port_listen(struct mom *mom, GError **error)
{
    return port_listen(mom, mom->manager_port, on_connection, error);
}
