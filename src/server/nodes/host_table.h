/* The hosts in listing order, and the ways to find one. The caller holds the cluster's lock. */
#pragma once

#include "nodes/host.h"

struct host_table {
    GPtrArray *order; /* with NULL where a host was removed */
    GHashTable *by_name;
    GHashTable *boards_by_name;
    GHashTable *by_address;
};

void host_table_init(struct host_table *table);
void host_table_clear(struct host_table *table);

/* Takes over the reference. The host goes to the end of the order, or else into the place of `replaced`. */
void host_table_add(struct host_table *table, struct host *host, struct host *replaced);
void host_table_remove(struct host_table *table, struct host *host);

/* Puts the hosts of `first` in front, in that order. Those among them that have been removed are skipped. */
void host_table_reorder(struct host_table *table, const GPtrArray *first);

/* `addresses` may be NULL. */
void host_table_set_addresses(struct host_table *table, struct host *host, const GArray *addresses);

static inline guint host_table_count(const struct host_table *table)
{
    return g_hash_table_size(table->by_name);
}

static inline struct host *host_table_find(const struct host_table *table, struct name name)
{
    return g_hash_table_lookup(table->by_name, &name);
}

/* The host that has this name or a board of this name. `*board` is that board, or NULL. */
struct host *host_table_find_any(const struct host_table *table, struct name name, struct node **board);

/* A host with that address and, unless `service_port` is 0, with that port. */
struct host *host_table_find_by_address(const struct host_table *table, struct address address, uint16_t service_port);

/* Gives the next host in order, or NULL at the end. Start with `*position` 0. */
struct host *host_table_next(const struct host_table *table, guint *position);
