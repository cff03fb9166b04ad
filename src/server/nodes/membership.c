/* Which hosts there are. */
#include "error.h"
#include "nodefiles/hierarchy.h"
#include "nodefiles/name_table.h"
#include "nodes/cluster_private.h"

static void forget_host(struct cluster *cluster, struct host *host)
{
    lookup_forget(cluster, host);
    watch_host(cluster, host);
    cluster->has_lost_hosts = true;
}

static void drop_host(struct cluster *cluster, struct host *host, struct moment now)
{
    forget_host(cluster, host);
    host_table_remove(&cluster->hosts, host);
    address_list_changed(cluster, now);
}

static struct host *create_host(struct cluster *cluster, const char *name, struct node_definition *definition,
                                struct host *replaced, struct moment now)
{
    struct host *host = host_new(name, definition, now.wall);

    if (replaced) {
        host->relay_places = g_steal_pointer(&replaced->relay_places);
        forget_host(cluster, replaced);
    }
    for (unsigned i = 0; host->has_boards && i < host->node_count; i++) {
        struct host *namesake = host_table_find(&cluster->hosts, host->nodes[i].name);
        if (namesake && namesake->origin == ORIGIN_ADOPTED)
            drop_host(cluster, namesake, now);
    }
    host_table_add(&cluster->hosts, host, replaced);
    marks_attach(cluster, host);
    lookup_start(cluster, host);
    address_list_changed(cluster, now);
    return host;
}

struct host *membership_define(struct cluster *cluster, const char *name, struct node_definition *definition,
                               enum host_origin origin, struct moment now)
{
    struct host *host = host_table_find(&cluster->hosts, name_of(name));

    if (!host || host->definition->board_count != definition->board_count || strcmp(host->name.text, name) != 0) {
        host = create_host(cluster, name, definition, host, now);
    } else {
        if (host->definition->manager_port != definition->manager_port)
            address_list_changed(cluster, now);
        host_redefine(host, definition, now.wall);
        watch_host(cluster, host);
    }
    host->origin = origin;
    return host;
}

void cluster_define(struct cluster *cluster, const char *host, struct node_definition *definition, struct moment now)
{
    cluster_lock(cluster);
    membership_define(cluster, host, definition, ORIGIN_FILE, now);
    cluster_unlock(cluster);
}

void cluster_drop(struct cluster *cluster, const char *name, struct moment now)
{
    cluster_lock(cluster);
    struct host *host = host_table_find(&cluster->hosts, name_of(name));
    if (host)
        drop_host(cluster, host, now);
    cluster_unlock(cluster);
}

/* The hosts that a load has defined so far, in order. Each has a reference, since the lock is released in between. */
struct roll {
    GPtrArray *order;
    GHashTable *present;
};

static void roll_add(struct cluster *cluster, struct roll *roll, struct host *host)
{
    /* Addresses are often changed together with the files. */
    lookup_again(cluster, host);
    host->references++;
    g_ptr_array_add(roll->order, host);
    g_hash_table_add(roll->present, host);
}

/* As in Torque, a name that only the hierarchy has is a node with one slot. */
static void define_from_hierarchy(struct cluster *cluster, const struct hierarchy_place *place, struct roll *roll,
                                  struct moment now)
{
    struct host *host = host_table_find(&cluster->hosts, name_of(place->name));

    if (host && g_hash_table_contains(roll->present, host))
        return;

    struct node_definition *definition = node_definition_new();
    if (place->port)
        definition->manager_port = place->port;
    roll_add(cluster, roll, membership_define(cluster, place->name, definition, ORIGIN_HIERARCHY, now));
    node_definition_unref(definition);
}

static bool same_hierarchy(const GArray *one, const GArray *other)
{
    if ((one ? one->len : 0) != other->len)
        return false;
    for (guint i = 0; i < other->len; i++) {
        const struct hierarchy_place *a = &g_array_index(one, struct hierarchy_place, i);
        const struct hierarchy_place *b = &g_array_index(other, struct hierarchy_place, i);
        if (strcmp(a->name, b->name) != 0 || a->port != b->port || a->path != b->path || a->level != b->level)
            return false;
    }
    return true;
}

static void set_hierarchy(struct cluster *cluster, GArray *hierarchy, struct moment now)
{
    struct host *host;

    if (!same_hierarchy(cluster->hierarchy, hierarchy))
        address_list_changed(cluster, now);
    g_autoptr(GArray) old = cluster->hierarchy;
    cluster->hierarchy = hierarchy->len ? g_array_ref(hierarchy) : NULL;

    for (guint position = 0; old && (host = host_table_next(&cluster->hosts, &position));)
        host_clear_relay_places(host);
    for (guint i = 0; i < hierarchy->len; i++) {
        const struct hierarchy_place *place = &g_array_index(hierarchy, struct hierarchy_place, i);
        host_add_relay_place(host_table_find(&cluster->hosts, name_of(place->name)), place->path, place->level);
    }
}

