#include "sched/shortage.h"

static bool asks_for(const struct search *search, enum room_kind kind)
{
    const struct node_spec *spec = &search->demand->spec;

    if (kind == ROOM_MEMORY_KB || kind == ROOM_SHARES)
        return kind == ROOM_SHARES ? spec->is_exclusive : search->slot_memory_kb > 0;
    for (unsigned i = 0; i < spec->parts->len; i++)
        if (kind == ROOM_GPUS ? node_spec_part(spec, i)->gpus : node_spec_part(spec, i)->mics)
            return true;
    return false;
}

enum room_kind shortage_of(struct machines *machines, struct search search)
{
    enum room_kind suspect = ROOM_SLOTS;

    for (enum room_kind kind = ROOM_GPUS; kind < ROOM_KINDS; kind++) {
        if (!asks_for(&search, kind))
            continue;
        search.ignored = ~0U << kind;
        if (!fit_exists(machines, &search))
            break;
        suspect = kind;
    }
    return suspect;
}

const char *shortage_text(enum room_kind kind)
{
    static const char *const texts[ROOM_KINDS] = {"free slots", "free GPUs", "free MICs", "free memory",
                                                  "nodes with no other jobs"};

    return texts[kind];
}
