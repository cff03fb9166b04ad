/* What pbs_server and pbs_mom do alike as they start. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Forks; only the child returns. The parent waits, and exits with 0 at daemon_ready or with the child's status if that
 * ends first. So a failed start is seen by whoever ran it. Call it before any thread is made. */
bool daemon_detach(GError **error);

/* The start has succeeded. After daemon_detach, this lets the parent go and gives up the terminal. */
void daemon_ready(void);

/* Takes the lock file until the process ends, and writes its id there. Fails, naming the holder, if one has it. */
bool daemon_lock(const char *path, GError **error);

/* Raises the limit on open files as far as is allowed, and ignores SIGPIPE and SIGXFSZ: a write to a closed
 * socket, or to a log at the limit on file size, then merely fails. */
void daemon_prepare_for_sockets(void);
