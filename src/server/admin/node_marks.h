/* Plans the changes that go into nodes' records: offline, note, power state and key. */
#pragma once

#include "admin/node_change.h"
#include "admin/plan.h"

/* What planning one request needs throughout. */
struct planning {
    struct plan *plan;
    struct cluster *cluster;
    const struct node_change *change;
    const char *author;
    time_t now;
};

/* For a host that is being created. */
bool node_marks_plan_new(const struct planning *planning, const char *host, GError **error);

/* For all of a host's nodes, or only the board `board` if that is not NULL. A mark of their line in the nodes file that
 * is changed moves into their records, and out of `definition`. */
bool node_marks_plan(const struct planning *planning, const char *host, const char *board,
                     struct node_definition *definition, GError **error);

bool node_key_plan(const struct planning *planning, const char *host, GError **error);

/* A copy of the record of that name to change, or a blank one. */
struct node_record *node_record_draft(struct cluster *cluster, const char *name);
