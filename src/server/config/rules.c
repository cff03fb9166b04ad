#include "config/rules.h"

#include "config/acl.h"
#include "config/list.h"
#include "config/value.h"
#include "error.h"

enum { MAX_QUEUE_NAME = 15, MAX_JOB_NUMBER = 99999999, MAX_EXTRA_RESOURCES = 256, A_YEAR = 365 * 24 * 60 * 60 };

/* Torque takes any number for most of these, and then spins, drops every node or closes every connection. */
static const struct range {
    const char *name;
    long least;
    long most;
} ranges[] = {
    {"node_check_rate", 1, A_YEAR},    {"tcp_timeout", 1, A_YEAR},      {"tcp_incoming_timeout", 1, A_YEAR},
    {"np_default", 0, 65535},          {"log_events", 0, INT_MAX},      {"log_file_max_size", 0, INT_MAX},
    {"log_file_roll_depth", 1, 10000}, {"log_keep_days", 0, 100 * 365}, {"keep_completed", 0, INT_MAX},
    {"next_job_number", 0, LONG_MAX},  {"job_lost_timeout", 1, A_YEAR}, {"job_sync_timeout", 0, A_YEAR},
    {"job_stat_rate", 0, A_YEAR},      {"kill_delay", 0, A_YEAR},       {"scheduler_iteration", 0, A_YEAR},
    {"route_retry_time", 0, A_YEAR},   {"route_lifetime", 0, INT_MAX},  {"nppcu", 0, 2},
};

G_GNUC_PRINTF(4, 5)
static bool refuse_value(GError **error, const char *name, const char *resource, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, PBS_ERROR, PBSE_BADATVAL, "%s %s%s%s MSG=%s", pbs_code_text(PBSE_BADATVAL), name,
                resource ? "." : "", resource ? resource : "", cause);
    return false;
}

static bool check_range(const char *name, long number, GError **error)
{
    if (g_str_equal(name, "next_job_number") && number > MAX_JOB_NUMBER)
        return refuse_because(error, PBSE_EXLIMIT, "next_job_number must be at most %d", MAX_JOB_NUMBER);
    for (const struct range *range = ranges; range < ranges + G_N_ELEMENTS(ranges); range++) {
        if (!g_str_equal(name, range->name))
            continue;
        if (number < range->least)
            return refuse_value(error, name, NULL, "it must be at least %ld", range->least);
        if (number > range->most)
            return refuse_value(error, name, NULL, "it must be at most %ld", range->most);
    }
    return true;
}

/* A letter, then letters, digits and `others`. */
static bool is_name(const char *text, const char *others)
{
    for (const char *at = text; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr(others, *at))
            return false;
    return g_ascii_isalpha(*text);
}

/* Any beginning of the word will do, in any case. */
static bool spell_out_queue_type(char **value, GError **error)
{
    const char *type = g_ascii_tolower(**value) == 'e' ? "Execution" : "Route";

    if (g_ascii_strncasecmp(*value, type, strlen(*value)) != 0)
        return refuse_value(error, "queue_type", NULL, "it must be Execution or Route");
    g_free(*value);
    *value = g_strdup(type);
    return true;
}

static bool check_gpu_mode(const char *mode, GError **error)
{
    return g_strv_contains((const char *[]){"default", "shared", "exclusive_thread", "exclusive_process", NULL},
                           mode) ||
           refuse_because(error, PBSE_ATTRTYPE,
                          "the modes are default, shared, exclusive_thread and exclusive_process");
}

static bool check_job_type(const char *type, GError **error)
{
    static const char *const types[] = {"batch",          "interactive",      "rerunable", "nonrerunable",
                                        "fault_tolerant", "fault_intolerant", "job_array", NULL};

    return g_strv_contains(types, type) || refuse(error, PBSE_BADDISALLOWTYPE);
}

/* Counts and names, joined by `+`, `:` or `#`. */
static bool is_node_request(const char *request)
{
    g_auto(GStrv) parts = g_strsplit_set(request, "+:#", -1);

    for (char **part = parts; *part; part++)
        if (!g_ascii_string_to_unsigned(g_strchug(*part), 10, 0, INT_MAX, NULL, NULL) && !is_name(*part, "-.=_"))
            return false;
    return true;
}

static bool check_pattern(const char *pattern, GError **error)
{
    return acl_pattern_is_valid(pattern) ||
           refuse_because(error, PBSE_BADACLHOST, "%s is not a host name, with ranges like [1-9] or one *", pattern);
}

static bool check_administrator(const char *entry, GError **error)
{
    const char *host = strchr(entry, '@');

    if (!host || host == entry || !host[1])
        return refuse_because(error, PBSE_BADHOST, "%s is not of the form user@host", entry);
    return check_pattern(host + 1, error);
}

