/* Serves a server's batch requests, whichever way they came. */
#pragma once

#include "caller.h"

/* The reply goes to the caller under `tag`, now or later. */
void requests_serve(struct caller *caller, uint32_t tag, const struct batch_request *request);
