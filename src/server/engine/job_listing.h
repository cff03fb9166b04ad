/* The replies to requests that only read jobs: status, select and locate. They are written a piece at a time. */
#pragma once

#include "config/config.h"
#include "engine/board.h"

struct job_listing;

struct reader {
    const char *user;
    enum privilege privilege;
};

/* Writes the head of the reply; or fails with Torque's error, and writes nothing. */
struct job_listing *job_listing_start(struct board *board, const struct config *config,
                                      const struct batch_request *request, struct reader reader, time_t now,
                                      GString *out, GError **error);

/* Writes jobs until `out` has about `size` bytes. False once the reply is complete. */
bool job_listing_continue(struct job_listing *listing, GString *out, size_t size);
void job_listing_free(struct job_listing *listing); /* accepts NULL */

bool job_locate(struct board *board, const char *id, GString *out, GError **error);
