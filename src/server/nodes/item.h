/* The strings of a status report, and which of them mean something to the server. Keys match whole. */
#pragma once

#include "is.h"

/* Where in a section a string stands. */
enum item_block { BLOCK_NONE, BLOCK_GPU, BLOCK_MIC };

enum item_kind {
    ITEM_PLAIN,
    ITEM_END,
    ITEM_NODE,
    ITEM_BOARD,
    ITEM_FIRST_UPDATE,
    ITEM_BLOCK_EDGE,
    ITEM_CARD, /* gpuid= or mic_id=, in its block */
    ITEM_GPU_MODE,
    ITEM_STATE,
    ITEM_NCPUS,
    ITEM_MESSAGE,
    ITEM_JOBS,
    ITEM_JOB_DATA,
    ITEM_PLUGIN,
    ITEM_LAYOUT,
    ITEM_FORCE_LAYOUT,
};

static inline enum item_kind item_classify_edge(struct span item, enum item_block *block)
{
    if (span_equal(item, SPAN("<gpu_status>")))
        *block = BLOCK_GPU;
    else if (span_equal(item, SPAN("<mic_status>")))
        *block = BLOCK_MIC;
    else if (span_equal(item, SPAN("</gpu_status>")) || span_equal(item, SPAN("</mic_status>")))
        *block = BLOCK_NONE;
    else
        return ITEM_PLAIN;
    return ITEM_BLOCK_EDGE;
}

/* Tells what `item` is, and moves `block` on. Unless the item is plain, `*value` is what follows its key. It runs for
 * every string of every report, hence the switch on the first letter. */
G_ALWAYS_INLINE static inline enum item_kind item_classify(struct span item, enum item_block *block, struct span *value)
{
    bool outside = *block == BLOCK_NONE;

    *value = item;
    switch (item.length ? item.bytes[0] : 0) {
    case '<':
        return item_classify_edge(item, block);
    case 'E':
        return span_equal(item, SPAN(IS_END)) ? ITEM_END : ITEM_PLAIN;
    case 'f':
        if (outside && span_take(value, SPAN("first_update=")))
            return ITEM_FIRST_UPDATE;
        return outside && span_take(value, SPAN("force_layout_update")) && (!value->length || *value->bytes == '=')
                   ? ITEM_FORCE_LAYOUT
                   : ITEM_PLAIN;
    case 'g':
        if (*block == BLOCK_GPU && span_take(value, SPAN("gpu_mode=")))
            return ITEM_GPU_MODE;
        return *block == BLOCK_GPU && span_take(value, SPAN("gpuid=")) ? ITEM_CARD : ITEM_PLAIN;
    case 'j':
        if (outside && span_take(value, SPAN("jobs=")))
            return ITEM_JOBS;
        return outside && span_take(value, SPAN("jobdata=")) ? ITEM_JOB_DATA : ITEM_PLAIN;
    case 'l':
        return outside && span_take(value, SPAN("layout=")) ? ITEM_LAYOUT : ITEM_PLAIN;
    case 'm':
        if (*block == BLOCK_MIC && span_take(value, SPAN("mic_id=")))
            return ITEM_CARD;
        return outside && span_take(value, SPAN("message=")) ? ITEM_MESSAGE : ITEM_PLAIN;
    case 'n':
        if (span_take(value, SPAN("node=")))
            return ITEM_NODE;
        if (outside && span_take(value, SPAN("ncpus=")))
            return ITEM_NCPUS;
        return span_take(value, SPAN("numa")) && span_is_number(*value) ? ITEM_BOARD : ITEM_PLAIN;
    case 'p':
        return outside && span_take(value, SPAN("plugin_resources=")) ? ITEM_PLUGIN : ITEM_PLAIN;
    case 's':
        return outside && span_take(value, SPAN("state=")) ? ITEM_STATE : ITEM_PLAIN;
    default:
        return ITEM_PLAIN;
    }
}

/* Reads the string at `*at` and moves past it. On failure `in` says why, and `*at` stays. Working on a pointer of the
 * caller's keeps it in a register. */
G_ALWAYS_INLINE static inline bool item_read(struct dis_reader *in, const char **at, struct span *item)
{
    uint32_t length;
    const char *text = dis_peek_small(*at, in->end, &length);

    if (text && length <= (size_t)(in->end - text)) {
        *item = (struct span){text, length};
    } else {
        in->at = *at;
        *item = dis_read_bytes(in);
        if (in->result != DIS_OK)
            return false;
    }
    *at = item->bytes + item->length;
    return true;
}
