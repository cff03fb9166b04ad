#include "nodes/host.h"
#include "nodes/node.h"

struct shared_occupancy *occupancy_ref(struct shared_occupancy *shared)
{
    if (shared)
        shared->references++;
    return shared;
}

void occupancy_unref(struct shared_occupancy *shared)
{
    if (!shared || --shared->references > 0)
        return;
    g_free(shared->occupancy.jobs);
    g_free(shared->occupancy.foreign_jobs);
    g_free(shared);
}

struct host *host_new(const char *name, struct node_definition *definition, time_t now)
{
    unsigned node_count = MAX(definition->board_count, 1);
    size_t size = sizeof(struct host) + node_count * sizeof(struct node), name_size = strlen(name) + 1;
    struct host *host = g_malloc0(size + name_size);

    host->name = name_of(memcpy((char *)host + size, name, name_size));
    host->references = 1;
    host->defined_at = now;
    host->definition = node_definition_ref(definition);
    host->node_count = node_count;
    host->has_boards = definition->board_count > 0;
    for (unsigned i = 0; i < node_count; i++) {
        struct node *node = &host->nodes[i];
        node->name = host->has_boards ? name_of(g_strdup_printf("%s-%u", name, i)) : host->name;
        node->host = host;
        node->state = NODE_DOWN;
        node->np = node_declared_slots(node);
    }
    return host;
}

bool host_has_jobs(const struct host *host)
{
    for (unsigned i = 0; i < host->node_count; i++)
        if (host->nodes[i].occupancy && host->nodes[i].occupancy->occupancy.has_jobs)
            return true;
    return false;
}

bool host_has_address(const struct host *host, struct address address)
{
    for (const struct host_address *each = host->addresses; each; each = each->next_of_host)
        if (address_equal(each->address, address))
            return true;
    return false;
}

void host_add_relay_place(struct host *host, unsigned path, unsigned level)
{
    host->relay_places = g_memdup2(&(struct relay_place){path, level, host->relay_places}, sizeof(struct relay_place));
}

void host_clear_relay_places(struct host *host)
{
    while (host->relay_places) {
        g_autofree struct relay_place *first = host->relay_places;
        host->relay_places = first->next;
    }
}

void host_unref(struct host *host)
{
    if (--host->references > 0)
        return;
    for (unsigned i = 0; i < host->node_count; i++) {
        struct node *node = &host->nodes[i];
        if (host->has_boards)
            g_free((char *)node->name.text);
        for (int part = 0; part < PART_COUNT; part++)
            report_unref(node->parts[part]);
        node_clear_reasons(node, ~0U);
        g_free(node->gpu_ids);
        occupancy_unref(node->occupancy);
    }
    host_clear_relay_places(host);
    node_definition_unref(host->definition);
    g_free(host);
}

void host_redefine(struct host *host, struct node_definition *definition, time_t now)
{
    struct node_definition *old = host->definition;
    bool slots_changed = old->np != definition->np || g_strcmp0(old->board_slots, definition->board_slots) != 0;

    host->definition = node_definition_ref(definition);
    node_definition_unref(old);
    for (unsigned i = 0; i < host->node_count; i++) {
        if (slots_changed)
            host->nodes[i].np = node_declared_slots(&host->nodes[i]);
        node_check_gpu_count(&host->nodes[i], now);
    }
}
