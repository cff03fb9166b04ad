/* The nodes, and all that is known of them. Any thread may call these functions: each takes the cluster's one lock,
 * and does nothing that blocks. The time is handed in, and work for the outside world is handed out as effects. */
#pragma once

#include "address.h"
#include "moment.h"
#include "nodefiles/node_files.h"
#include "nodes/message.h"
#include "nodes/reason.h"
#include "nodes/record.h"

struct cluster;

enum effect_kind {
    EFFECT_LOG,           /* `text` happened to `name`, a node or a sender's address, for `reason` */
    EFFECT_LOOK_UP,       /* resolve `name` and call cluster_take_lookup */
    EFFECT_LOOK_UP_NOW,   /* the same, before others: a report is waiting */
    EFFECT_ADOPT,         /* find a name for the mom at `endpoint` and call cluster_adopt */
    EFFECT_HOST_CHANGED,  /* reports have changed what should be stored about the host `name` */
    EFFECT_NEWS,          /* selection_of_news has some */
    EFFECT_ADDRESSES_DUE, /* cluster_next_delivery has work */
};

struct effect {
    enum effect_kind kind;
    char *name;
    char *text; /* EFFECT_ADOPT: the host name in uname=, where `name` is that in node= */
    enum reason_kind reason;
    struct endpoint endpoint; /* with the service port */
    uint16_t manager_port;
};

/* Called on the thread that caused the effect, after the lock has been released. */
typedef void effect_handler(void *data, const struct effect *effect);

struct cluster_policy {
    unsigned check_seconds; /* node_check_rate */
    bool down_on_error;
    bool note_append_on_error;
    bool auto_node_np;
    bool accept_ordinary_ports;
    bool accept_unrouted_relays;
    bool adopt_unknown_moms;        /* -e */
    bool addresses_on_request_only; /* -n */
    bool addresses_held_at_start;   /* -c */
};

struct cluster *cluster_new(effect_handler *handler, void *data, struct moment now);
void cluster_free(struct cluster *cluster);
void cluster_set_policy(struct cluster *cluster, const struct cluster_policy *policy);

/* Call it about once a second: silent nodes go down, failed look-ups are repeated, cluster addresses fall due. */
void cluster_tick(struct cluster *cluster, struct moment now);

/* --- Messages from moms --- */

struct sender {
    struct endpoint endpoint;
    char *keyed_node; /* on a keyed connection, the node whose key it has shown; else NULL */
    struct node_key key;
    uint64_t link;      /* tells keyed connections apart */
    int64_t arrived_ms; /* when the message was whole */
    bool adoption_asked;
};

enum verdict {
    VERDICT_DONE,    /* applied, or refused and noted: acknowledge it either way */
    VERDICT_WAIT,    /* a look-up must come first: offer it again shortly */
    VERDICT_HANG_UP, /* the sender's key no longer holds */
};

/* Unless the verdict is to wait, the message is left holding reports that are no longer needed: clear it. */
enum verdict cluster_take_message(struct cluster *cluster, struct sender *sender, struct message *message,
                                  struct moment now);

/* Whether a message that is still arriving can be from a mom that we trust. */
bool cluster_knows_sender(struct cluster *cluster, const struct sender *sender, const struct message *message);

/* Notes and logs a message that never came to be taken. */
void cluster_note_refusal(struct cluster *cluster, struct address sender, enum reason_kind kind, const char *cause,
                          struct moment now);

/* Where a mom's batch request came from: a privileged port of `address`, or the keyed connection of a node. */
struct mom_origin {
    struct address address;
    const char *keyed_node;
};

enum mom_standing { MOM_UNKNOWN, MOM_OF_OTHER, MOM_OF_NODE };

/* `node` may be NULL. So may `known_address`, an address that its mom has had. */
enum mom_standing cluster_judge_mom(struct cluster *cluster, const struct mom_origin *origin, const char *node,
                                    const struct address *known_address);

bool cluster_find_key(struct cluster *cluster, const char *host, struct node_key *key);

/* A keyed connection has ended. */
void cluster_lose_link(struct cluster *cluster, const struct sender *sender, const char *cause, struct moment now);

/* --- Membership --- */

/* Makes the hosts those of `entries` and `hierarchy`, from node_files_load and hierarchy_load, in that order. Hosts
 * that stay keep their status. */
void cluster_define_all(struct cluster *cluster, const GArray *entries, GArray *hierarchy, struct moment now);

/* Fails, naming them, if that would drop hosts that have jobs or change their boards. */
bool cluster_check_reload(struct cluster *cluster, const GArray *entries, const GArray *hierarchy, GError **error);

/* Creates or changes one host. */
void cluster_define(struct cluster *cluster, const char *host, struct node_definition *definition, struct moment now);
void cluster_drop(struct cluster *cluster, const char *host, struct moment now);

guint cluster_host_count(struct cluster *cluster);

/* Gives every node at least `np` slots, in memory only. */
void cluster_raise_slots(struct cluster *cluster, unsigned np);
void cluster_reset_slots(struct cluster *cluster, const char *host);

/* Replaces the record of that name, whether or not there is such a node. */
void cluster_put_record(struct cluster *cluster, struct node_record *record, struct moment now);

/* A new reference, or NULL. */
struct node_record *cluster_get_record(struct cluster *cluster, const char *name);

/* An operator's change to the bits that reports also set. */
struct state_change {
    unsigned clear;
    unsigned set;
    bool is_offline; /* after the change */
    const char *author;
};

void cluster_change_state(struct cluster *cluster, const char *node, const struct state_change *change,
                          struct moment now);

/* --- Names and addresses --- */

/* Whether a look-up that was asked for is still wanted. */
bool cluster_awaits_lookup(struct cluster *cluster, const char *host);

/* The result of a look-up that began at `started`. Takes over `addresses`; if that is NULL, `failure` says why. */
void cluster_take_lookup(struct cluster *cluster, const char *host, GArray *addresses, const char *failure,
                         struct moment started);

/* Answers EFFECT_ADOPT. `name` is NULL if no usable one was found. */
void cluster_adopt(struct cluster *cluster, const struct effect *request, const char *name, struct moment now);

/* The name of a host that resolves to `address`, or NULL. The caller frees it. */
char *cluster_host_at(struct cluster *cluster, struct address address);

/* --- Cluster addresses: the list of peers that stock moms trust --- */

struct delivery {
    char *host;
    struct endpoint to;
    GBytes *message;
};

/* The caller sends the message, and then calls cluster_end_delivery, which frees the fields. */
bool cluster_next_delivery(struct cluster *cluster, struct delivery *delivery);
void cluster_end_delivery(struct cluster *cluster, struct delivery *delivery, const char *failure, struct moment now);

/* The message as it would be sent now. */
GBytes *cluster_address_list(struct cluster *cluster);

/* Running moms may hold an old list: send them all the present one. */
void cluster_announce_membership(struct cluster *cluster, struct moment now);
