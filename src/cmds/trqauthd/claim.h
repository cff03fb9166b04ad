/* Checking what a caller says about itself against what the kernel knows. */
#pragma once

#include "address.h"
#include "request.h"

struct tcp_connection {
    struct endpoint client, server;
};

/* Succeeds if `uid` is the request's user, and has a connection from the port that it names to the server that it
 * names. It looks up names, so it may block for long. */
bool claim_check(const struct request *request, uid_t uid, struct tcp_connection *connection, GError **error);
