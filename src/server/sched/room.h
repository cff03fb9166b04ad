/* Amounts of all that a node has to give: what it has, what is free, or what a job needs of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum room_kind { ROOM_SLOTS, ROOM_GPUS, ROOM_MICS, ROOM_MEMORY_KB, ROOM_SHARES, ROOM_KINDS };

/* A job takes one share of each of its nodes, or all shares if it wants them to itself. */
#define ROOM_ALL_SHARES (INT64_C(1) << 32)

/* Memory is cut to this, so that sums cannot overflow. */
#define ROOM_MAX_MEMORY_KB (INT64_C(1) << 40)
#define ROOM_UNLIMITED (INT64_C(1) << 62)

struct room {
    int64_t of[ROOM_KINDS];
};

/* To need none of something is fine even where it is overdrawn. */
static inline bool room_covers(const struct room *room, const struct room *need)
{
    for (unsigned kind = 0; kind < ROOM_KINDS; kind++)
        if (need->of[kind] > room->of[kind] && need->of[kind] > 0)
            return false;
    return true;
}

static inline void room_add(struct room *room, const struct room *more, int times)
{
    for (unsigned kind = 0; kind < ROOM_KINDS; kind++)
        room->of[kind] += more->of[kind] * times;
}

static inline int64_t room_memory_for(unsigned slots, int64_t slot_memory_kb)
{
    return MIN(slots * slot_memory_kb, ROOM_MAX_MEMORY_KB);
}
