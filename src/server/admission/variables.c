#include "admission/variables.h"

#include "error.h"

/* Moves the first entry from `rest` to `entry`, which may be empty. As for a mom, a bare newline ends one too. */
static bool take_entry(const char **rest, struct span *entry)
{
    const char *end = *rest;

    if (!*end)
        return false;
    while (*(end += strcspn(end, ",\n\\")) == '\\')
        end += end[1] ? 2 : 1;
    *entry = (struct span){*rest, (size_t)(end - *rest)};
    *rest = end + (*end != '\0');
    while (span_take(entry, SPAN(" ")) || span_take(entry, SPAN("\t")))
        continue;
    return true;
}

static struct span name_of(struct span entry)
{
    struct span name = entry;

    span_split(&entry, '=', &name);
    return name;
}

static void append_entry(GString *list, struct span entry)
{
    size_t backslashes = 0;

    if (entry.length == 0)
        return;
    if (list->len > 0)
        g_string_append_c(list, ',');
    span_append(list, entry);

    /* One that escapes nothing would swallow the next comma. */
    while (backslashes < entry.length && entry.bytes[entry.length - 1 - backslashes] == '\\')
        backslashes++;
    if (backslashes % 2)
        g_string_append_c(list, '\\');
}

static GString *variables_of(const struct job *job)
{
    GString *list = g_string_new(NULL);

    job_show_variables(job, list);
    return list;
}

static bool check_names(const char *list, GError **error)
{
    for (struct span entry; take_entry(&list, &entry);) {
        struct span name = name_of(entry);

        for (size_t i = 0; i < name.length; i++)
            if (g_ascii_iscntrl(name.bytes[i]))
                return refuse_because(error, PBSE_BADATVAL, "a name in Variable_List has a control character");
    }
    return true;
}

/* Sorting, unlike a hash table, stays quick whatever names a user picks. */
static int compare_names(gconstpointer first, gconstpointer second)
{
    const struct span *one = first, *other = second;

    return one->length == other->length ? memcmp(one->bytes, other->bytes, one->length)
                                        : (one->length > other->length) - (one->length < other->length);
}

static void append_unless_named(GString *list, const char *entries, const char *unwanted)
{
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(struct span));
    struct span entry, name;

    while (*entries && take_entry(&unwanted, &entry)) {
        name = name_of(entry);
        g_array_append_val(names, name);
    }
    g_array_sort(names, compare_names);
    while (take_entry(&entries, &entry)) {
        name = name_of(entry);
        if (!g_array_binary_search(names, &name, compare_names, NULL))
            append_entry(list, entry);
    }
}

bool variables_change(struct job *draft, const char *given, enum attribute_op op, GError **error)
{
    g_autoptr(GString) old = variables_of(draft);
    g_autoptr(GString) list = g_string_new(NULL);

    if (!check_names(given, error))
        return false;
    append_unless_named(list, old->str, given);
    if (op != ATTRIBUTE_DECREASE)
        append_unless_named(list, given, "");
    if (list->len > BATCH_MAX_REQUEST)
        return refuse_because(error, PBSE_BADATVAL, "Variable_List may have at most %d bytes", BATCH_MAX_REQUEST);
    job_set(draft, JOB_VARIABLES, list->str);
    return true;
}

void variables_put_first(struct job *draft, const char *name, const char *value)
{
    g_autoptr(GString) old = variables_of(draft);
    g_autoptr(GString) list = g_string_new(NULL);

    if (value)
        g_string_printf(list, "%s=%s", name, value);
    append_unless_named(list, old->str, name);
    job_set(draft, JOB_VARIABLES, list->str);
}

static char *unescape(struct span text)
{
    GString *value = g_string_sized_new(text.length);

    for (size_t i = 0; i < text.length; i++) {
        i += text.bytes[i] == '\\' && i + 1 < text.length;
        g_string_append_c(value, text.bytes[i]);
    }
    return g_string_free(value, false);
}

char *variables_get(const struct job *job, const char *name)
{
    g_autoptr(GString) list = variables_of(job);
    const char *rest = list->str;

    for (struct span entry; take_entry(&rest, &entry);)
        if (span_take(&entry, span_of(name)) && span_take(&entry, SPAN("=")))
            return unescape(entry);
    return NULL;
}
