/* A host is a line of the nodes file, and has one mom. A node is what pbsnodes lists: the host itself, or each of its
 * NUMA boards. Both belong to the cluster and are used only under its lock. */
#pragma once

#include "address.h"
#include "nodefiles/definition.h"
#include "nodes/facts.h"
#include "nodes/name.h"
#include "nodes/reason.h"
#include "nodes/record.h"
#include "nodes/report.h"

struct shared_occupancy {
    atomic_uint references;
    struct occupancy occupancy;
};

struct shared_occupancy *occupancy_ref(struct shared_occupancy *shared); /* both accept NULL */
void occupancy_unref(struct shared_occupancy *shared);

struct node {
    struct name name;
    struct host *host;
    struct report *parts[PART_COUNT]; /* the last report that carried each */
    time_t reported_at;
    int64_t heard_ms; /* 0 if it has never been up */
    uint8_t news;     /* a bit for each list of enum news that it is on */
    uint16_t state;   /* NODE_DOWN, NODE_BUSY and NODE_UNKNOWN; the operators' bits are in the record */
    unsigned reason_bits;
    unsigned np;
    uint16_t reported_mics;
    uint16_t gpu_id_count;
    struct node_record *record;         /* or NULL; the cluster's table holds the reference */
    GArray *reasons;                    /* NULL while there are none */
    struct shared_occupancy *occupancy; /* NULL while it has no jobs */
    uint64_t *gpu_ids; /* each card's id_hash, by index; NULL while the nodes file alone tells of GPUs */
};

/* A level of a path in mom_hierarchy. */
struct relay_place {
    unsigned path;
    unsigned level;
    struct relay_place *next;
};

/* One address of a host. These are also the entries of the table that finds hosts by address. */
struct host_address {
    struct address address;
    struct host *host;
    struct host_address *next_of_host;
    struct host_address *next_at_address; /* several moms may run on one */
};

enum lookup_state { LOOKUP_DONE, LOOKUP_QUEUED, LOOKUP_HURRIED };

struct host_lookup {
    enum lookup_state state;
    unsigned failures;
    int64_t started_ms; /* of the last one that has finished */
};

/* The sending of cluster addresses to its mom. */
struct host_delivery {
    bool queued;
    unsigned failures;
    int64_t retry_ms;
};

enum host_origin { ORIGIN_FILE, ORIGIN_HIERARCHY, ORIGIN_ADOPTED };

/* What each report touches comes last, next to its node. */
struct host {
    struct name name;
    unsigned references; /* the table's, and those of listings that are under way */
    unsigned position;   /* in the table's order */
    bool dropped;
    bool chose_its_name;  /* its address is not from a look-up, but from a mom that was adopted */
    uint8_t failed_calls; /* in a row */
    enum host_origin origin;
    time_t defined_at;
    struct host_address *addresses; /* NULL until its name resolves */
    struct address contact;         /* the one it last reported from */
    struct host_lookup lookup;
    struct host_delivery delivery;
    uint64_t link; /* the keyed connection that it reports on, or 0 */
    struct node_definition *definition;
    struct node_record *record;
    struct relay_place *relay_places;
    unsigned node_count;
    bool has_boards;
    bool announced_down; /* by IS_UPDATE: relayed reports may be older than that */
    bool owed_addresses;
    bool change_announced; /* the store has been told that reports have changed it */
    struct node nodes[];
};

/* Its nodes are down. */
struct host *host_new(const char *name, struct node_definition *definition, time_t now);
void host_unref(struct host *host);

/* Takes a new definition with the same number of boards. */
void host_redefine(struct host *host, struct node_definition *definition, time_t now);

bool host_has_jobs(const struct host *host);
bool host_has_address(const struct host *host, struct address address);

void host_add_relay_place(struct host *host, unsigned path, unsigned level);
void host_clear_relay_places(struct host *host);

static inline bool host_requires_key(const struct host *host)
{
    return host->link || (host->record && host->record->key_used);
}
