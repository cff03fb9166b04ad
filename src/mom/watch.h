/* Keeps the mom's `busy` and `size` current, and has a change of either kind reported at once. */
#pragma once

#include "mom.h"

/* Watches until the process ends. */
void watch_start(struct mom *mom);
