/* Taking over a home from Torque. */
#pragma once

#include "store/store.h"

/* Call it at each start, before anything is loaded from the store. The first time, it imports Torque's serverdb,
 * queues, jobs and arrays in one commit, if there are any, and leaves their files untouched. Later it fails if Torque
 * has run in the home since. What the administrator should know is appended to `notes`, a line each. */
bool import_torque_home(struct store *store, const char *private_folder, const char *server_name, GString *notes,
                        GError **error);

/* For -t create, on the empty store: Torque's files are never to be imported. */
bool import_decline(struct store *store, const char *private_folder, GError **error);

/* Does all that import_torque_home would, but for the commit. The store may be open only for reading. */
bool import_preview(struct store *store, const char *private_folder, const char *server_name, GString *notes,
                    GError **error);
