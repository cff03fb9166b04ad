/* The process that looks after one job from its start to the delivery of its output. It needs no mom for that. */
#pragma once

#include "order.h"

/* Moms connect to `listener`. With `salvage` it starts nothing: it clears up after a shepherd that died. */
void shepherd_run(const struct order *order, int listener, bool salvage);
