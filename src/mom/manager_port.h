/* Where a mom without a key gets the cluster addresses from its servers, and pbs_sched's queries. */
#pragma once

#include "mom.h"

/* Listens until the process ends. */
bool manager_port_listen(struct mom *mom, GError **error);
