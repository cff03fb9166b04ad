/* The server's part of the home. */
#pragma once

#include "options.h"

char *server_home_private_folder(const char *home);
char *server_home_store_path(const char *home);

/* Makes the folders that are missing, takes the lock that keeps other servers out, and opens the log. */
bool server_home_take(const struct options *options, GError **error);

/* For -t create: empties the store, unless the home has data and there is no -f. */
bool server_home_start_afresh(const struct options *options, GError **error);

/* Writes server_name, by which this host's clients and mom find the server, unless it is there. */
bool server_home_announce(const struct options *options, const char *server_name, GError **error);
