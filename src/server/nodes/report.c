#include "nodes/report.h"
#include "nodes/item.h"

enum { SMALL_REPORT = 1024, SIZE_STEP = 64 };

struct report *report_new(const struct report_facts *facts, const struct gpu_card *gpus, struct span bytes)
{
    size_t gpus_size = facts->gpu_count * sizeof(*gpus);
    size_t size = sizeof(struct report) + gpus_size + bytes.length;
    /* A node's next report is a few bytes longer or shorter. In whole steps it mostly fits where the last one was. */
    struct report *report = g_malloc(size < SMALL_REPORT ? size : (size + SIZE_STEP - 1) / SIZE_STEP * SIZE_STEP);

    atomic_init(&report->references, 1);
    report->length = (uint32_t)bytes.length;
    report->facts = *facts;
    report->plugin_values = NULL;
    if (gpus)
        memcpy(report->gpus, gpus, gpus_size);
    memcpy(&report->gpus[facts->gpu_count], bytes.bytes, bytes.length);
    return report;
}

struct report *report_ref(struct report *report)
{
    if (report)
        atomic_fetch_add_explicit(&report->references, 1, memory_order_relaxed);
    return report;
}

void report_unref(struct report *report)
{
    if (!report || atomic_fetch_sub_explicit(&report->references, 1, memory_order_acq_rel) > 1)
        return;
    if (report->plugin_values)
        g_ptr_array_unref(report->plugin_values);
    g_free(report);
}

bool report_find_next(const struct report *report, struct span key, const char **from, struct span *value)
{
    struct dis_reader in = dis_reader_of(report_bytes(report));

    if (!*from)
        *from = in.at;
    while (item_read(&in, from, value))
        if (span_take(value, key))
            return true;
    return false;
}

struct span report_find(const struct report *report, struct span key)
{
    const char *from = NULL;
    struct span value;

    return report_find_next(report, key, &from, &value) ? value : SPAN("");
}
