#include "port.h"
#include "error.h"
#include "link.h"
#include "log.h"

#include <errno.h>

static bool listen_on(struct mom *mom, struct endpoint endpoint, evconnlistener_cb accepted)
{
    union socket_address local;
    socklen_t size = endpoint_to_socket(endpoint, &local);

    return evconnlistener_new_bind(mom->base, accepted, mom, LEV_OPT_REUSEABLE | LEV_OPT_CLOSE_ON_EXEC, SOMAXCONN,
                                   &local.any, (int)size) != NULL;
}

/* The IPv6 wildcard takes IPv4 too, but many clusters have IPv6 turned off. */
static bool listen_everywhere(struct mom *mom, uint16_t port, evconnlistener_cb accepted)
{
    struct address any_ipv4 = address_of_ipv4((struct in_addr){INADDR_ANY});

    return listen_on(mom, (struct endpoint){{in6addr_any}, port}, accepted) ||
           (errno == EAFNOSUPPORT && listen_on(mom, (struct endpoint){any_ipv4, port}, accepted));
}

bool port_listen(struct mom *mom, uint16_t port, evconnlistener_cb accepted, GError **error)
{
    return (mom->address ? listen_on(mom, (struct endpoint){*mom->address, port}, accepted)
                         : listen_everywhere(mom, port, accepted)) ||
           fail_errno(error, "cannot listen on port %u", port);
}

struct link *port_find_server(const struct mom *mom, struct address peer)
{
    for (guint i = 0; i < mom->links->len; i++)
        if (link_leads_to(mom->links->pdata[i], peer))
            return mom->links->pdata[i];
    return NULL;
}

void port_log_refusal(struct address peer, const char *cause)
{
    struct address_text sender = address_format(peer);

    log_throttled(LOG_CLASS_SECURITY, LOG_OBJECT_REQUEST, sender.text, cause, "message from %s refused: %s",
                  sender.text, cause);
}
