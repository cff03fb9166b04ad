/* The server's settings and its queues, as qmgr shows them. A config never changes: a change makes a new one, so any
 * thread that holds a reference may read it. */
#pragma once

#include "batch.h"
#include "store/store.h"

#include <time.h>

struct config;
struct settings;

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

/* Adds what only the jobs can tell of the server, or of `queue` if that is not NULL, to `attributes`: total_jobs,
 * state_count, resources_assigned and next_job_number. */
struct job_figures {
    void (*add)(void *data, const char *queue, GPtrArray *attributes);
    void *data;
};

/* Writes the whole reply to BATCH_STATUS_SERVER or BATCH_STATUS_QUEUE, or fails and writes nothing. `figures` may be
 * NULL. */
bool config_write_status(const struct config *config, const struct batch_request *request,
                         const struct job_figures *figures, GString *reply, GError **error);

/* The settings of a queue, for settings.h; NULL if there is none of that name. They last as long as the config. */
const struct settings *config_queue(const struct config *config, const char *name);
const struct settings *config_server(const struct config *config);

/* What a successful request sets that the server stores but does not act on, as a sentence; or NULL. */
char *config_warning(const struct batch_request *request);

/* A server setting. One that is unset gives the value that the server then acts on, such as 600 for
 * tcp_incoming_timeout; else NULL, 0 or false. */
const char *config_text(const struct config *config, const char *name);
long config_number(const struct config *config, const char *name);
bool config_flag(const struct config *config, const char *name);
