/* Turns what is asked of nodes into plans. It reads the cluster and changes nothing. */
#pragma once

#include "admin/plan.h"
#include "admin/request.h"

/* For a Manager or ModifyNode request. It succeeds for all the nodes that it names, or fails with Torque's error. */
bool node_request_plan(struct plan *plan, struct cluster *cluster, const struct config *config,
                       const struct admin_request *request, time_t now, GError **error);

/* For what a host's reports have shown: its slots, more GPUs, that it uses its key, that it has woken. */
void node_reports_plan(struct plan *plan, struct cluster *cluster, const struct config *config, const char *host,
                       time_t now);