static void drop_absent_hosts(struct cluster *cluster, const struct roll *roll, struct moment now)
{
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    struct host *host;

    host_table_reorder(&cluster->hosts, roll->order);
    for (guint position = 0; (host = host_table_next(&cluster->hosts, &position));)
        if (host->origin != ORIGIN_ADOPTED && !g_hash_table_contains(roll->present, host))
            g_ptr_array_add(absent, host);
    for (guint i = 0; i < absent->len; i++)
        drop_host(cluster, absent->pdata[i], now);
}

void cluster_define_all(struct cluster *cluster, const GArray *entries, GArray *hierarchy, struct moment now)
{
    struct roll roll = {g_ptr_array_new_with_free_func((GDestroyNotify)host_unref), g_hash_table_new(NULL, NULL)};

    /* A host at a time, so that a reload holds up no report. */
    for (guint i = 0; i < entries->len; i++) {
        const struct node_entry *entry = &g_array_index(entries, struct node_entry, i);
        cluster_lock(cluster);
        roll_add(cluster, &roll, membership_define(cluster, entry->name, entry->definition, ORIGIN_FILE, now));
        cluster_unlock(cluster);
    }
    for (guint i = 0; i < hierarchy->len; i++) {
        cluster_lock(cluster);
        define_from_hierarchy(cluster, &g_array_index(hierarchy, struct hierarchy_place, i), &roll, now);
        cluster_unlock(cluster);
    }

    cluster_lock(cluster);
    drop_absent_hosts(cluster, &roll, now);
    set_hierarchy(cluster, hierarchy, now);
    g_ptr_array_unref(roll.order);
    /* The first load is no change: running moms have had their list from an earlier server. */
    if (!cluster->loaded)
        cluster->lists.next_round_ms = 0;
    cluster->loaded = true;
    cluster->has_lost_hosts = true; /* or their order has changed */
    cluster_unlock(cluster);
    g_hash_table_unref(roll.present);
}

bool cluster_check_reload(struct cluster *cluster, const GArray *entries, const GArray *hierarchy, GError **error)
{
    g_autoptr(GHashTable) board_counts = name_table_new(NULL);
    g_autoptr(GString) lost = g_string_new(NULL);
    const struct host *host;
    gpointer count;

    for (guint i = 0; i < hierarchy->len; i++)
        g_hash_table_insert(board_counts, g_array_index(hierarchy, struct hierarchy_place, i).name, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const struct node_entry *entry = &g_array_index(entries, struct node_entry, i);
        g_hash_table_insert(board_counts, entry->name, GUINT_TO_POINTER(entry->definition->board_count));
    }
    cluster_lock(cluster);
    for (guint position = 0; (host = host_table_next(&cluster->hosts, &position));) {
        if (!host_has_jobs(host) || host->origin == ORIGIN_ADOPTED)
            continue;
        if (!g_hash_table_lookup_extended(board_counts, host->name.text, NULL, &count) ||
            GPOINTER_TO_UINT(count) != host->definition->board_count)
            g_string_append_printf(lost, " %s", host->name.text);
    }
    cluster_unlock(cluster);
    return lost->len == 0 || fail(error, "the files drop nodes that have jobs:%s", lost->str);
}

void cluster_raise_slots(struct cluster *cluster, unsigned np)
{
    struct host *host;

    cluster_lock(cluster);
    for (guint position = 0; (host = host_table_next(&cluster->hosts, &position));)
        for (unsigned i = 0; i < host->node_count; i++)
            host->nodes[i].np = MAX(host->nodes[i].np, np);
    cluster_unlock(cluster);
}

guint cluster_host_count(struct cluster *cluster)
{
    cluster_lock(cluster);
    guint count = host_table_count(&cluster->hosts);
    cluster_unlock(cluster);
    return count;
}

void cluster_reset_slots(struct cluster *cluster, const char *name)
{
    cluster_lock(cluster);
    struct host *host = host_table_find(&cluster->hosts, name_of(name));
    for (unsigned i = 0; host && i < host->node_count; i++) {
        host->nodes[i].np = node_declared_slots(&host->nodes[i]);
        watch_node(cluster, &host->nodes[i]);
    }
    cluster_unlock(cluster);
}
