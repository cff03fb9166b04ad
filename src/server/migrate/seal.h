/* How the server knows that Torque has run in its home. Torque rewrites its jobs' files when it starts, and serverdb
 * when it takes a job or a setting, or stops. The store has a digest of these. Times and places do not count, so a
 * copy of the home is as good. */
#pragma once

#include "store/store.h"

char *seal_serverdb_path(const char *private_folder);

/* Fails, and says what to do, if the seal is broken. Without a serverdb Torque cannot start, and so it never is.
 * `*is_sealed` is false for a store that has no seal yet. */
bool seal_check(struct store *store, const char *private_folder, bool *is_sealed, GError **error);

/* Adds a seal on the files as they are now, or as they will be once `serverdb`, if not NULL, is written. */
bool seal_put(struct store_batch *batch, const char *private_folder, const char *serverdb, GError **error);
