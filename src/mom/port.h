/* What the two ports of a mom without a key have in common. */
#pragma once

#include "mom.h"

#include <event2/listener.h>

#define PORT_NOT_A_SERVER "it is not from one of this mom's servers"

/* Listens until the process ends. `accepted` gets the mom as its data. */
bool port_listen(struct mom *mom, uint16_t port, evconnlistener_cb accepted, GError **error);

/* The link to the server at `peer`, or NULL. */
struct link *port_find_server(const struct mom *mom, struct address peer);

void port_log_refusal(struct address peer, const char *cause);
