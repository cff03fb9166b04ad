/* A change to nodes that has been checked but not made. It is first committed and only then installed in the cluster,
 * so nobody sees what a crash or a full disk could take back. */
#pragma once

#include "admin/saved.h"
#include "nodes/view.h"

struct plan {
    GArray *steps;
    GPtrArray *edits; /* of struct node_edit, for the nodes files */
    GPtrArray *names; /* all that it depends on, in lower case */
    char *answer;     /* text for the reply, or NULL */
};

struct plan *plan_new(void);
void plan_free(struct plan *plan);

void plan_depend_on(struct plan *plan, const char *name);

/* `in_file` is what the nodes files say of the host, as last read, or NULL if they do not have it. With `is_relative`,
 * lists are added to and taken from, and gpus only raised, whatever the files have come to say since. */
void plan_define(struct plan *plan, const char *host, const struct node_definition *in_file,
                 struct node_definition *definition, bool is_relative);

/* Gives its nodes the slots of their definition, whatever np_default or a report made of them. */
void plan_reset_slots(struct plan *plan, const char *host);
void plan_drop(struct plan *plan, const char *host);

/* Takes over the reference. */
void plan_put_record(struct plan *plan, struct node_record *record);
void plan_change_state(struct plan *plan, const char *node, struct state_change change);

/* Adds what must be stored to `batch`, numbering the edits from `*edit_number` on. */
void plan_store(const struct plan *plan, struct store_batch *batch, guint64 *edit_number);
void plan_install(const struct plan *plan, struct cluster *cluster, struct moment now);
