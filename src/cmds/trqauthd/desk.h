/* Serving the callers on trqauthd's socket. There is one desk, and it lasts as long as the process. */
#pragma once

#include <event2/event.h>
#include <glib.h>
#include <stdbool.h>

/* `servers` are this host's default ones, as `host[:port]` with commas between. The loop is ended if root asks. */
bool desk_open(struct event_base *base, const char *servers, GError **error);

/* Takes the socket away. */
void desk_close(void);