static bool check_entry(const char *name, const char *entry, GError **error)
{
    if (g_strv_contains((const char *[]){"managers", "operators", "authorized_users", NULL}, name))
        return check_administrator(entry, error);
    if (g_str_equal(name, "acl_hosts") || g_str_equal(name, "submit_hosts"))
        return check_pattern(entry, error);
    if (g_str_equal(name, "disallowed_types"))
        return check_job_type(entry, error);
    if (g_str_equal(name, "extra_resc") && !is_name(entry, "-_"))
        return refuse_value(error, name, NULL, "%s cannot name a resource", entry);
    return true;
}

static bool check_list(const char *name, const char *value, GError **error)
{
    g_autoptr(GPtrArray) entries = list_split(value);
    guint most = g_str_equal(name, "extra_resc") ? MAX_EXTRA_RESOURCES : RULES_MAX_ENTRIES;

    if (entries->len > most)
        return refuse_value(error, name, NULL, "it may have at most %u entries", most);
    for (guint i = 0; i < entries->len; i++)
        if (!check_entry(name, entries->pdata[i], error))
            return false;
    return true;
}

/* A newline would become a command of its own in what `qmgr -c 'print server'` saves. */
static bool has_control_character(const char *value)
{
    for (; *value; value++)
        if (g_ascii_iscntrl(*value) && *value != '\t')
            return true;
    return false;
}

bool rules_check_value(const struct catalog_entry *attribute, const char *resource, char **value, GError **error)
{
    const char *name = attribute->name;
    size_t longest = catalog_is_list(attribute) ? RULES_MAX_LIST_BYTES : RULES_MAX_TEXT_BYTES;

    if (strlen(*value) > longest)
        return refuse_value(error, name, resource, "it may have at most %zu bytes", longest);
    if (has_control_character(*value))
        return refuse_value(error, name, resource, "it has a control character");
    if (resource)
        return !g_str_equal(resource, "nodes") || is_node_request(*value) ||
               refuse_attribute(error, PBSE_BADATVAL, name, resource);
    if (catalog_is_list(attribute))
        return check_list(name, *value, error);
    if (attribute->type == CATALOG_NUMBER)
        return check_range(name, value_number(*value), error);
    if (g_str_equal(name, "queue_type"))
        return spell_out_queue_type(value, error);
    if (g_str_equal(name, "scheduler") && !g_str_equal(*value, "builtin"))
        return refuse_value(error, name, NULL, "it must be builtin; unset it to use another scheduler");
    return !g_str_equal(name, "default_gpu_mode") || check_gpu_mode(*value, error);
}

bool rules_check_queue_name(const char *name, GError **error)
{
    if (!*name || strlen(name) > MAX_QUEUE_NAME)
        return refuse(error, PBSE_QUENBIG);
    return is_name(name, "-_.+") ||
           refuse_because(error, PBSE_IVALREQ, "a queue's name is a letter, then letters, digits and - _ . +");
}

static enum catalog_scope scope_of(const struct settings *queue)
{
    const char *type = settings_get(queue, "queue_type", NULL);

    if (!type)
        return CATALOG_ANYWHERE;
    return g_str_equal(type, "Route") ? CATALOG_ROUTE : CATALOG_EXECUTION;
}

/* While a queue has no type, the first attribute that needs one stands for it. */
static bool check_scopes(const struct settings *queue, GError **error)
{
    enum catalog_scope scope = scope_of(queue);

    for (guint i = 0; i < queue->attributes->len; i++) {
        const struct attribute *each = queue->attributes->pdata[i];
        enum catalog_scope needed = catalog_attribute(BATCH_QUEUE, each->name)->scope;

        if (scope == CATALOG_ANYWHERE)
            scope = needed;
        if (needed != CATALOG_ANYWHERE && needed != scope)
            return refuse_because(error, PBSE_ATTRTYPE, "type of queue %s incompatible with attribute %s", queue->name,
                                  each->name);
    }
    return true;
}

static bool enables(const struct settings *queue, const GPtrArray *changes)
{
    for (guint i = 0; changes && i < changes->len; i++)
        if (g_ascii_strcasecmp(((const struct attribute *)changes->pdata[i])->name, "enabled") == 0)
            return value_flag(settings_get(queue, "enabled", NULL));
    return false;
}

static bool can_take_jobs(const struct settings *queue)
{
    enum catalog_scope scope = scope_of(queue);

    return scope == CATALOG_EXECUTION || (scope == CATALOG_ROUTE && settings_get(queue, "route_destinations", NULL));
}

bool rules_check_queue(const struct settings *queue, const GPtrArray *changes, GError **error)
{
    if (enables(queue, changes) && !can_take_jobs(queue))
        return refuse(error, PBSE_QUENOEN);
    return check_scopes(queue, error);
}
