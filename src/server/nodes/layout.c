#include "nodes/layout.h"
#include "nodes/json_walk.h"

/* How many numbers a list such as "0-7,16" names. */
static uint32_t count_indexes(struct span list)
{
    uint32_t count = 0;
    struct span range, first;

    while (span_split(&list, ',', &range)) {
        if (span_is_number(range))
            count++;
        else if (span_split(&range, '-', &first) && span_is_number(first) && span_is_number(range) &&
                 span_number(first) <= span_number(range))
            count += span_number(range) - span_number(first) + 1;
    }
    return count;
}

static void count_member(void *data, unsigned depth G_GNUC_UNUSED, struct span key, struct span value)
{
    struct layout *layout = data;

    if (span_equal(key, SPAN("socket")))
        layout->sockets++;
    else if (span_equal(key, SPAN("numanode")))
        layout->numa_nodes++;
    else if (span_equal(key, SPAN("cores")))
        layout->cores += count_indexes(value);
    else if (span_equal(key, SPAN("threads")))
        layout->threads += count_indexes(value);
}

bool layout_parse(struct span json, struct layout *layout)
{
    struct layout counted = {0};

    if (!json_walk(json, count_member, &counted) || counted.sockets == 0)
        return false;
    counted.threads += counted.cores;
    *layout = counted;
    return true;
}
