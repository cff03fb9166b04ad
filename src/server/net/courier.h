/* Takes the cluster addresses to the moms that are owed them, at a measured pace. */
#pragma once

#include "nodes/cluster.h"

#include <event2/event.h>

struct courier *courier_new(struct event_base *base, struct cluster *cluster);

/* Any thread may call it. */
void courier_wake(struct courier *courier);
