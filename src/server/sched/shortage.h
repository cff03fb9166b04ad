/* What keeps a job from fitting. */
#pragma once

#include "sched/fit.h"

/* Of a search that fails: the first kind of room that is too scarce, given those before it. */
enum room_kind shortage_of(struct machines *machines, struct search search);

/* As "free slots". */
const char *shortage_text(enum room_kind kind);
