#include "sched/grants.h"

static void start_entry(GString *list, const char *text)
{
    if (list->len > 0)
        g_string_append_c(list, '+');
    g_string_append(list, text);
}

static GArray *lowest_free(const GArray *taken, unsigned count)
{
    GArray *runs = g_array_new(false, false, sizeof(struct index_run));

    for (unsigned i = 0, slot = 0; count > 0; i++) {
        const struct index_run *next = i < taken->len ? &g_array_index(taken, struct index_run, i) : NULL;
        unsigned length = next ? MIN(count, next->first - slot) : count;

        if (length > 0)
            g_array_append_vals(runs, &(struct index_run){slot, slot + length - 1}, 1);
        count -= length;
        slot = next ? next->last + 1 : slot;
    }
    return runs;
}

static bool are_free(const GArray *wanted, GArray *taken)
{
    g_autoptr(GArray) both = g_array_copy(taken);

    g_array_append_vals(both, wanted->data, wanted->len);
    index_runs_tidy(both);
    return index_runs_count(both) == index_runs_count(wanted) + index_runs_count(taken);
}

void grant_show_slots(const struct machine *machine, unsigned count, const GArray *wanted, GString *exec_host)
{
    g_autoptr(GArray) taken = machine_taken(machine).slots;
    g_autoptr(GArray) lowest = lowest_free(taken, count);

    start_entry(exec_host, machine->name);
    g_string_append_c(exec_host, '/');
    index_runs_show(wanted && are_free(wanted, taken) ? wanted : lowest, exec_host);
}

/* Takes the lowest cards, and lists them from the highest down, as Torque does. */
static void show_cards(const struct grant *grant, enum room_kind kind, GString *list)
{
    const struct machine *machine = grant->machine;
    unsigned cards[NODE_MAX_CARDS], count = 0;

    if (grant->room.of[kind] == 0)
        return;

    struct taken taken = machine_taken(machine);
    g_array_unref(taken.slots);
    for (unsigned card = 0; card < NODE_MAX_CARDS && count < grant->room.of[kind]; card++)
        if (kind == ROOM_GPUS ? card_set_has(&machine->traits.usable_gpus, card) && !card_set_has(&taken.gpus, card)
                              : !card_set_has(&taken.mics, card))
            cards[count++] = card;
    while (count > 0) {
        start_entry(list, machine->name);
        g_string_append_printf(list, "-%s/%u", kind == ROOM_GPUS ? "gpu" : "mic", cards[--count]);
    }
}

/* Torque lists the nodes backwards too, but for one that the spec starts with. */
static char *list_cards(const GArray *grants, const struct node_spec *spec, enum room_kind kind)
{
    unsigned leading = spec->parts->len > 0 && node_spec_part(spec, 0)->starts_with_word;
    GString *list = g_string_new(NULL);

    if (leading)
        show_cards(&g_array_index(grants, struct grant, 0), kind, list);
    for (unsigned i = grants->len; i-- > leading;)
        show_cards(&g_array_index(grants, struct grant, i), kind, list);
    return g_string_free(list, list->len == 0);
}

struct placement grants_place(const GArray *grants, const struct demand *demand)
{
    GString *hosts = g_string_new(NULL), *ports = g_string_new(NULL);

    for (unsigned i = 0; i < grants->len; i++) {
        const struct grant *grant = &g_array_index(grants, struct grant, i);

        grant_show_slots(grant->machine, (unsigned)grant->room.of[ROOM_SLOTS], NULL, hosts);
        start_entry(ports, "");
        span_append_number(ports, grant->machine->traits.manager_port);
    }
    return (struct placement){g_string_free(hosts, false), g_string_free(ports, false),
                              list_cards(grants, &demand->spec, ROOM_GPUS),
                              list_cards(grants, &demand->spec, ROOM_MICS)};
}
