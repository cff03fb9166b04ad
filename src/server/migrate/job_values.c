#include "migrate/job_values.h"
#include "span.h"

char *job_values_holds(const char *saved)
{
    static const char letters[] = "uos"; /* in the order of their bits */
    guint64 mask = g_ascii_strtoull(saved, NULL, 10);
    GString *holds = g_string_new(NULL);

    for (int bit = (int)strlen(letters); bit-- > 0;)
        if (mask & (1U << bit) || strchr(saved, letters[bit]))
            g_string_append_c(holds, letters[bit]);
    return g_string_free(holds->len ? holds : g_string_append_c(holds, 'n'), FALSE);
}

char *job_values_join_lines(const char *saved)
{
    GString *list = g_string_new(NULL);

    for (const char *at = saved; *at; at++) {
        if (*at == '\\' && at[1])
            g_string_append_len(list, at++, 2);
        else if (*at != '\n' || at[1])
            g_string_append_c(list, *at == '\n' ? ',' : *at);
    }
    return g_string_free(list, FALSE);
}

/* Bash exports a function as BASH_FUNC_name%% or BASH_FUNC_name(). */
static bool starts_variable(const char *text)
{
    size_t length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_%()");

    return (g_ascii_isalpha(*text) || *text == '_') && text[length] == '=';
}

char *job_values_escape_variables(const char *saved)
{
    GString *list = g_string_new(NULL);

    for (const char *at = saved; *at; at++) {
        if (*at == ',' ? !starts_variable(at + 1) : strchr("\"'\\\n", *at) != NULL)
            g_string_append_c(list, '\\');
        g_string_append_c(list, *at);
    }
    return g_string_free(list, FALSE);
}

/* Appends `:id` for each of the ids, without their servers. A colon before a port is escaped. */
static void add_ids(GString *out, struct span ids)
{
    bool is_port = false;
    struct span id, bare;

    while (span_split(&ids, ':', &id)) {
        bool has_port = id.length > 0 && id.bytes[id.length - 1] == '\\';
        id.length -= has_port;
        if (!is_port && span_split(&id, '@', &bare))
            g_string_append_printf(out, ":%.*s", SPAN_ARGS(bare));
        is_port = has_port;
    }
}

char *job_values_conditions(const char *depend, bool *has_others)
{
    GString *conditions = g_string_new(NULL);
    struct span condition, kind;

    for (struct span rest = span_of(depend); span_split(&rest, ',', &condition);) {
        if (!span_split(&condition, ':', &kind) || condition.length == 0 || span_starts_with(kind, SPAN("before")))
            continue;

        bool is_count = span_equal(kind, SPAN("on"));
        if (!is_count && !span_starts_with(kind, SPAN("after"))) {
            *has_others = true;
        } else if (!is_count || !span_equal(condition, SPAN("0"))) {
            g_string_append_printf(conditions, "%s%.*s", conditions->len ? "," : "", SPAN_ARGS(kind));
            add_ids(conditions, condition);
        }
    }
    return g_string_free(conditions, conditions->len == 0);
}
