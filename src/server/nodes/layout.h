/* A node's processors, from the layout= that a mom built with cgroups sends. */
#pragma once

#include "span.h"

#include <stdint.h>

struct layout {
    uint32_t sockets;
    uint32_t numa_nodes;
    uint32_t cores;
    uint32_t threads; /* the cores and their further hardware threads */
};

/* False, with `layout` unchanged, unless `json` describes at least one socket. */
bool layout_parse(struct span json, struct layout *layout);
