#include "sched/fit.h"

#include "sched/selector.h"

/* Fitting several parts is bin packing, so the work on one is bounded: by this many steps, and some for each node. */
enum { BASE_STEPS = 1 << 20, STEPS_A_NODE = 32, MAX_MOVES = 32 };

struct part {
    struct selector selector;
    struct room need; /* of each of its nodes; shares are apart, since a job takes them once a node */
    unsigned nodes;
    unsigned index;       /* in the spec */
    unsigned next_listed; /* among the named or the preferred machines */
    unsigned next_place;
    unsigned next_pick; /* where to look first for one to move */
    unsigned visit;
};

/* One node of one part. */
struct pick {
    struct machine *machine;
    struct part *part;
    struct room room;
    unsigned previous; /* 1 + the index of the one before it on the same machine, or 0 */
};

/* What the picks take of one machine. The machine's `trial` is 1 + the index of this. */
struct tally {
    struct machine *machine;
    struct room taken;
    unsigned last_pick;
    bool is_granted;
};

struct trial {
    struct machines *machines;
    const struct search *search;
    const struct machine *avoided;
    int64_t shares;
    struct part *parts; /* the last is for procs */
    unsigned part_count;
    GArray *picks;
    GArray *tallies;
    int64_t steps_left;
    unsigned visit;
};

static struct pick *pick_at(const struct trial *trial, unsigned index)
{
    return &g_array_index(trial->picks, struct pick, index);
}

static struct tally *tally_of(const struct trial *trial, const struct machine *machine)
{
    return machine->trial ? &g_array_index(trial->tallies, struct tally, machine->trial - 1) : NULL;
}

static int64_t unless_ignored(const struct search *search, enum room_kind kind, int64_t amount)
{
    return search->ignored >> kind & 1 ? 0 : amount;
}

static struct room need_of(const struct search *search, unsigned slots, unsigned gpus, unsigned mics)
{
    return (struct room){{slots, unless_ignored(search, ROOM_GPUS, gpus), unless_ignored(search, ROOM_MICS, mics),
                          unless_ignored(search, ROOM_MEMORY_KB, room_memory_for(slots, search->slot_memory_kb))}};
}

static int64_t shares_of(const struct search *search)
{
    return unless_ignored(search, ROOM_SHARES, search->demand->spec.is_exclusive) ? ROOM_ALL_SHARES : 1;
}

static struct room room_left(const struct trial *trial, const struct part *part, const struct machine *machine)
{
    bool is_trusted = trial->search->trusts_names && part->selector.named;
    struct room room = machine_room(machine, is_trusted ? VIEW_NAMED : trial->search->view);

    if (machine == trial->avoided || room.of[ROOM_SHARES] < trial->shares)
        return (struct room){0};
    if (machine->trial)
        room_add(&room, &tally_of(trial, machine)->taken, -1);
    return room;
}

static bool is_on(struct trial *trial, const struct part *part, const struct machine *machine)
{
    unsigned at = machine->trial && part->nodes > 1 ? tally_of(trial, machine)->last_pick : 0;

    for (; at > 0 && pick_at(trial, at - 1)->part != part; trial->steps_left--)
        at = pick_at(trial, at - 1)->previous;
    return at > 0;
}

static struct machine *next_candidate(struct trial *trial, struct part *part)
{
    const GPtrArray *listed = part->selector.named ? part->selector.named : trial->search->preferred;
    struct room need = part->need;

    if (listed && part->next_listed < listed->len)
        return listed->pdata[part->next_listed++];
    if (part->selector.named)
        return NULL;
    need.of[ROOM_SHARES] = trial->shares;
    return room_index_next(trial->machines->indexes[trial->search->view], &part->next_place, &need,
                           part->selector.mask);
}

static struct machine *next_machine(struct trial *trial, struct part *part)
{
    for (struct machine *machine; trial->steps_left-- > 0 && (machine = next_candidate(trial, part));) {
        struct room room = room_left(trial, part, machine);

        if (room_covers(&room, &part->need) && selector_has_properties(&part->selector, machine) &&
            !is_on(trial, part, machine))
            return machine;
    }
    return NULL;
}

static void add_pick(struct trial *trial, struct part *part, struct machine *machine, struct room room)
{
    if (!machine->trial) {
        g_array_append_vals(trial->tallies, &(struct tally){.machine = machine}, 1);
        machine->trial = trial->tallies->len;
    }

    struct tally *tally = tally_of(trial, machine);
    g_array_append_vals(trial->picks, &(struct pick){machine, part, room, tally->last_pick}, 1);
    tally->last_pick = trial->picks->len;
    room_add(&tally->taken, &room, 1);
}

