/* One section of a status message: a node's strings as they came, and the few facts that the server acts on. It does
 * not change once a node holds it, so any thread with a reference may read it. */
#pragma once

#include "nodes/layout.h"
#include "nodes/name.h"

#include <stdatomic.h>

enum reported_state { REPORTED_NOTHING, REPORTED_FREE, REPORTED_BUSY, REPORTED_DOWN, REPORTED_UNKNOWN };

/* What a report may carry. Each part stays on show until a later report carries that part again. */
enum report_part { PART_STATUS, PART_GPUS, PART_MICS, PART_LAYOUT, PART_PLUGIN, PART_COUNT };

/* A place in a report's bytes. */
struct extent {
    uint32_t start;
    uint32_t length;
};

struct report_facts {
    struct extent name;
    struct extent health_error; /* a message that starts with ERROR; else empty */
    uint32_t name_hash;
    uint32_t board;
    uint32_t ncpus; /* 0 unless it is a usable number of slots */
    uint16_t gpu_count;
    uint16_t mic_count;
    uint8_t state; /* enum reported_state */
    uint8_t parts; /* a bit for each enum report_part */
    bool has_name; /* without one, it is about the same host as the section before */
    bool has_board;
    bool first_update;
    bool lists_jobs;
    struct layout layout;
};

/* A card that gives no mode counts as shared. */
enum gpu_mode { GPU_SHARED, GPU_EXCLUSIVE, GPU_PROHIBITED };

struct gpu_card {
    uint64_t id_hash : 54;
    uint64_t mode : 2;  /* enum gpu_mode */
    uint64_t index : 8; /* given by the node, as it takes the report */
};

struct report {
    atomic_uint references;
    uint32_t length;
    struct report_facts facts;
    GPtrArray *plugin_values; /* attributes, with PART_PLUGIN */
    struct gpu_card gpus[];   /* and after them the bytes */
};

/* Copies `bytes`, which are whole DIS strings, and `gpus`. */
struct report *report_new(const struct report_facts *facts, const struct gpu_card *gpus, struct span bytes);
struct report *report_ref(struct report *report); /* both accept NULL */
void report_unref(struct report *report);

static inline struct span report_bytes(const struct report *report)
{
    return (struct span){(const char *)&report->gpus[report->facts.gpu_count], report->length};
}

static inline struct span report_extent(const struct report *report, struct extent extent)
{
    return (struct span){report_bytes(report).bytes + extent.start, extent.length};
}

static inline struct name report_name(const struct report *report)
{
    struct span text = report_extent(report, report->facts.name);

    return (struct name){text.bytes, (uint32_t)text.length, report->facts.name_hash};
}

static inline bool report_has(const struct report *report, enum report_part part)
{
    return report->facts.parts & (1U << part);
}

/* What follows `key`, such as "uname=", in the first string that starts with it. Empty if none does. */
struct span report_find(const struct report *report, struct span key);

/* The same for each such string in turn. `*from` starts as NULL. */
bool report_find_next(const struct report *report, struct span key, const char **from, struct span *value);
