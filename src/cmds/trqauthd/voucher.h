/* Telling a server, from a privileged port, whose connection it has. */
#pragma once

#include "claim.h"

#include <event2/event.h>

/* `error` is NULL if the server believed it. */
typedef void voucher_done(const GError *error, void *context);

/* Calls `done` once, perhaps before it returns. */
void voucher_send(struct event_base *base, struct tcp_connection connection, const char *user, voucher_done *done,
                  void *context);
