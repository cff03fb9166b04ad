/* Wakes an outside scheduler, such as pbs_sched or Maui. Rings that come close together count as one. */
#pragma once

#include "address.h"

#include <event2/event.h>

struct scheduler_bell *scheduler_bell_new(struct event_base *base, struct endpoint scheduler);

/* Any thread may call it. */
void scheduler_bell_ring(struct scheduler_bell *bell, uint32_t command);
