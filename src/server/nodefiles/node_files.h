/* The administrator's nodes files: server_priv/nodes, then server_priv/nodes.d/NAME.nodes in the order of their names.
 * Node names compare without regard to letter case. These calls block on the disk. */
#pragma once

#include "nodefiles/definition.h"

struct node_entry {
    char *name;
    struct node_definition *definition;
};

enum node_edit_kind {
    NODE_EDIT_CREATE, /* adds a line to `nodes`, unless a file has the node */
    NODE_EDIT_DELETE,
    NODE_EDIT_SET, /* as node_definition_set; this and the rest do nothing if no file has the node */
    /* These start from what the line says then, so that a change which the administrator has made to it stays. */
    NODE_EDIT_ADD,    /* members to a list */
    NODE_EDIT_REMOVE, /* members from a list */
    NODE_EDIT_RAISE,  /* a count to at least that */
};

/* Applying a list of edits twice defines the same nodes as applying it once, so a crash can be followed by a retry. */
struct node_edit {
    enum node_edit_kind kind;
    char *node;
    char *key;
    char *value;
};

struct node_edit *node_edit_new(enum node_edit_kind kind, const char *node, const char *key, const char *value);
void node_edit_free(gpointer edit);

/* The nodes that the files would define after `edits`, a GPtrArray of struct node_edit, as a GArray of struct
 * node_entry that owns them. No file is changed. On failure the message has a line "path:line: cause" for each fault.
 */
GArray *node_files_load(const char *server_priv, const GPtrArray *edits, GError **error);

/* Applies `edits` to the files as they are now, changing no byte that need not change. If a file is changed meanwhile,
 * or the edits cannot be placed for certain, it fails and can be tried again. */
bool node_files_edit(const char *server_priv, const GPtrArray *edits, GError **error);
