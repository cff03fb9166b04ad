/* Finds machines with room without looking at those that have none. It keeps a summary of every 16 machines, of every
 * 16 summaries, and so on. A change only marks its summaries, which are worked out again by the next search. */
#pragma once

#include "sched/room.h"

enum view {
    VIEW_FREE,    /* what is free on the nodes that are fit for work */
    VIEW_SPARE,   /* the same, less what the reserved job will need */
    VIEW_UP,      /* those nodes, if they were empty */
    VIEW_DEFINED, /* all nodes, if they were up and empty */
    INDEXED_VIEWS,
    VIEW_NAMED = INDEXED_VIEWS, /* as VIEW_FREE, with the busy and the unreachable nodes */
};

/* Of the machines that have a slot to give. */
struct room_summary {
    struct room most;
    uint64_t properties; /* their masks together */
    int64_t slots;
    unsigned machines;
    bool is_stale;
};

struct room_index;

/* `order` holds the machines, and must outlast the index. */
struct room_index *room_index_new(const GPtrArray *order, enum view view);
void room_index_free(struct room_index *index);

/* The machine at `place` has changed, or has just been appended. */
void room_index_touch(struct room_index *index, unsigned place);

/* The order has been emptied. */
void room_index_reset(struct room_index *index);

const struct room_summary *room_index_total(struct room_index *index);

/* The first machine from `*place` on that has room for `need` and may have `properties`, or NULL. Moves `*place` past
 * it. */
struct machine *room_index_next(struct room_index *index, unsigned *place, const struct room *need,
                                uint64_t properties);
