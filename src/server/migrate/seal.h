/* How the server knows that Torque has run in its home. Torque rewrites serverdb, with the time in it, when it runs,
 * and the store has a digest of the serverdb that it knows. Only content counts, so a copy of the home is as good. */
#pragma once

#include "store/store.h"

char *seal_serverdb_path(const char *private_folder);

/* Fails, and says what to do, if the seal is broken. `*is_sealed` is false for a store that has none yet. */
bool seal_check(struct store *store, const char *private_folder, bool *is_sealed, GError **error);

/* Adds a seal on the serverdb that is there now, if any. */
bool seal_put_current(struct store_batch *batch, const char *private_folder, GError **error);

/* Adds one on a serverdb that is about to be written. */
void seal_put(struct store_batch *batch, struct span serverdb);
