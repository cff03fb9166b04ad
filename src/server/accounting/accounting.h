/* The accounting log, in Torque's format. A record is committed with the change that it tells of, and leaves the store
 * only once it is safe in its file, so a crash neither loses nor repeats one. One thread uses it. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"

struct accounting;

enum accounting_type {
    ACCOUNT_QUEUED = 'Q',
    ACCOUNT_STARTED = 'S',
    ACCOUNT_ENDED = 'E',
    ACCOUNT_DELETED = 'D', /* `text` is who asked */
    ACCOUNT_RERUN = 'R',   /* for this and the next, `text` is the reason, or NULL */
    ACCOUNT_ABORTED = 'A',
};

/* Writes to `file` if that is not NULL, else to a file a day in `folder`. Records that the last run left in the store
 * are written out. */
struct accounting *accounting_open(struct store *store, const char *folder, const char *file, GError **error);
void accounting_close(struct accounting *accounting); /* before the store is closed; accepts NULL */

/* Puts a record in `batch`. `job` may be a draft. */
void accounting_add(struct accounting *accounting, struct store_batch *batch, enum accounting_type type,
                    const struct job *job, const char *text, bool list_each_slot, time_t now);

/* What has become of the batch. After a commit its records are in their file when this returns, but not synced. */
void accounting_end_batch(struct accounting *accounting, bool was_committed);

/* Call it about once a second. It syncs what was written, commits its removal from the store, tries again what failed,
 * and removes files older than accounting_keep_days. With nothing to do it costs nothing. */
void accounting_settle(struct accounting *accounting, const struct config *config, time_t now);
