/* Connections that the server opens, from a privileged port if it can: stock daemons listen to no other. */
#pragma once

#include "engine/mom_errand.h"

#include <event2/event.h>

/* `failure` is NULL on success. */
typedef void message_sent(void *data, const char *failure);

/* Sends a message that has no reply. Calls `done` once, on `base`, perhaps before it returns. */
void send_one_way(struct event_base *base, struct endpoint to, GBytes *message, message_sent *done, void *data);

/* Carries errands to stock moms on one loop, a connection each and only a few at once to one mom. */
struct dialer *dialer_new(struct event_base *base);

/* Any thread may call it. */
void dialer_send(struct dialer *dialer, struct mom_errand *errand);
