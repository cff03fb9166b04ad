/* The table of machines, and the facts about them. */
#include "sched/machine.h"

#include "is.h"
#include "nodefiles/name_table.h"

static void machine_free(gpointer data)
{
    struct machine *machine = data;

    tenants_free(machine->tenants);
    g_free(machine->foreign_jobs);
    g_free(machine->spare);
    g_free(machine);
}

static void boards_free(gpointer data)
{
    struct boards *boards = data;

    g_free(boards->host);
    g_ptr_array_unref(boards->machines);
    g_free(boards);
}

struct machines *machines_new(void)
{
    struct machines *machines = g_new0(struct machines, 1);

    machines->by_name = name_table_new(machine_free);
    machines->order = g_ptr_array_new();
    machines->boards = name_table_new(boards_free);
    machines->holdings = g_hash_table_new(NULL, NULL);
    machines->reserved = g_hash_table_new(NULL, NULL);
    machines->changed = g_ptr_array_new();
    machines->properties = properties_new();
    for (enum view view = 0; view < INDEXED_VIEWS; view++)
        machines->indexes[view] = room_index_new(machines->order, view);
    machines->next_expiry = INT64_MAX;
    machines->facts_version = 1;
    return machines;
}

void machines_free(struct machines *machines)
{
    if (!machines)
        return;
    for (enum view view = 0; view < INDEXED_VIEWS; view++)
        room_index_free(machines->indexes[view]);
    properties_free(machines->properties);
    g_ptr_array_unref(machines->changed);
    g_hash_table_unref(machines->reserved);
    g_hash_table_unref(machines->holdings);
    g_hash_table_unref(machines->boards);
    g_ptr_array_unref(machines->order);
    g_hash_table_unref(machines->by_name);
    g_free(machines);
}

struct machine *machines_obtain(struct machines *machines, const char *name)
{
    struct machine *machine = g_hash_table_lookup(machines->by_name, name);

    if (machine)
        return machine;

    size_t size = strlen(name) + 1;
    machine = g_malloc0(sizeof(*machine) + size);
    memcpy(machine->name, name, size);
    g_hash_table_insert(machines->by_name, machine->name, machine);
    return machine;
}

static bool is_usable(const struct machine *machine, enum view view)
{
    if (view == VIEW_DEFINED)
        return true;
    return !machine->is_expired && !machine->foreign_jobs &&
           machine->traits.fitness >= (view == VIEW_NAMED ? FIT_IF_NAMED : FIT);
}

struct room machine_room(const struct machine *machine, enum view view)
{
    const struct traits *traits = &machine->traits;

    if (!is_usable(machine, view))
        return (struct room){0};

    unsigned gpus = card_set_overlap(&traits->usable_gpus, &traits->usable_gpus);
    struct room room = {{traits->np, view == VIEW_DEFINED ? MAX(gpus, traits->gpus) : gpus, traits->mics,
                         traits->memory_kb, ROOM_ALL_SHARES}};
    if (machine->tenants && view != VIEW_UP && view != VIEW_DEFINED)
        room_add(&room, &machine->tenants->used, -1);
    for (unsigned kind = 0; machine->spare && view == VIEW_SPARE && kind < ROOM_KINDS; kind++)
        room.of[kind] = MIN(room.of[kind], machine->spare->of[kind]);
    return room;
}

void machines_room_changed(struct machines *machines, const struct machine *machine)
{
    if (machine->is_defined) {
        room_index_touch(machines->indexes[VIEW_FREE], machine->place);
        room_index_touch(machines->indexes[VIEW_SPARE], machine->place);
    }
}

void machines_occupancy_changed(struct machines *machines, struct machine *machine)
{
    if (!machine->is_changed)
        g_ptr_array_add(machines->changed, machine);
    machine->is_changed = true;
}

static void facts_changed(struct machines *machines, const struct machine *machine)
{
    machines->facts_version++;
    for (enum view view = 0; machine->is_defined && view < INDEXED_VIEWS; view++)
        room_index_touch(machines->indexes[view], machine->place);
}

static void check_expiry(struct machines *machines, struct machine *machine)
{
    bool is_expired = machine->traits.expires <= machines->now;

    if (!is_expired)
        machines->next_expiry = MIN(machines->next_expiry, machine->traits.expires);
    if (is_expired != machine->is_expired) {
        machine->is_expired = is_expired;
        facts_changed(machines, machine);
    }
}

void machines_set_time(struct machines *machines, time_t now)
{
    machines->now = now;
    if (now < machines->next_expiry)
        return;
    machines->next_expiry = INT64_MAX;
    for (unsigned i = 0; i < machines->order->len; i++)
        check_expiry(machines, machines->order->pdata[i]);
}

static int64_t expiry_of(const char *ttl)
{
    struct tm time = {0};

    if (!ttl || !strptime(ttl, "%Y-%m-%dT%H:%M:%S%z", &time))
        return INT64_MAX;

    long offset = time.tm_gmtoff;
    return timegm(&time) - offset;
}

