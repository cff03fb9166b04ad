#include "jobs/job_array.h"
#include "error.h"

static bool parse_index(struct span text, uint32_t *index)
{
    return span_is_number(text) && (*index = span_number(text)) <= JOB_MAX_INDEX;
}

static bool add_range(GArray *indexes, struct span range)
{
    bool has_last = memchr(range.bytes, '-', range.length) != NULL;
    struct span start = SPAN("");
    uint32_t first, last;

    span_split(&range, '-', &start);
    if (!parse_index(start, &first) || !parse_index(has_last ? range : start, &last) || first > last ||
        indexes->len + (last - first) > JOB_MAX_INDEX)
        return false;
    for (; first <= last; first++)
        g_array_append_val(indexes, first);
    return true;
}

GArray *job_array_indexes(const char *request, int64_t *slot_limit, GError **error)
{
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(int32_t));
    struct span ranges = {request, strcspn(request, "%")}, limit = span_of(request + ranges.length), range;
    bool is_valid = !span_take(&limit, SPAN("%")) || span_is_number(limit);

    *slot_limit = is_valid && limit.length ? span_number(limit) : 0;
    while (is_valid && span_split(&ranges, ',', &range))
        is_valid = add_range(indexes, range);
    if (is_valid)
        return g_steal_pointer(&indexes);
    refuse_because(error, PBSE_BAD_ARRAY_REQ, "\"%s\" is not a list of indexes from 0 to %d, such as 1-10,15%%2",
                   request, JOB_MAX_INDEX);
    return NULL;
}

static gint compare_indexes(gconstpointer one, gconstpointer other)
{
    return *(const int32_t *)one - *(const int32_t *)other;
}

void job_array_sort_indexes(GArray *indexes)
{
    g_array_sort(indexes, compare_indexes);
}

static void append_index(struct job *draft, enum job_attribute attribute)
{
    const char *base = job_get(draft, attribute);
    g_autofree char *text = g_strdup_printf("%s-%d", base, draft->key.index);

    if (base && !g_str_has_suffix(base, "/dev/null"))
        job_set(draft, attribute, text);
}

struct job *job_array_member(const struct job *model, int32_t index)
{
    struct job *draft = job_edit(model);

    job_set_id(draft, (struct job_key){model->key.number, index}, job_suffix(model));
    job_set(draft, JOB_VARIABLES, NULL);
    job_set(draft, JOB_ARRAY_REQUEST, NULL);
    job_set_number(draft, JOB_ARRAY_ID, index);
    if (g_strcmp0(job_get(draft, JOB_HOLD_TYPES), "n") == 0)
        job_set(draft, JOB_HOLD_TYPES, NULL);
    append_index(draft, JOB_NAME);
    append_index(draft, JOB_OUTPUT_PATH);
    append_index(draft, JOB_ERROR_PATH);
    return draft;
}
