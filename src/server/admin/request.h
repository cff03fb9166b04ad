/* A client's request to change something. */
#pragma once

#include "config/config.h"

struct admin_request {
    const struct batch_request *batch;
    const char *author; /* user@host */
    enum privilege privilege;
    bool is_local; /* it came by the Unix socket, so the reply crosses no network */
    GString *reply;
    void (*done)(void *data); /* called, on any thread, once the reply has been written */
    void *data;
};
