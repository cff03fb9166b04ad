#include "nodes/report_text.h"
#include "nodefiles/definition.h"
#include "nodes/item.h"
#include "nodes/job_list.h"

/* A place in a report's strings. */
struct cursor {
    struct dis_reader in;
    const char *at;
    enum item_block block;
    enum item_kind kind;
    struct span item;
    struct span value;
};

static struct cursor cursor_at(const struct report *report, const char *at, enum item_block block)
{
    return (struct cursor){.in = dis_reader_of(report_bytes(report)), .at = at, .block = block};
}

G_ALWAYS_INLINE static inline bool cursor_next(struct cursor *cursor)
{
    if (!item_read(&cursor->in, &cursor->at, &cursor->item))
        return false;
    cursor->kind = item_classify(cursor->item, &cursor->block, &cursor->value);
    return true;
}

static bool is_shown_in_status(const struct cursor *cursor)
{
    return cursor->block == BLOCK_NONE &&
           (cursor->kind == ITEM_PLAIN || cursor->kind == ITEM_STATE || cursor->kind == ITEM_NCPUS ||
            cursor->kind == ITEM_MESSAGE || cursor->kind == ITEM_JOB_DATA);
}

void report_show_status(const struct report *report, time_t received, GString *out)
{
    struct cursor cursor = cursor_at(report, report_bytes(report).bytes, BLOCK_NONE);
    struct span jobs = {0};

    while (cursor_next(&cursor)) {
        if (cursor.kind == ITEM_JOBS)
            jobs = cursor.value;
        if (!is_shown_in_status(&cursor))
            continue;
        span_append(out, cursor.item);
        if (cursor.kind == ITEM_MESSAGE)
            g_strdelimit(out->str + out->len - cursor.item.length, "\n", ' ');
        g_string_append_c(out, ',');
    }
    span_append(out, SPAN("rectime="));
    span_append_number(out, (uint64_t)received);

    size_t without_jobs = out->len;
    span_append(out, SPAN(",jobs="));
    if (!jobs.bytes || !job_list_show(jobs, out))
        g_string_truncate(out, without_jobs);
}

/* Torque keeps these lists split at commas, which costs a value its last newline and its blanks after a comma. */
static void append_field(GString *out, struct span field)
{
    const char *comma;

    if (field.length && field.bytes[field.length - 1] == '\n')
        field.length--;
    while ((comma = memchr(field.bytes, ',', field.length))) {
        struct span through_comma = {field.bytes, (size_t)(comma + 1 - field.bytes)};
        span_append(out, through_comma);
        span_take(&field, through_comma);
        while (span_take(&field, SPAN(" ")))
            continue;
    }
    span_append(out, field);
}

static struct span gpu_state(const struct gpu_card *card, const struct card_set *used)
{
    if (card->mode == GPU_PROHIBITED)
        return SPAN(";gpu_state=Unavailable");
    if (!used || !card_set_has(used, card->index))
        return SPAN(";gpu_state=Unallocated");
    return card->mode == GPU_SHARED ? SPAN(";gpu_state=Shared") : SPAN(";gpu_state=Exclusive");
}

/* These describe all of a node's GPUs, and are entries of their own. */
static bool is_about_driver(const struct cursor *cursor)
{
    return cursor->block == BLOCK_GPU &&
           (span_starts_with(cursor->item, SPAN("timestamp=")) || span_starts_with(cursor->item, SPAN("driver_ver=")));
}

/* `cursor` is at the card's id. */
static void append_card(GString *out, struct cursor cursor, unsigned index, struct span state)
{
    bool is_gpu = cursor.block == BLOCK_GPU;

    span_append(out, is_gpu ? SPAN("gpu[") : SPAN("mic["));
    span_append_number(out, index);
    span_append(out, is_gpu ? SPAN("]=gpu_id=") : SPAN("]=mic_id="));
    append_field(out, cursor.value);
    while (cursor_next(&cursor) && (cursor.kind == ITEM_PLAIN || cursor.kind == ITEM_GPU_MODE)) {
        if (is_about_driver(&cursor))
            continue;
        g_string_append_c(out, ';');
        append_field(out, cursor.item);
        if (cursor.kind == ITEM_GPU_MODE)
            span_append(out, state);
    }
}

/* Torque lists the entries of a block in the reverse of their order of arrival. */
static void show_block(const struct report *report, enum item_block block, const struct card_set *used, GString *out)
{
    enum { MAX_DRIVER_ENTRIES = 8 };
    const char *entries[NODE_MAX_CARDS + MAX_DRIVER_ENTRIES];
    unsigned entry_count = 0, card_count = 0;
    struct cursor cursor = cursor_at(report, report_bytes(report).bytes, BLOCK_NONE);

    for (const char *before = cursor.at; cursor_next(&cursor); before = cursor.at) {
        bool has_room = entry_count - card_count < MAX_DRIVER_ENTRIES;
        if (cursor.block == block && (cursor.kind == ITEM_CARD || (has_room && is_about_driver(&cursor)))) {
            entries[entry_count++] = before;
            card_count += cursor.kind == ITEM_CARD;
        }
    }
    while (entry_count-- > 0) {
        cursor = cursor_at(report, entries[entry_count], block);
        cursor_next(&cursor);
        card_count -= cursor.kind == ITEM_CARD;
        if (cursor.kind == ITEM_CARD && block == BLOCK_GPU) {
            append_card(out, cursor, report->gpus[card_count].index, gpu_state(&report->gpus[card_count], used));
        } else if (cursor.kind == ITEM_CARD) {
            append_card(out, cursor, card_count, SPAN(""));
        } else {
            append_field(out, cursor.item);
        }
        if (entry_count > 0)
            g_string_append_c(out, ',');
    }
}

void report_show_gpus(const struct report *report, const struct card_set *used, GString *out)
{
    show_block(report, BLOCK_GPU, used, out);
}

void report_show_mics(const struct report *report, GString *out)
{
    show_block(report, BLOCK_MIC, NULL, out);
}
