/* Where a mom without a key takes its servers' batch requests. */
#pragma once

#include "mom.h"

/* Listens until the process ends. */
bool service_port_listen(struct mom *mom, GError **error);
