/* What pbsnodes shows of the jobs on a machine. */
#include "sched/machine.h"
#include "sched/placement.h"

/* An entry of the `jobs` attribute. */
struct entry {
    unsigned slot; /* its first */
    const struct holding *holding;
};

static int compare_entries(gconstpointer one, gconstpointer other)
{
    return (int)((const struct entry *)one)->slot - (int)((const struct entry *)other)->slot;
}

static void add_entries(GArray *entries, const struct holding *holding, bool list_each_slot)
{
    for (unsigned i = 0; i < holding->slots->len; i++) {
        struct index_run run = g_array_index(holding->slots, struct index_run, i);

        for (struct entry entry = {run.first, holding}; entry.slot <= run.last; entry.slot++) {
            g_array_append_val(entries, entry);
            if (!list_each_slot)
                return;
        }
    }
}

/* "0-1/7.head,2/8.head", or as before Torque 5.0, "0/7.head, 1/7.head, 2/8.head". */
static char *show_jobs(const struct tenants *tenants, bool list_each_slot)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    GString *out = g_string_new(NULL);

    for (unsigned i = 0; i < tenants->holdings->len; i++) {
        const struct holding *holding = tenants->holdings->pdata[i];

        if (holding->cost.of[ROOM_SLOTS] > 0)
            add_entries(entries, holding, list_each_slot);
    }
    g_array_sort(entries, compare_entries);
    for (unsigned i = 0; i < entries->len; i++) {
        struct entry entry = g_array_index(entries, struct entry, i);

        if (i > 0)
            span_append(out, list_each_slot ? SPAN(", ") : SPAN(","));
        if (list_each_slot)
            span_append_number(out, entry.slot);
        else
            index_runs_show(entry.holding->slots, out);
        g_string_append_c(out, '/');
        span_append(out, span_of(entry.holding->job->id));
    }
    return g_string_free(out, out->len == 0);
}

static struct occupancy occupancy_of(const struct machine *machine, bool list_each_slot)
{
    if (!machine->tenants)
        return (struct occupancy){.foreign_jobs = machine->foreign_jobs};

    const struct room *used = &machine->tenants->used;
    struct taken taken = machine_taken(machine);
    g_autoptr(GArray) slots = taken.slots;
    return (struct occupancy){
        .jobs = show_jobs(machine->tenants, list_each_slot),
        .slots_used = index_runs_count(slots),
        .gpus_used = taken.gpus,
        .is_full = used->of[ROOM_SLOTS] >= MAX(machine->traits.np, 1) || used->of[ROOM_SHARES] >= ROOM_ALL_SHARES,
        .has_jobs = true,
        .foreign_jobs = machine->foreign_jobs,
    };
}

void machines_take_changes(struct machines *machines, bool list_each_slot, occupancy_visitor *visit, void *data)
{
    for (unsigned i = 0; i < machines->changed->len; i++) {
        struct machine *machine = machines->changed->pdata[i];

        machine->is_changed = false;
        if (machine->is_defined) {
            struct occupancy occupancy = occupancy_of(machine, list_each_slot);

            visit(data, machine->name, &occupancy);
            g_free(occupancy.jobs);
        } else if (!machine->tenants && !machine->foreign_jobs) {
            g_hash_table_remove(machines->reserved, machine);
            g_hash_table_remove(machines->by_name, machine->name);
        }
    }
    g_ptr_array_set_size(machines->changed, 0);
}
