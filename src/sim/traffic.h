/* Sends a fleet's reports to a server, a connection a message, as stock moms do. */
#pragma once

#include "fleet.h"

#include <event2/event.h>

struct jobs;

struct traffic_plan {
    struct endpoint server;
    bool privileged_ports;
    unsigned connections; /* at once */
    unsigned first_round;
    unsigned rounds; /* 0 for no end */
    double interval; /* seconds that a round is spread over; 0 for flat out */
    int patience;    /* seconds that a connection may stall */
};

/* Counts are of node reports, so a relayed message counts as many. */
struct traffic_totals {
    uint64_t sent;
    uint64_t acknowledged;
    uint64_t bytes;
    double seconds;
    GHashTable *refusals; /* cause to count; the caller unrefs it */
};

/* Runs until the last round ends, or SIGINT or SIGTERM comes and the open connections have ended. `jobs` may be
 * NULL. */
struct traffic_totals traffic_run(struct event_base *base, const struct fleet *fleet, struct jobs *jobs,
                                  const struct traffic_plan *plan);
