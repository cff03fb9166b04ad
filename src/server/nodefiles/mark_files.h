/* Torque's node_status and node_note in server_priv: which nodes are offline, and the operators' notes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct node_mark {
    char *node;
    unsigned state; /* NODE_OFFLINE and NODE_RESERVE */
    char *note;     /* or NULL */
};

/* An empty GArray of struct node_mark, which owns their strings. */
GArray *mark_list_new(void);

/* One mark for each name in either file. On failure the message has a line "path:line: cause" for each fault. */
GArray *mark_files_load(const char *server_priv, GError **error);

/* Makes both files say what `marks` does. A file that says so already is left alone. */
bool mark_files_save(const char *server_priv, const GArray *marks, GError **error);
