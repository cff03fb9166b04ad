#include "error.h"
#include "job_options.h"

static const char *const counting_kinds[] = {"on", "synccount", NULL};
static const char *const job_kinds[] = {
    "after",         "afterok",          "afternotok",    "afterany",         "before",         "beforeok",
    "beforenotok",   "beforeany",        "syncwith",      "afterstartarray",  "afterokarray",   "afternotokarray",
    "afteranyarray", "beforestartarray", "beforeokarray", "beforenotokarray", "beforeanyarray", NULL};

/* The colon before a server's port is written `\:`. */
static const char *end_of_id(const char *at)
{
    while (*at && (*at != ':' || at[-1] == '\\'))
        at++;
    return at;
}

static bool append_id(GString *out, struct span id, const char *server, GError **error)
{
    size_t number = MIN(strspn(id.bytes, G_CSET_DIGITS "[]"), id.length);
    struct span rest = {id.bytes + number, id.length - number};

    if (!g_ascii_isdigit(*id.bytes) || (rest.length && *rest.bytes != '.' && *rest.bytes != '@'))
        return fail(error, "\"%.*s\" is not a job id", SPAN_ARGS(id));
    g_string_append_printf(out, ":%.*s", (int)number, id.bytes);
    if (server && !span_starts_with(rest, SPAN(".")))
        g_string_append_printf(out, ".%s", server);
    span_append(out, rest);
    return true;
}

static bool append_item(GString *out, const char *item, const char *server, GError **error)
{
    const char *at = strchrnul(item, ':');
    g_autofree char *kind = g_strndup(item, (gsize)(at - item));
    bool counts = g_strv_contains(counting_kinds, kind);

    if (!counts && !g_strv_contains(job_kinds, kind))
        return fail(error, "\"%s\" is not a kind of dependency, such as afterok", kind);
    if (!*at || !at[1])
        return fail(error, "%s needs %s after a colon", kind, counts ? "a count" : "a job id");
    g_string_append(out, kind);
    while (*at && at[1]) {
        const char *id = at + 1;

        at = end_of_id(id);
        if (!append_id(out, (struct span){id, (size_t)(at - id)}, counts ? NULL : server, error))
            return false;
    }
    return true;
}

char *job_depend_complete(const char *depend, const char *server, GError **error)
{
    g_auto(GStrv) items = g_strsplit(depend, ",", 0);
    g_autoptr(GString) out = g_string_new(NULL);

    for (char **item = items; *item; item++) {
        if (item != items)
            g_string_append_c(out, ',');
        if (!append_item(out, g_strstrip(*item), server, error))
            return NULL;
    }
    return g_strdup(out->str);
}
