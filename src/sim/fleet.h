/* The simulated nodes: their names and addresses, and the files that tell a server about them. */
#pragma once

#include "address.h"

enum { FLEET_MAX_NODES = 1000000, FLEET_GPUS = 8, FLEET_BOARDS = 2, FLEET_MICS = 2, FLEET_CPUS = 64 };

enum fleet_kind { FLEET_PLAIN, FLEET_GPU, FLEET_NUMA, FLEET_MIC };

struct fleet {
    enum fleet_kind kind;
    unsigned size;
    unsigned group_size; /* the first node of each group reports for all of it; 1 if none relays */
    GPtrArray *names;
};

void fleet_name_nodes(struct fleet *fleet, bool by_address);
struct address fleet_address(unsigned node);

/* False if none of the nodes has that address. */
bool fleet_find(const struct fleet *fleet, struct in_addr ip, unsigned *node);

/* One past the last node of the group that starts at `first`. */
unsigned fleet_group_end(const struct fleet *fleet, unsigned first);

void fleet_print_nodes(const struct fleet *fleet);
void fleet_print_hosts(const struct fleet *fleet);
void fleet_print_hierarchy(const struct fleet *fleet);
