#include "nodes/host_table.h"

void host_table_init(struct host_table *table)
{
    table->order = g_ptr_array_new();
    table->by_name = g_hash_table_new(name_hash, name_equal);
    table->boards_by_name = g_hash_table_new(name_hash, name_equal);
    table->by_address = g_hash_table_new(address_key_hash, address_key_equal);
}

void host_table_clear(struct host_table *table)
{
    struct host *host;

    for (guint position = 0; (host = host_table_next(table, &position));) {
        host_table_set_addresses(table, host, NULL);
        host_unref(host);
    }
    g_ptr_array_unref(table->order);
    g_hash_table_unref(table->by_name);
    g_hash_table_unref(table->boards_by_name);
    g_hash_table_unref(table->by_address);
}

static void add_address(struct host_table *table, struct host *host, struct address address)
{
    struct host_address *first = g_hash_table_lookup(table->by_address, &address);
    struct host_address *entry = g_new(struct host_address, 1);

    *entry = (struct host_address){address, host, host->addresses, first ? first->next_at_address : NULL};
    host->addresses = entry;
    if (first)
        first->next_at_address = entry;
    else
        g_hash_table_add(table->by_address, entry);
}

static void remove_first_address(struct host_table *table, struct host *host)
{
    g_autofree struct host_address *entry = host->addresses;
    struct host_address *before = g_hash_table_lookup(table->by_address, entry);

    host->addresses = entry->next_of_host;
    if (before != entry) {
        while (before->next_at_address != entry)
            before = before->next_at_address;
        before->next_at_address = entry->next_at_address;
    } else if (entry->next_at_address) {
        g_hash_table_add(table->by_address, entry->next_at_address);
    } else {
        g_hash_table_remove(table->by_address, entry);
    }
}

void host_table_set_addresses(struct host_table *table, struct host *host, const GArray *addresses)
{
    while (host->addresses)
        remove_first_address(table, host);
    for (guint i = 0; addresses && i < addresses->len; i++)
        add_address(table, host, g_array_index(addresses, struct address, i));
    if (addresses && !host_has_address(host, host->contact))
        host->contact = g_array_index(addresses, struct address, 0);
}

static void take_out(struct host_table *table, struct host *host)
{
    host_table_set_addresses(table, host, NULL);
    g_hash_table_remove(table->by_name, host);
    for (unsigned i = 0; host->has_boards && i < host->node_count; i++)
        g_hash_table_remove(table->boards_by_name, &host->nodes[i]);
    table->order->pdata[host->position] = NULL;
    host->dropped = true;
    /* A listing may keep the host for longer than the cluster keeps these. */
    host->record = NULL;
    for (unsigned i = 0; i < host->node_count; i++)
        host->nodes[i].record = NULL;
    host_unref(host);
}

void host_table_add(struct host_table *table, struct host *host, struct host *replaced)
{
    host->position = replaced ? replaced->position : table->order->len;
    if (replaced)
        take_out(table, replaced);
    else
        g_ptr_array_add(table->order, NULL);
    table->order->pdata[host->position] = host;
    g_hash_table_add(table->by_name, host);
    for (unsigned i = 0; host->has_boards && i < host->node_count; i++)
        g_hash_table_add(table->boards_by_name, &host->nodes[i]);
}

void host_table_remove(struct host_table *table, struct host *host)
{
    take_out(table, host);
    if (table->order->len > 2 * host_table_count(table))
        host_table_reorder(table, NULL);
}

static void move_to(GPtrArray *order, GPtrArray *old_order, struct host *host)
{
    old_order->pdata[host->position] = NULL;
    host->position = order->len;
    g_ptr_array_add(order, host);
}

void host_table_reorder(struct host_table *table, const GPtrArray *first)
{
    GPtrArray *order = g_ptr_array_new_full(host_table_count(table), NULL);
    struct host *host;

    for (guint i = 0; first && i < first->len; i++)
        if (!(host = first->pdata[i])->dropped)
            move_to(order, table->order, host);
    for (guint position = 0; (host = host_table_next(table, &position));)
        move_to(order, table->order, host);
    g_ptr_array_unref(table->order);
    table->order = order;
}

struct host *host_table_find_any(const struct host_table *table, struct name name, struct node **board)
{
    struct host *host = host_table_find(table, name);

    *board = host ? NULL : g_hash_table_lookup(table->boards_by_name, &name);
    return *board ? (*board)->host : host;
}

struct host *host_table_find_by_address(const struct host_table *table, struct address address, uint16_t service_port)
{
    const struct host_address *entry = g_hash_table_lookup(table->by_address, &address);

    for (; entry; entry = entry->next_at_address)
        if (service_port == 0 || entry->host->definition->service_port == service_port)
            return entry->host;
    return NULL;
}

struct host *host_table_next(const struct host_table *table, guint *position)
{
    while (*position < table->order->len) {
        struct host *host = table->order->pdata[(*position)++];
        if (host)
            return host;
    }
    return NULL;
}
