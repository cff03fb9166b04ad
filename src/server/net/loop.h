/* An event loop with a thread of its own. A connection stays on the loop that accepted it. */
#pragma once

#include "server.h"

/* Large enough that a relay's whole message usually comes in one call. */
enum { LOOP_BUFFER_SIZE = 256 << 10 };

struct loop {
    struct server *server;
    struct event_base *base;
    pthread_t thread;
    char *buffer; /* every connection receives into it, and keeps only what it cannot use yet */
};

struct loop *loop_new(struct server *server);
void loop_start(struct loop *loop);

/* Runs what is ready, and ends the thread. */
void loop_stop(struct loop *loop);
