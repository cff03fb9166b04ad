#include "fleet.h"

#include <stdio.h>

enum { FIRST_ADDRESS = 0x7f010001 /* 127.1.0.1 */, NODES_A_SUBNET = 250 };

struct address fleet_address(unsigned node)
{
    return address_of_ipv4(
        (struct in_addr){htonl(FIRST_ADDRESS + node / NODES_A_SUBNET * 256 + node % NODES_A_SUBNET)});
}

bool fleet_find(const struct fleet *fleet, struct in_addr ip, unsigned *node)
{
    uint32_t offset = ntohl(ip.s_addr) - FIRST_ADDRESS;

    *node = offset / 256 * NODES_A_SUBNET + offset % 256;
    return offset % 256 < NODES_A_SUBNET && *node < fleet->size;
}

void fleet_name_nodes(struct fleet *fleet, bool by_address)
{
    fleet->names = g_ptr_array_new_full(fleet->size, g_free);
    for (unsigned node = 0; node < fleet->size; node++) {
        struct address_text address = address_format(fleet_address(node));
        g_ptr_array_add(fleet->names, by_address ? g_strdup(address.text) : g_strdup_printf("sim%06u", node + 1));
    }
}

unsigned fleet_group_end(const struct fleet *fleet, unsigned first)
{
    return MIN(first + fleet->group_size, fleet->size);
}

static const char *name_of(const struct fleet *fleet, unsigned node)
{
    return fleet->names->pdata[node];
}

void fleet_print_nodes(const struct fleet *fleet)
{
    static const struct {
        const char *key;
        int count;
    } hardware[] = {
        [FLEET_GPU] = {"gpus", FLEET_GPUS},
        [FLEET_NUMA] = {"num_node_boards", FLEET_BOARDS},
        [FLEET_MIC] = {"mics", FLEET_MICS},
    };

    for (unsigned node = 0; node < fleet->size; node++) {
        printf("%s np=%d", name_of(fleet, node), FLEET_CPUS);
        if (hardware[fleet->kind].key)
            printf(" %s=%d", hardware[fleet->kind].key, hardware[fleet->kind].count);
        putchar('\n');
    }
}

void fleet_print_hosts(const struct fleet *fleet)
{
    for (unsigned node = 0; node < fleet->size; node++) {
        struct address_text address = address_format(fleet_address(node));
        printf("%s %s\n", address.text, name_of(fleet, node));
    }
}

static void print_level(const struct fleet *fleet, unsigned first, unsigned end)
{
    for (unsigned node = first; node < end; node++)
        printf("%s%s%s", node == first ? "<level>" : ",", name_of(fleet, node), node + 1 == end ? "</level>" : "");
}

void fleet_print_hierarchy(const struct fleet *fleet)
{
    for (unsigned first = 0; first < fleet->size; first += fleet->group_size) {
        fputs("<path>", stdout);
        print_level(fleet, first, first + 1);
        print_level(fleet, first + 1, fleet_group_end(fleet, first));
        puts("</path>");
    }
}
