/* Keeps the files in server_priv in step with the store, gathering changes. Only the admin thread uses it. */
#pragma once

#include "admin/plan.h"

struct scribe {
    struct store *store;
    struct cluster *cluster;
    const char *private_folder;
    struct journal journal;
    int64_t files_due_ms;  /* 0 if they are current */
    int64_t digest_due_ms; /* 0 if it is current */
    char *address_digest;
};

/* Installs `saved` in the cluster, and takes over its journal. The first three fields must be set. */
bool scribe_start(struct scribe *scribe, struct saved *saved, struct moment now, GError **error);
void scribe_clear(struct scribe *scribe);

guint64 scribe_next_edit_number(const struct scribe *scribe);

/* `plan` has been committed; this takes its edits. */
void scribe_note(struct scribe *scribe, struct plan *plan, struct moment now);

/* When there is next something to write, or 0. */
int64_t scribe_due_ms(const struct scribe *scribe);

/* Each logs a failure, and leaves the work to be tried again. */
void scribe_write_due(struct scribe *scribe, struct moment now);
void scribe_write_files(struct scribe *scribe, struct moment now);

/* Reads the nodes files and the hierarchy again. A fault in them is logged, and changes nothing. */
void scribe_reload(struct scribe *scribe, struct moment now);
