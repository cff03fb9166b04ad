/* The sockets that the loops accept connections on. They stay open until the process ends. */
#pragma once

#include "server.h"

/* TCP. Each loop has its own socket on each address, and the kernel shares connections out. */
bool listeners_open(struct server *server, GError **error);

/* The Unix socket in the home. */
bool listeners_open_local(struct server *server, GError **error);
