#include "service_port.h"
#include "batch_stream.h"
#include "port.h"
#include "requests.h"

#include <unistd.h>

struct visit {
    struct address peer;
    struct caller *caller;
};

static void send_reply(void *connection, uint32_t tag G_GNUC_UNUSED, const GString *reply)
{
    batch_visit_reply(connection, reply);
}

static void on_request(void *data, const struct batch_request *request)
{
    const struct visit *visit = data;

    requests_serve(visit->caller, 0, request);
}

static void on_ended(void *data, const char *fault)
{
    struct visit *visit = data;

    if (fault)
        port_log_refusal(visit->peer, fault);
    caller_end(visit->caller);
    g_free(visit);
}

/* Whoever gets in can run anything as anyone, so no setting lifts either check. */
static void on_connection(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t fd, struct sockaddr *from,
                          int length G_GNUC_UNUSED, void *data)
{
    static const struct batch_visit_handlers handlers = {on_request, on_ended};
    struct mom *mom = data;
    struct endpoint peer = endpoint_from_socket((const union socket_address *)from);
    struct link *link = port_find_server(mom, peer.address);

    if (!link || !endpoint_is_privileged(peer)) {
        port_log_refusal(peer.address, link ? "it is not from a port below 1024" : PORT_NOT_A_SERVER);
        close(fd);
        return;
    }

    struct visit *visit = g_new(struct visit, 1);
    *visit = (struct visit){peer.address,
                            caller_new(mom, link, send_reply, batch_visit_new(mom->base, fd, &handlers, visit))};
}

bool service_port_listen(struct mom *mom, GError **error)
{
    return port_listen(mom, mom->service_port, on_connection, error);
}