static enum fitness fitness_of(const struct node_facts *facts)
{
    if (facts->state & (NODE_DOWN | NODE_OFFLINE | NODE_UNKNOWN | NODE_RESERVE) || facts->is_asleep)
        return UNFIT;
    return facts->state & NODE_BUSY || facts->is_unreachable ? FIT_IF_NAMED : FIT;
}

static struct traits traits_of(const struct node_facts *facts, struct property_set *properties)
{
    return (struct traits){
        .properties = properties,
        .expires = expiry_of(facts->ttl),
        .memory_kb = facts->memory_bytes ? (int64_t)(facts->memory_bytes / 1024) : ROOM_UNLIMITED,
        .usable_gpus = facts->usable_gpus,
        .np = facts->np,
        .gpus = (uint16_t)facts->gpus,
        .mics = (uint16_t)MIN(facts->mics, NODE_MAX_CARDS),
        .manager_port = facts->manager_port,
        .fitness = fitness_of(facts),
    };
}

static void add_board(struct machines *machines, const char *host, struct machine *board)
{
    struct boards *boards = g_hash_table_lookup(machines->boards, host);

    if (!boards) {
        boards = g_new(struct boards, 1);
        *boards = (struct boards){g_strdup(host), g_ptr_array_new()};
        g_hash_table_insert(machines->boards, boards->host, boards);
    }
    g_ptr_array_add(boards->machines, board);
}

static void define(struct machines *machines, struct machine *machine, const struct node_facts *facts)
{
    /* A job may have named it first, in other letter case. */
    memcpy(machine->name, facts->name, strlen(machine->name));
    machine->is_defined = true;
    machine->place = machines->order->len;
    g_ptr_array_add(machines->order, machine);
    if (facts->host && strcmp(facts->host, facts->name) != 0)
        add_board(machines, facts->host, machine);
    facts_changed(machines, machine);
    machines_occupancy_changed(machines, machine);
}

void machines_update(struct machines *machines, const struct node_facts *facts)
{
    struct machine *machine = machines_obtain(machines, facts->name);
    struct traits traits =
        traits_of(facts, properties_change(machines->properties, machine->traits.properties, facts->properties));

    if (!machine->is_defined)
        define(machines, machine, facts);
    machine->absent_since_ms = facts->absent_since_ms;
    if (memcmp(&traits, &machine->traits, sizeof(traits)) != 0) {
        machine->traits = traits;
        if (machine->tenants) {
            tenants_recount(machine->tenants);
            machines_occupancy_changed(machines, machine);
        }
        facts_changed(machines, machine);
    }
    check_expiry(machines, machine);
}

void machines_begin_roll(struct machines *machines)
{
    for (unsigned i = 0; i < machines->order->len; i++) {
        struct machine *machine = machines->order->pdata[i];

        machine->is_defined = false;
        machines_occupancy_changed(machines, machine);
    }
    g_ptr_array_set_size(machines->order, 0);
    g_hash_table_remove_all(machines->boards);
    for (enum view view = 0; view < INDEXED_VIEWS; view++)
        room_index_reset(machines->indexes[view]);
    machines->facts_version++;
}

void machines_end_roll(struct machines *machines)
{
    GHashTableIter all;

    g_hash_table_iter_init(&all, machines->by_name);
    for (struct machine *machine; g_hash_table_iter_next(&all, NULL, (gpointer *)&machine);)
        if (!machine->is_defined)
            machine->traits.properties = properties_change(machines->properties, machine->traits.properties, NULL);
}

void machines_set_foreign_jobs(struct machines *machines, const char *node, const char *ids)
{
    struct machine *machine = ids ? machines_obtain(machines, node) : g_hash_table_lookup(machines->by_name, node);

    if (!machine || g_strcmp0(ids, machine->foreign_jobs) == 0)
        return;
    g_free(machine->foreign_jobs);
    machine->foreign_jobs = g_strdup(ids);
    facts_changed(machines, machine);
    machines_occupancy_changed(machines, machine);
}

int64_t machines_absent_since(const struct machines *machines, const char *node)
{
    const struct machine *machine = g_hash_table_lookup(machines->by_name, node);

    return machine && machine->is_defined ? machine->absent_since_ms : MACHINE_UNDEFINED;
}

void machines_reserve(struct machines *machines, struct machine *machine, const struct room *room)
{
    if (!machine->spare) {
        struct room free = machine_room(machine, VIEW_FREE);

        machine->spare = g_memdup2(&free, sizeof(free));
        g_hash_table_add(machines->reserved, machine);
    }
    room_add(machine->spare, room, -1);
    machines_room_changed(machines, machine);
}

void machines_clear_reservation(struct machines *machines)
{
    GHashTableIter all;

    g_hash_table_iter_init(&all, machines->reserved);
    for (struct machine *machine; g_hash_table_iter_next(&all, (gpointer *)&machine, NULL);) {
        g_clear_pointer(&machine->spare, g_free);
        machines_room_changed(machines, machine);
    }
    g_hash_table_remove_all(machines->reserved);
}
