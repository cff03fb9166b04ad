#include "nodes/host.h"
#include "nodes/node.h"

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

static void free_array(GArray *array)
{
    if (array)
        g_array_unref(array);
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
        free_array(node->reasons);
        free_array(node->gpu_ids);
    }
    free_array(host->addresses);
    free_array(host->relay_places);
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
