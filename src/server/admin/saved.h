/* All that a start reads, from the store and from server_priv, and the forms in which nodes are stored. */
#pragma once

#include "config/config.h"
#include "nodefiles/node_files.h"
#include "nodes/record.h"

/* What a reload reads again. */
struct saved_files {
    GArray *entries;   /* of struct node_entry */
    GArray *hierarchy; /* of struct hierarchy_place */
};

/* Edits that have been acknowledged and may not have reached the nodes files. They are numbered without gaps. */
struct journal {
    GPtrArray *edits; /* of struct node_edit */
    guint64 first_number;
};

struct saved {
    struct config *config;
    struct journal journal;
    struct saved_files files;
    GPtrArray *records;   /* of struct node_record */
    bool is_new;          /* the store is, so the records are from node_status and node_note */
    char *address_digest; /* of the cluster addresses that moms were last known to have */
};

/* Start with a zeroed struct, and clear it whatever the result. `error` must not be NULL. */
bool saved_load(struct saved *saved, struct store *store, const char *private_folder, const char *server_name,
                GError **error);
void saved_clear(struct saved *saved);

bool saved_files_load(struct saved_files *files, const char *private_folder, const struct journal *journal,
                      GError **error);
void saved_files_clear(struct saved_files *files);

void saved_put_record(struct store_batch *batch, const struct node_record *record);
void saved_put_edit(struct store_batch *batch, guint64 number, const struct node_edit *edit);
void saved_delete_edits(struct store_batch *batch, const struct journal *journal);

/* Once this has been committed the store is no longer new. */
void saved_put_address_digest(struct store_batch *batch, const char *digest);