static void hand_over(struct trial *trial, struct pick *pick, struct part *part)
{
    struct tally *tally = tally_of(trial, pick->machine);

    room_add(&tally->taken, &pick->room, -1);
    pick->part = part;
    pick->room = part->need;
    room_add(&tally->taken, &pick->room, 1);
}

static bool could_take_over(struct trial *trial, const struct pick *pick, const struct part *part)
{
    if (pick->part->visit == trial->visit || pick->part->selector.most == pick->part->nodes)
        return false;

    struct room room = room_left(trial, part, pick->machine);
    if (room.of[ROOM_SHARES] == 0)
        return false;
    room_add(&room, &pick->room, 1);
    return room_covers(&room, &part->need) && selector_matches(&part->selector, pick->machine) &&
           !is_on(trial, part, pick->machine);
}

/* Finds one more node for a part. If none is left, it takes one from another part that can find a new one in turn. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_MOVES
static bool add_node(struct trial *trial, struct part *part, unsigned moves)
{
    struct machine *machine = next_machine(trial, part);

    if (machine) {
        add_pick(trial, part, machine, part->need);
        return true;
    }
    part->visit = trial->visit;
    for (unsigned tried = 0; tried < trial->picks->len && moves < MAX_MOVES && trial->steps_left-- > 0; tried++) {
        unsigned index = part->next_pick++ % trial->picks->len;
        struct part *other = pick_at(trial, index)->part;

        if (!could_take_over(trial, pick_at(trial, index), part))
            continue;
        hand_over(trial, pick_at(trial, index), part);
        if (add_node(trial, other, moves + 1))
            return true;
        hand_over(trial, pick_at(trial, index), other);
    }
    return false;
}

static bool add_procs(struct trial *trial, struct part *part)
{
    int64_t left = trial->search->demand->procs, slot_memory_kb = part->need.of[ROOM_MEMORY_KB];

    for (struct machine *machine; left > 0 && (machine = next_machine(trial, part));) {
        struct room room = room_left(trial, part, machine);
        int64_t slots = MIN(left, room.of[ROOM_SLOTS]);

        if (slot_memory_kb > 0)
            slots = MIN(slots, room.of[ROOM_MEMORY_KB] / slot_memory_kb);
        add_pick(trial, part, machine, need_of(trial->search, (unsigned)slots, 0, 0));
        left -= slots;
    }
    return left == 0;
}

static int compare_scarcity(const struct part *one, const struct part *other)
{
    return (int)one->selector.most - (int)other->selector.most;
}

static int compare_size(const struct part *one, const struct part *other)
{
    static const enum room_kind kinds[] = {ROOM_GPUS, ROOM_MICS, ROOM_SLOTS};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (one->need.of[kinds[i]] != other->need.of[kinds[i]])
            return one->need.of[kinds[i]] > other->need.of[kinds[i]] ? -1 : 1;
    return (int)one->index - (int)other->index;
}

static int scarcest_first(const void *one, const void *other)
{
    int order = compare_scarcity(one, other);

    return order ? order : compare_size(one, other);
}

/* A part that has no choice of nodes still goes before all others. */
static int largest_first(const void *one, const void *other)
{
    const struct part *a = one, *b = other;
    int order = (b->selector.most == b->nodes) - (a->selector.most == a->nodes);

    return order ? order : compare_size(a, b);
}

static void drop_picks(struct trial *trial)
{
    for (unsigned i = 0; i < trial->tallies->len; i++)
        g_array_index(trial->tallies, struct tally, i).machine->trial = 0;
    g_array_set_size(trial->tallies, 0);
    g_array_set_size(trial->picks, 0);
}

/* A part like the one before it need not look again at the machines that had no room for that one. */
static void skip_ahead(struct part *part, const struct part *before)
{
    if (before->nodes == 1 && before->next_place > 0 && selector_is_as_strict(&part->selector, &before->selector) &&
        room_covers(&part->need, &before->need))
        part->next_place = before->next_place - 1;
}

static bool attempt(struct trial *trial, int (*order)(const void *, const void *))
{
    drop_picks(trial);
    trial->steps_left = BASE_STEPS + (int64_t)STEPS_A_NODE * (trial->machines->order->len + trial->part_count);
    qsort(trial->parts, trial->part_count, sizeof(struct part), order);
    for (unsigned i = 0; i <= trial->part_count; i++)
        trial->parts[i].next_listed = trial->parts[i].next_place = 0;
    for (unsigned i = 0; i < trial->part_count; i++) {
        if (i > 0)
            skip_ahead(&trial->parts[i], &trial->parts[i - 1]);
        for (unsigned found = 0; found < trial->parts[i].nodes; found++) {
            trial->visit++;
            if (!add_node(trial, &trial->parts[i], 0))
                return false;
        }
    }
    return add_procs(trial, &trial->parts[trial->part_count]);
}

