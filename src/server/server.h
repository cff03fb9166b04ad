/* The running server: its parts, and what they share.
 *
 * Event loops serve connections. The admin thread makes every durable change. Pools of workers look names up. The main
 * thread takes signals, keeps time and calls moms. The cluster has one lock and the board of jobs another; the rest
 * guard only queues. No lock is taken while another is held. */
#pragma once

#include "config/config.h"
#include "nodes/cluster.h"
#include "options.h"

#include <event2/event.h>
#include <pthread.h>

struct server {
    const struct options *options;
    char *name;
    GArray *addresses; /* those of its name; NULL if that does not resolve */
    char *user;        /* that it runs as */
    char *private_folder;
    struct cluster *cluster;
    struct board *board;
    struct admin *admin;
    struct dialer *dialer;
    struct links *links;
    struct scheduler_bell *scheduler_bell;
    struct resolver *resolver;
    struct courier *courier;
    struct vouchers *vouchers;
    struct workers *host_identifiers;
    struct workers *user_identifiers; /* apart, so that a dead DNS server does not keep local users waiting */
    GPtrArray *loops;
    struct event_base *base; /* the main thread's */

    atomic_int message_seconds; /* tcp_timeout */
    atomic_int idle_seconds;    /* tcp_incoming_timeout */
    atomic_bool accepts_ordinary_ports;
    atomic_size_t unfinished_bytes[2]; /* of strangers, and of trusted peers */

    pthread_mutex_t config_lock;
    struct config *config;
};

/* Takes the home, loads it and listens. On failure the process must end. */
bool server_start(struct server *server, const struct options *options, GError **error);

/* Serves until server_stop, then stops cleanly. */
void server_run(struct server *server);

/* Any thread may call these. */
void server_stop(struct server *server);
struct config *server_config(struct server *server); /* a new reference */
void server_set_config(struct server *server, struct config *config);
