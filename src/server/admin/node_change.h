/* What the attributes of a Manager request ask of a node, sorted by where each belongs. */
#pragma once

#include "admin/request.h"
#include "nodefiles/definition.h"
#include "nodes/record.h"

enum key_action { KEY_KEEP, KEY_ISSUE, KEY_REVOKE };

/* It points into the request. */
struct node_change {
    GPtrArray *definition_attributes;
    bool sets_values; /* one of them has =, and not += or -= */
    bool changes_slots;
    bool changes_state;
    unsigned state_clear;
    unsigned state_set;
    const struct attribute *note;
    bool changes_power;
    enum power_state power;
    enum key_action key;
};

/* Checks the names, the author's rights and the values that need no node. Clear the change whatever the result. */
bool node_change_parse(struct node_change *change, const struct admin_request *request, GError **error);
void node_change_clear(struct node_change *change);

static inline bool node_change_has_marks(const struct node_change *change)
{
    return change->changes_state || change->note || change->changes_power;
}

/* Applies the attributes that belong in the nodes file. */
bool node_change_define(const struct node_change *change, struct node_definition *definition, GError **error);
