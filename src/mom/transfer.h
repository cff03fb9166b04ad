/* Copies files between this node and a place named host:path. Call these only as the user. */
#pragma once

#include "account.h"

/* Where this node sees `remote`, by $usecp or because it is on this host; else NULL. */
char *transfer_local_path(const struct order *order, const char *remote);

/* Copies a file or a folder. A file that is its own target is left alone. */
bool transfer_copy(const struct order *order, const struct account *account, const char *local, const char *remote,
                   bool is_outward, GError **error);

/* Removes a staged file, unless it may be the very file that `remote` names. A folder is never removed. */
void transfer_remove(const struct order *order, const char *local, const char *remote);
