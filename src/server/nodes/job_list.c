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

static bool is_json(struct span *list)
{
    while (span_take(list, SPAN(" ")) || span_take(list, SPAN("\n")))
        continue;
    return span_starts_with(*list, SPAN("{")) || span_starts_with(*list, SPAN("null"));
}

bool job_list_show(struct span list, GString *out)
{
    if (is_json(&list))
        return show_json(list, out);
    show_words(list, out);
    return true;
}

static void add_item(GArray *items, struct span key, struct span value)
{
    g_array_append_vals(items, &(struct job_list_item){key, value}, 1);
}

static void collect_item(void *items, unsigned depth, struct span key, struct span value)
{
    if (depth == 1)
        add_item(items, SPAN(""), key);
    else if (depth == 2 && key.length)
        add_item(items, key, value);
}

/* `text` is a job's id, `opener`, and values as name=value with commas between. */
static void read_job(struct span text, char opener, GArray *items)
{
    struct span id, pair, key;

    if (span_split(&text, opener, &id))
        add_item(items, SPAN(""), id);
    while (span_split(&text, ',', &pair))
        if (span_split(&pair, '=', &key) && key.length)
            add_item(items, key, pair);
}

bool job_list_read(struct span list, GArray *items)
{
    struct span word;

    if (is_json(&list))
        return json_walk(list, collect_item, items);
    while (span_split(&list, ' ', &word)) {
        if (word.length && word.bytes[word.length - 1] == ')')
            word.length--;
        read_job(word, '(', items);
    }
    return true;
}

void job_data_read(struct span data, GArray *items)
{
    read_job(data, ':', items);
}