static bool attempt_both_orders(struct trial *trial)
{
    return attempt(trial, scarcest_first) || (trial->part_count > 1 && attempt(trial, largest_first));
}

/* Most searches on a busy cluster end here. */
static bool is_hopeless(struct machines *machines, const struct search *search)
{
    if (search->trusts_names)
        return false;

    const struct room_summary *total = room_index_total(machines->indexes[search->view]);
    for (unsigned i = 0; i < search->demand->spec.parts->len; i++) {
        const struct spec_part *part = node_spec_part(&search->demand->spec, i);
        struct room need = need_of(search, spec_part_slots(part), part->gpus, part->mics);

        if (part->nodes > total->machines || !room_covers(&total->most, &need))
            return true;
    }
    return search->demand->slots > total->slots || shares_of(search) > total->most.of[ROOM_SHARES];
}

static struct part part_of(const struct trial *trial, unsigned index)
{
    static const struct spec_part one_slot = {.nodes = 1};
    const struct node_spec *spec = &trial->search->demand->spec;
    const struct spec_part *part = index < spec->parts->len ? node_spec_part(spec, index) : &one_slot;

    return (struct part){.selector = selector_of(trial->machines, spec, part),
                         .need = need_of(trial->search, spec_part_slots(part), part->gpus, part->mics),
                         .nodes = part->nodes,
                         .index = index};
}

static bool trial_run(struct trial *trial, struct machines *machines, const struct search *search)
{
    *trial = (struct trial){.machines = machines,
                            .search = search,
                            .avoided = search->avoided ? g_hash_table_lookup(machines->by_name, search->avoided) : NULL,
                            .shares = shares_of(search),
                            .parts = g_new(struct part, search->demand->spec.parts->len + 1),
                            .part_count = search->demand->spec.parts->len,
                            .picks = g_array_new(false, false, sizeof(struct pick)),
                            .tallies = g_array_new(false, false, sizeof(struct tally))};
    bool has_enough = true;

    for (unsigned i = 0; i <= trial->part_count; i++) {
        trial->parts[i] = part_of(trial, i);
        has_enough = has_enough && trial->parts[i].nodes <= trial->parts[i].selector.most;
    }
    if (has_enough && trial->avoided && attempt_both_orders(trial))
        return true;
    trial->avoided = NULL;
    return has_enough && attempt_both_orders(trial);
}

static void trial_clear(struct trial *trial)
{
    if (!trial->parts)
        return;
    drop_picks(trial);
    for (unsigned i = 0; i <= trial->part_count; i++)
        selector_clear(&trial->parts[i].selector);
    g_free(trial->parts);
    g_array_unref(trial->picks);
    g_array_unref(trial->tallies);
}

#define auto_trial __attribute__((cleanup(trial_clear))) struct trial

bool fit_exists(struct machines *machines, const struct search *search)
{
    auto_trial trial = {0};

    return !is_hopeless(machines, search) && trial_run(&trial, machines, search);
}

/* Parts are listed in the order of the spec. Torque lists the nodes of a part from the last to the first, unless the
 * spec starts with a name; and those for procs from the first to the last. */
static int compare_picks(gconstpointer one, gconstpointer other, gpointer data)
{
    const struct pick *a = one, *b = other;
    const struct trial *trial = data;

    if (a->part != b->part)
        return (int)a->part->index - (int)b->part->index;

    int order = (int)a->machine->place - (int)b->machine->place;
    bool is_procs = a->part->index == trial->part_count;
    return is_procs || node_spec_part(&trial->search->demand->spec, 0)->starts_with_word ? order : -order;
}

GArray *fit_find(struct machines *machines, const struct search *search)
{
    auto_trial trial = {0};

    if (is_hopeless(machines, search) || !trial_run(&trial, machines, search))
        return NULL;

    GArray *grants = g_array_sized_new(false, false, sizeof(struct grant), trial.tallies->len);
    g_array_sort_with_data(trial.picks, compare_picks, &trial);
    for (unsigned i = 0; i < trial.picks->len; i++) {
        struct tally *tally = tally_of(&trial, pick_at(&trial, i)->machine);
        struct grant grant = {tally->machine, tally->taken};

        grant.room.of[ROOM_SHARES] = trial.shares;
        if (!tally->is_granted)
            g_array_append_val(grants, grant);
        tally->is_granted = true;
    }
    return grants;
}
