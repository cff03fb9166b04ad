/* Looks up the names of hosts, off the loops, and gives the results to the cluster. Any thread may ask. */
#pragma once

#include "nodes/cluster.h"

struct resolver *resolver_new(struct cluster *cluster);

/* Until this, names are only gathered. */
void resolver_start(struct resolver *resolver);

void resolver_look_up(struct resolver *resolver, const char *host);
void resolver_look_up_now(struct resolver *resolver, const char *host);
void resolver_adopt(struct resolver *resolver, const struct effect *request);

/* These two block. */
bool resolves_to(const char *name, struct address address);

/* The address's name, if that name also leads back to it; else NULL. The caller frees it. */
char *resolve_confirmed_name(struct address address);
