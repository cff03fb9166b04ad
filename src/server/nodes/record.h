/* What the store keeps about a node or a host: the operators' marks, and its mom's key. A record outlives its node's
 * line in the nodes file. It is changed only while its maker holds the one reference. */
#pragma once

#include "attribute.h"
#include "node_key.h"
#include "nodes/name.h"

#include <stdatomic.h>
#include <time.h>

/* The numbers are those of the request to the mom. */
enum power_state { POWER_RUNNING, POWER_STANDBY, POWER_SUSPEND, POWER_SLEEP, POWER_HIBERNATE, POWER_SHUTDOWN };

/* Strings are NULL when not set. */
struct node_record {
    struct name name;
    atomic_uint references;
    unsigned state; /* NODE_OFFLINE and NODE_RESERVE */
    char *marked_by;
    time_t marked_at;
    char *note;
    enum power_state power;
    time_t power_changed_at;
    char *mac_address; /* to wake it by */
    bool has_key;
    bool key_used; /* from then on the key is required */
    struct node_key key;
};

/* A copy of `model`, which may be NULL, under `name`. */
struct node_record *node_record_new(const char *name, const struct node_record *model);
struct node_record *node_record_ref(struct node_record *record); /* both accept NULL */
void node_record_unref(struct node_record *record);

/* Whether it says nothing, and so need not be kept. */
bool node_record_is_blank(const struct node_record *record);

/* Whether a report at that time means that a node which was powered down is running again. */
bool node_record_shows_waking(const struct node_record *record, time_t reported_at);

/* `record` may be NULL. */
bool node_record_holds_key(const struct node_record *record, const struct node_key *key);

/* The stored form. */
GPtrArray *node_record_to_attributes(const struct node_record *record);
struct node_record *node_record_from_attributes(const char *name, const GPtrArray *attributes, GError **error);

const char *power_state_name(enum power_state power);
bool power_state_parse(const char *name, enum power_state *power);
