/* What the files that make up the cluster share. The caller of each function here holds the lock. */
#pragma once

#include "nodes/cluster.h"
#include "nodes/host_table.h"
#include "nodes/node.h"
#include "nodes/watch.h"

#include <pthread.h>

struct address_lists {
    GBytes *current;       /* NULL until it is next needed */
    GQueue due;            /* of hosts, each with a reference */
    int64_t next_round_ms; /* 0 unless membership has changed since the last */
    int64_t last_round_ms;
};

struct cluster {
    pthread_mutex_t lock;
    struct host_table hosts;
    GHashTable *records; /* of struct node_record, by name */
    GArray *hierarchy;
    struct cluster_policy policy;
    struct moment started;
    bool loaded;
    int64_t next_expiry_ms;
    int64_t next_lookup_retry_ms;
    unsigned first_lookups; /* hosts whose names have yet to be tried */
    GHashTable *adoptions;  /* the addresses that are being named */
    GQueue refusals;        /* of struct refused_sender, the latest first */
    struct address_lists lists;
    GPtrArray *news[NEWS_COUNT]; /* of nodes, each with a reference to its host; NULL while there are none */
    bool is_watched;             /* somebody reads NEWS_OF_FACTS */
    bool has_lost_hosts;
    GArray *effects; /* waiting for the lock to be released */
    effect_handler *handler;
    void *handler_data;
};

static inline void cluster_lock(struct cluster *cluster)
{
    pthread_mutex_lock(&cluster->lock);
}

/* Releases the lock, then carries out the effects. */
void cluster_unlock(struct cluster *cluster);

/* Takes over the effect's strings. */
void cluster_cause(struct cluster *cluster, struct effect effect);

/* Takes a node down, and logs it if that reason is new. */
void cluster_take_down(struct cluster *cluster, struct node *node, enum reason_kind kind, time_t now, char *detail);

/* membership.c */
struct host *membership_define(struct cluster *cluster, const char *name, struct node_definition *definition,
                               enum host_origin origin, struct moment now);

/* watch.c */
void watch_add_news(struct cluster *cluster, struct node *node, enum news kind);
void watch_host(struct cluster *cluster, struct host *host);

/* Something has changed that struct node_facts may show. */
static inline void watch_node(struct cluster *cluster, struct node *node)
{
    if (cluster->is_watched)
        watch_add_news(cluster, node, NEWS_OF_FACTS);
}

/* view.c: takes over `nodes`, which may be NULL. */
struct selection *selection_of(struct cluster *cluster, GPtrArray *nodes);

/* marks.c */
void marks_attach(struct cluster *cluster, struct host *host);

/* ingest.c */
void ingest_lose_link(struct cluster *cluster, struct host *host, const char *cause, struct moment now);

/* lookup.c */
void lookup_start(struct cluster *cluster, struct host *host);
void lookup_again(struct cluster *cluster, struct host *host);
void lookup_forget(struct cluster *cluster, const struct host *host);
void lookup_retry_failed(struct cluster *cluster, struct moment now);

/* Each is true while a message should wait: one that names a host which is not at its source, and one from an address
 * that no host has. */
bool lookup_awaits_host(struct cluster *cluster, struct host *host, const struct sender *sender, struct moment now);
bool lookup_awaits_stranger(struct cluster *cluster, bool names_host, struct sender *sender,
                            const struct message *message);

/* trust.c */

/* The host that sent the message, or NULL with a verdict. */
struct host *trust_identify(struct cluster *cluster, struct sender *sender, const struct message *message,
                            struct moment now, enum verdict *verdict);
bool trust_accepts_port(const struct cluster *cluster, const struct sender *sender);
bool trust_allows_relay(const struct cluster *cluster, const struct host *relay, const struct host *other);

/* refusal.c */

/* Lists and logs a refusal, and makes it a reason of `blamed` unless that is NULL. */
void refusal_note(struct cluster *cluster, struct address sender, struct host *blamed, enum reason_kind kind,
                  time_t now, const char *format, ...) G_GNUC_PRINTF(6, 7);

/* Whom to blame for a message that anybody may have sent: a host that is reporting well has nothing to explain. */
static inline struct host *host_if_down(struct host *host)
{
    return host && host->nodes[0].state & NODE_DOWN ? host : NULL;
}

void refusal_forget_old(struct cluster *cluster, time_t now);
void refusal_free(gpointer refusal);

/* address_list.c */
void address_list_changed(struct cluster *cluster, struct moment now);
void address_list_start_round(struct cluster *cluster, struct moment now);

/* The host has been heard from and is owed the list. */
void address_list_offer(struct cluster *cluster, struct host *host, struct moment now);
void address_list_clear(struct address_lists *lists);
