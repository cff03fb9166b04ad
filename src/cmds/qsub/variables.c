#include "variables.h"
#include "error.h"

void variables_add_origin(GPtrArray *variables)
{
    static const char *const names[] = {"PBS_O_LOGNAME", "PBS_O_PATH", "PBS_O_MAIL",
                                        "PBS_O_SHELL",   "PBS_O_TZ",   "PBS_O_LANG"};
    const char *home = g_getenv("HOME");

    job_options_put(variables, "PBS_O_HOME", home ? home : "/");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        job_options_put(variables, names[i], g_getenv(names[i] + strlen("PBS_O_")));
}

/* Quotes are part of a value, as with Torque, unless they are there to keep its commas. */
static const char *end_of_quoted_commas(const char *value)
{
    const char *close = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

    return close && (close[1] == ',' || !close[1]) && strchrnul(value, ',') < close ? close : NULL;
}

/* Returns the end of the value. */
static const char *read_value(const char *at, GString *value)
{
    const char *close = end_of_quoted_commas(at);

    if (close) {
        g_string_append_len(value, at + 1, close - at - 1);
        return close + 1;
    }
    for (; *at && *at != ','; at++) {
        at += at[0] == '\\' && at[1] == ',';
        g_string_append_c(value, *at);
    }
    return at;
}

bool variables_add_listed(GPtrArray *variables, const char *at, GError **error)
{
    while (*at) {
        size_t length = strcspn(at, "=,");
        g_autofree char *name = g_strstrip(g_strndup(at, length));
        g_autoptr(GString) value = g_string_new(at[length] == '=' ? NULL : g_getenv(name));

        if (!*name)
            return fail(error, "expected a list of NAME or NAME=value");
        at = at[length] == '=' ? read_value(at + length + 1, value) : at + length;
        at += *at == ',';
        job_options_put(variables, name, value->str);
    }
    return true;
}

void variables_add_all(GPtrArray *variables, char *const *environment)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < variables->len; i++)
        g_hash_table_add(taken, ((struct attribute *)variables->pdata[i])->name);
    for (; *environment; environment++) {
        const char *equals = strchrnul(*environment, '=');
        g_autofree char *name = g_strndup(*environment, (gsize)(equals - *environment));

        /* A job that submits another must not pass on where it came from itself. */
        if (*equals && *name && !g_hash_table_contains(taken, name) && !g_str_has_prefix(name, "PBS_O_"))
            attribute_list_add(variables, name, NULL, equals + 1, ATTRIBUTE_SET);
    }
}

static void append_escaped(GString *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\"'\\\n,", *text))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
}

char *variables_encode(const GPtrArray *variables)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < variables->len; i++) {
        const struct attribute *variable = variables->pdata[i];

        if (i > 0)
            g_string_append_c(out, ',');
        append_escaped(out, variable->name);
        g_string_append_c(out, '=');
        append_escaped(out, variable->value);
    }
    return g_string_free(out, FALSE);
}
