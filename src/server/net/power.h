/* ModifyNode, which `pbsnodes -m` sends: a change of power state that the node is made to follow. */
#pragma once

#include "admin/request.h"
#include "server.h"

/* Tells the mom to sleep or wakes the node, then submits `request` so that the new state is recorded. */
void power_change(struct server *server, struct admin_request *request);
