/* The reply to a request for the status of nodes, written a piece at a time. */
#pragma once

#include "batch.h"
#include "nodes/cluster.h"

struct listing;

/* Writes the head of the reply; or fails with Torque's error, and writes nothing. */
struct listing *listing_start(struct cluster *cluster, const struct batch_request *request, GString *out,
                              GError **error);

/* Writes nodes until `out` has about `size` bytes. False once the reply is complete. */
bool listing_continue(struct listing *listing, GString *out, size_t size);
void listing_free(struct listing *listing); /* accepts NULL */
