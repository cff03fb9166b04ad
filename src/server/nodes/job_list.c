#include "nodes/job_list.h"
#include "nodes/json_walk.h"

static void collect_id(void *ids, unsigned depth, struct span key, struct span value G_GNUC_UNUSED)
{
    if (depth == 1)
        g_array_append_val(ids, key);
}

static gint compare_ids(gconstpointer one, gconstpointer other)
{
    const struct span *a = one, *b = other;
    int order = memcmp(a->bytes, b->bytes, MIN(a->length, b->length));

    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static bool show_json(struct span list, GString *out)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(struct span));

    if (!json_walk(list, collect_id, ids))
        return false;
    g_array_sort(ids, compare_ids);
    for (guint i = 0; i < ids->len; i++) {
        if (i > 0)
            g_string_append_c(out, ' ');
        span_append(out, g_array_index(ids, struct span, i));
    }
    return true;
}

static void show_words(struct span list, GString *out)
{
    size_t start = out->len;
    struct span word;

    while (span_split(&list, ' ', &word)) {
        if (word.length && out->len > start)
            g_string_append_c(out, ',');
        span_append(out, word);
    }
}

bool job_list_show(struct span list, GString *out)
{
    while (span_take(&list, SPAN(" ")) || span_take(&list, SPAN("\n")))
        continue;
    if (span_starts_with(list, SPAN("{")) || span_starts_with(list, SPAN("null")))
        return show_json(list, out);
    show_words(list, out);
    return true;
}
