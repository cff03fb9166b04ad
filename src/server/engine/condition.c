#include "engine/condition.h"
#include "error.h"

enum { MAX_CONDITIONS = 4096 };

static const char *const event_words[] = {
    [EVENT_START] = "", [EVENT_OK] = "ok", [EVENT_NOT_OK] = "notok", [EVENT_ANY] = "any"};

static bool parse_kind(struct span word, struct condition *condition)
{
    condition->is_before = span_take(&word, SPAN("before"));
    if (!condition->is_before && !span_take(&word, SPAN("after")))
        return false;
    condition->event = EVENT_START;
    for (enum condition_event event = EVENT_OK; event <= EVENT_ANY && condition->event == EVENT_START; event++)
        if (span_take(&word, span_of(event_words[event])))
            condition->event = event;
    if (condition->event == EVENT_START)
        span_take(&word, SPAN("start"));
    span_take(&word, SPAN("array"));
    return word.length == 0;
}

/* An array's count of members stands after its brackets, or at the end. */
static bool parse_job(struct span word, struct condition *condition)
{
    const char *brackets = memmem(word.bytes, word.length, "[]", 2), *end = word.bytes + word.length;
    const char *open = brackets ? memchr(brackets + 2, '[', (size_t)(end - brackets - 2)) : NULL;
    const char *close = open ? memchr(open, ']', (size_t)(end - open)) : NULL;

    condition->members = 0;
    if (!close)
        return job_id_parse(word, &condition->key, &condition->suffix);

    struct span count = {open + 1, (size_t)(close - open - 1)}, rest = {close + 1, (size_t)(end - close - 1)};
    if (!span_is_number(count) ||
        !job_id_parse((struct span){word.bytes, (size_t)(open - word.bytes)}, &condition->key, &condition->suffix))
        return false;
    condition->members = span_number(count);
    if (span_take(&rest, SPAN(".")))
        span_split(&rest, '@', &condition->suffix);
    return true;
}

static bool parse_group(struct conditions *conditions, struct span group, GError **error)
{
    struct span kind = SPAN(""), word;
    struct condition condition;

    span_split(&group, ':', &kind);
    if (span_equal(kind, SPAN("on")) && span_is_number(group)) {
        conditions->awaited = span_number(group);
        return true;
    }
    if (span_starts_with(kind, SPAN("sync")))
        return refuse_because(error, PBSE_NOSUP, "jobs cannot be made to start together by %.*s", SPAN_ARGS(kind));
    if (!parse_kind(kind, &condition) || group.length == 0)
        return refuse_because(error, PBSE_BADDEPEND, "\"%.*s\" is no kind of dependency with jobs", SPAN_ARGS(kind));
    for (bool is_port = false; span_split(&group, ':', &word);) {
        /* A server's port follows an escaped colon. */
        bool skips = is_port;
        is_port = word.length && word.bytes[word.length - 1] == '\\';
        word.length -= is_port;
        if (skips)
            continue;
        if (!parse_job(word, &condition))
            return refuse_because(error, PBSE_BADDEPEND, "\"%.*s\" is not a job id", SPAN_ARGS(word));
        g_array_append_val(conditions->list, condition);
    }
    return true;
}

bool conditions_parse(struct conditions *conditions, const char *text, GError **error)
{
    struct span rest = span_of(text), group;

    *conditions = (struct conditions){g_array_new(FALSE, FALSE, sizeof(struct condition)), 0};
    while (span_split(&rest, ',', &group))
        if (!parse_group(conditions, group, error))
            return false;
    return (uint64_t)conditions->list->len + conditions->awaited <= MAX_CONDITIONS ||
           refuse_because(error, PBSE_BADDEPEND, "a job depends on at most %d others", MAX_CONDITIONS);
}

void conditions_clear(struct conditions *conditions)
{
    g_clear_pointer(&conditions->list, g_array_unref);
}

static bool is_on_array(const struct condition *condition)
{
    return condition->key.index == JOB_WHOLE_ARRAY;
}

static void append_condition(GString *out, const struct condition *condition, const struct condition *previous)
{
    g_autofree char *id = job_id_format(condition->key, "");

    if (!previous || previous->event != condition->event || previous->is_before != condition->is_before ||
        is_on_array(previous) != is_on_array(condition))
        g_string_append_printf(
            out, "%s%s%s%s", previous ? "," : "", condition->is_before ? "before" : "after",
            is_on_array(condition) && condition->event == EVENT_START ? "start" : event_words[condition->event],
            is_on_array(condition) ? "array" : "");
    g_string_append_printf(out, ":%s", id);
    if (condition->members)
        g_string_append_printf(out, "[%u]", condition->members);
    if (condition->suffix.length)
        g_string_append_printf(out, ".%.*s", SPAN_ARGS(condition->suffix));
}

char *conditions_format(const struct conditions *conditions)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < conditions->list->len; i++) {
        const struct condition *condition = &g_array_index(conditions->list, struct condition, i);
        append_condition(out, condition, i ? condition - 1 : NULL);
    }
    if (conditions->awaited)
        g_string_append_printf(out, "%son:%u", out->len ? "," : "", conditions->awaited);
    return g_string_free(out, out->len == 0);
}
