/* The thread that makes every durable change: it owns the store, the engine and the files in server_priv. What arrives
 * while it commits goes into the next commit together. */
#pragma once

#include "admin/request.h"
#include "server.h"

/* Opens the store, and loads the server's config and cluster from the home. */
struct admin *admin_open(struct server *server, GError **error);
void admin_start(struct admin *admin);

/* Finishes what was submitted, writes the files and closes the store. Later requests are refused. */
void admin_stop(struct admin *admin);

/* Any thread may call these. `request` must stay valid until it is done. */
void admin_submit(struct admin *admin, struct admin_request *request);
void admin_submit_job_request(struct admin *admin, struct admin_request *request);
void admin_follow_reports(struct admin *admin, const char *host);
void admin_wake(struct admin *admin);
void admin_reload(struct admin *admin);
