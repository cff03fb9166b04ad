/* Reading the cluster without holding it up: references are taken under its lock, a few nodes at a time, and used
 * outside it. A slow reader thus keeps neither the lock nor old reports. */
#pragma once

#include "nodes/cluster.h"
#include "nodes/facts.h"

/* A node at one moment. Its names are valid for as long as its selection. */
struct node_view {
    struct name name;
    const char *host_name;
    struct node_definition *definition;
    struct node_record *record; /* or NULL */
    struct report *parts[PART_COUNT];
    time_t reported_at;
    unsigned state;
    unsigned np;
    unsigned gpus;
    unsigned mics;
    const struct occupancy *occupancy; /* or NULL */
    struct shared_occupancy *shared_occupancy;
    int64_t absent_since_ms; /* as in struct node_facts */
    bool is_unreachable;
    bool is_dropped;
    char *health_error; /* if it belongs in the note */
    GArray *reasons;
};

/* What a view holds beyond the cheap fields. */
enum view_extras { VIEW_REPORTS = 1, VIEW_REASONS = 2 };

/* Some nodes, in listing order. */
struct selection;

/* `id` is as in Torque: "" or "@server" for all nodes, ":property", a node, or a host for its boards. NULL if it names
 * none; a property that no node has gives an empty selection. */
struct selection *selection_new(struct cluster *cluster, const char *id);
void selection_free(struct selection *selection); /* accepts NULL */
guint selection_count(const struct selection *selection);

/* The next node, valid until the next call, or NULL after the last. `extras` must be the same each time. */
const struct node_view *selection_next(struct selection *selection, enum view_extras extras);

bool selection_id_names_one(const char *id);

/* The operator's note, from the nodes file or the store; or NULL. */
const char *node_view_own_note(const struct node_view *view);

#define HEALTH_NOTE_SEPARATOR " - "

/* Appends that note and the health error, as one. */
void node_view_show_note(const struct node_view *view, GString *out);

/* What planning a change needs to know of a host. */
struct host_view {
    char *name;
    struct node_definition *definition;
    bool is_in_file;
    bool is_in_hierarchy;
    bool has_jobs;
    bool requires_key;
    bool has_old_mom; /* from before 6.1 */
    uint64_t link;    /* the keyed connection that it reports on, or 0 */
    bool has_address;
    struct endpoint service;
};

/* `name` is a host's or a board's. False if there is none. */
bool cluster_view_host(struct cluster *cluster, const char *name, struct host_view *view);
void host_view_clear(struct host_view *view);

/* For a variable that is cleared as it goes out of scope. */
#define auto_host_view __attribute__((cleanup(host_view_clear))) struct host_view

/* Lets the host cause EFFECT_HOST_CHANGED again. Call it before looking at what has changed. */
void cluster_acknowledge_change(struct cluster *cluster, const char *host);

struct refused_sender {
    struct address address;
    struct reason reason;
    time_t last;
    unsigned long count;
};

/* A GArray of struct refused_sender, the latest first, which owns their details. */
GArray *cluster_refused_senders(struct cluster *cluster);
