/* The batch protocol on plain TCP connections, as a mom speaks it, on a libevent loop. */
#pragma once

#include "address.h"
#include "batch.h"

#include <event2/event.h>

/* A server's connection. Its requests are taken one at a time, each after the reply to the one before. */
struct batch_visit;

struct batch_visit_handlers {
    void (*request)(void *data, const struct batch_request *request); /* it replies, now or later */
    void (*ended)(void *data, const char *fault);                     /* the visit is gone; NULL for a proper end */
};

/* Takes over `fd`, which must be non-blocking. */
struct batch_visit *batch_visit_new(struct event_base *base, int fd, const struct batch_visit_handlers *handlers,
                                    void *data);
void batch_visit_reply(struct batch_visit *visit, const GString *reply);

enum { BATCH_NO_ANSWER = -1 };

/* Gets the reply's code, or BATCH_NO_ANSWER. */
typedef void batch_call_handler(void *data, int code);

/* Sends one request on `fd`, from endpoint_connect, and takes that over. `answered` is called once, from the loop. */
void batch_call(struct event_base *base, int fd, const struct batch_request *request, batch_call_handler *answered,
                void *data);
