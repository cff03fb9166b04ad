#include "sched/room_index.h"

#include "sched/machine.h"

enum { FAN_BITS = 4, FAN = 1 << FAN_BITS, LEVELS = 5 };

G_STATIC_ASSERT(NODE_MAX_COUNT <= 1 << FAN_BITS * LEVELS);

struct level {
    GArray *summaries;
    GArray *stale; /* their indexes */
};

struct room_index {
    const GPtrArray *order;
    enum view view;
    struct level levels[LEVELS];
};

struct room_index *room_index_new(const GPtrArray *order, enum view view)
{
    struct room_index *index = g_new(struct room_index, 1);

    index->order = order;
    index->view = view;
    for (unsigned level = 0; level < LEVELS; level++)
        index->levels[level] = (struct level){g_array_new(false, true, sizeof(struct room_summary)),
                                              g_array_new(false, false, sizeof(unsigned))};
    return index;
}

void room_index_free(struct room_index *index)
{
    for (unsigned level = 0; level < LEVELS; level++) {
        g_array_unref(index->levels[level].summaries);
        g_array_unref(index->levels[level].stale);
    }
    g_free(index);
}

void room_index_reset(struct room_index *index)
{
    for (unsigned level = 0; level < LEVELS; level++) {
        g_array_set_size(index->levels[level].summaries, 0);
        g_array_set_size(index->levels[level].stale, 0);
    }
}

static struct room_summary *summary_at(const struct room_index *index, unsigned level, unsigned block)
{
    return &g_array_index(index->levels[level].summaries, struct room_summary, block);
}

void room_index_touch(struct room_index *index, unsigned place)
{
    for (unsigned level = 0, block = place / FAN; level < LEVELS; level++, block /= FAN) {
        if (block == index->levels[level].summaries->len)
            g_array_set_size(index->levels[level].summaries, block + 1);
        if (summary_at(index, level, block)->is_stale)
            return;
        summary_at(index, level, block)->is_stale = true;
        g_array_append_val(index->levels[level].stale, block);
    }
}

static struct room_summary summary_of_machine(const struct room_index *index, unsigned place)
{
    const struct machine *machine = index->order->pdata[place];
    struct room room = machine_room(machine, index->view);

    if (room.of[ROOM_SLOTS] <= 0 || room.of[ROOM_SHARES] <= 0)
        return (struct room_summary){0};
    return (struct room_summary){.most = room,
                                 .properties = machine->traits.properties ? machine->traits.properties->mask : 0,
                                 .slots = room.of[ROOM_SLOTS],
                                 .machines = 1};
}

static struct room_summary summarise(const struct room_index *index, unsigned level, unsigned block)
{
    unsigned count = level == 0 ? index->order->len : index->levels[level - 1].summaries->len;
    struct room_summary sum = {0};

    for (unsigned i = block * FAN; i < MIN(count, (block + 1) * FAN); i++) {
        struct room_summary one = level == 0 ? summary_of_machine(index, i) : *summary_at(index, level - 1, i);

        for (unsigned kind = 0; kind < ROOM_KINDS; kind++)
            sum.most.of[kind] = MAX(sum.most.of[kind], one.most.of[kind]);
        sum.properties |= one.properties;
        sum.slots += one.slots;
        sum.machines += one.machines;
    }
    return sum;
}

static void refresh(struct room_index *index)
{
    for (unsigned level = 0; level < LEVELS && index->levels[level].stale->len > 0; level++) {
        GArray *stale = index->levels[level].stale;

        for (unsigned i = 0; i < stale->len; i++) {
            unsigned block = g_array_index(stale, unsigned, i);
            *summary_at(index, level, block) = summarise(index, level, block);
        }
        g_array_set_size(stale, 0);
    }
}

const struct room_summary *room_index_total(struct room_index *index)
{
    static const struct room_summary nothing;

    refresh(index);
    return index->order->len > 0 ? summary_at(index, LEVELS - 1, 0) : &nothing;
}

static bool admits(const struct room_summary *summary, const struct room *need, uint64_t properties)
{
    return summary->machines > 0 && (summary->properties & properties) == properties &&
           room_covers(&summary->most, need);
}

/* The size of the largest block that starts at `place` and is of no use; 0 if there is none. */
static unsigned useless_block(const struct room_index *index, unsigned place, const struct room *need,
                              uint64_t properties)
{
    for (unsigned level = LEVELS; level-- > 0;) {
        unsigned bits = FAN_BITS * (level + 1);

        if (place % (1U << bits) == 0 && !admits(summary_at(index, level, place >> bits), need, properties))
            return 1U << bits;
    }
    return 0;
}

struct machine *room_index_next(struct room_index *index, unsigned *place, const struct room *need, uint64_t properties)
{
    refresh(index);
    while (*place < index->order->len) {
        unsigned skipped = *place % FAN == 0 ? useless_block(index, *place, need, properties) : 0;

        *place += skipped;
        if (skipped == 0) {
            struct room_summary one = summary_of_machine(index, (*place)++);
            if (admits(&one, need, properties))
                return index->order->pdata[*place - 1];
        }
    }
    return NULL;
}
