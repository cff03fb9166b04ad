/* The server's settings and its queues, as qmgr shows them. A config never changes: a change makes a new one, so any
 * thread that holds a reference may read it. */
#pragma once

#include "batch.h"
#include "store/store.h"

#include <time.h>

struct config;

enum privilege {
    PRIVILEGE_NONE,
    PRIVILEGE_GUEST, /* may read nodes, queues and the server */
    PRIVILEGE_USER,
    PRIVILEGE_OPERATOR,
    PRIVILEGE_MANAGER,
};

/* What the store holds, over Torque's defaults. */
struct config *config_load(struct store *store, const char *server_name, GError **error);
struct config *config_ref(struct config *config);
void config_unref(struct config *config); /* accepts NULL */

/* The config after a Manager request on the server or a queue; what must be stored is added to `batch`. A request
 * succeeds whole or returns NULL and adds nothing. */
struct config *config_change(const struct config *config, const struct batch_request *request, enum privilege privilege,
                             time_t now, struct store_batch *batch, GError **error);

/* Writes the whole reply to BATCH_STATUS_SERVER or BATCH_STATUS_QUEUE, or fails and writes nothing. */
bool config_write_status(const struct config *config, const struct batch_request *request, GString *reply,
                         GError **error);

/* A server setting. One that is unset gives the value that the server then acts on, such as 600 for
 * tcp_incoming_timeout; else NULL, 0 or false. */
const char *config_text(const struct config *config, const char *name);
long config_number(const struct config *config, const char *name);
bool config_flag(const struct config *config, const char *name);
