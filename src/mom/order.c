#include "order.h"
#include "error.h"
#include "mom_usage.h"

enum { MAX_SLOTS = 1 << 16 };

struct order *order_new(const char *id, GPtrArray *attributes)
{
    struct order order = {g_strdup(id), g_ptr_array_ref(attributes), attribute_list_new()};

    return g_memdup2(&order, sizeof(order));
}

void order_free(struct order *order)
{
    g_free(order->id);
    g_clear_pointer(&order->attributes, g_ptr_array_unref);
    g_clear_pointer(&order->settings, g_ptr_array_unref);
    g_free(order);
}

void order_write(GString *out, const struct order *order)
{
    dis_write_string(out, order->id);
    attribute_list_write(out, order->attributes);
    attribute_list_write(out, order->settings);
}

struct order *order_read(struct span bytes)
{
    struct dis_reader in = dis_reader_of(bytes);
    struct order *order = g_new(struct order, 1);

    order->id = span_copy(dis_read_string(&in));
    order->attributes = attribute_list_read(&in);
    order->settings = attribute_list_read(&in);
    if (in.result != DIS_OK)
        g_clear_pointer(&order, order_free);
    return order;
}

bool order_check(const struct order *order, GError **error)
{
    if (!mom_usage_is_job_id(order->id))
        return refuse_because(error, PBSE_IVALREQ, "the job id is malformed, or longer than %d bytes",
                              MOM_MAX_ID_LENGTH);

    g_autoptr(GPtrArray) slots = order_slots(order, error);
    return slots && order_read_walltime(order->attributes, &(uint64_t){0}, error);
}

static const char *find(const GPtrArray *list, const char *name, const char *resource)
{
    for (guint i = 0; i < list->len; i++) {
        const struct attribute *attribute = list->pdata[i];
        if (g_str_equal(attribute->name, name) && g_strcmp0(attribute->resource, resource) == 0)
            return attribute->value;
    }
    return "";
}

const char *order_attribute(const struct order *order, const char *name)
{
    return find(order->attributes, name, NULL);
}

const char *order_resource(const struct order *order, const char *name)
{
    return find(order->attributes, "Resource_List", name);
}

const char *order_setting(const struct order *order, const char *name)
{
    return find(order->settings, name, NULL);
}

GStrv order_list(const struct order *order, const char *name)
{
    g_autoptr(GStrvBuilder) members = g_strv_builder_new();
    g_autoptr(GString) member = g_string_new(NULL);

    for (const char *at = order_attribute(order, name);; at++) {
        if (*at && *at != ',') {
            at += at[0] == '\\' && at[1] && strchr(",\\\"'\n", at[1]);
            g_string_append_c(member, *at);
            continue;
        }
        if (member->len)
            g_strv_builder_add(members, member->str);
        if (!*at)
            return g_strv_builder_end(members);
        g_string_truncate(member, 0);
    }
}

char *order_path(const struct order *order, const char *folder, const char *suffix)
{
    return g_strconcat(order_setting(order, "home"), "/", folder, "/", order->id, suffix, NULL);
}

/* 0 if `range` is neither N nor N-M. */
static guint64 size_of_range(const char *range)
{
    const char *dash = strchr(range, '-');
    g_autofree char *start = g_strndup(range, strcspn(range, "-"));
    guint64 first, last;

    return g_ascii_string_to_unsigned(start, 10, 0, MAX_SLOTS, &first, NULL) &&
                   g_ascii_string_to_unsigned(dash ? dash + 1 : start, 10, first, MAX_SLOTS, &last, NULL)
               ? last - first + 1
               : 0;
}

static bool add_slots(GPtrArray *slots, const char *entry, GError **error)
{
    g_autofree char *host = g_strndup(entry, strcspn(entry, "/"));
    const char *numbers = entry + strlen(host);
    g_auto(GStrv) ranges = g_strsplit(*numbers ? numbers + 1 : "0", ",", -1);

    if (slots->len && g_ascii_strcasecmp(slots->pdata[0], host) != 0)
        return refuse_because(error, PBSE_NOSUP, "this mom runs jobs on one node only, and exec_host names %s and %s",
                              (const char *)slots->pdata[0], host);
    for (char **range = ranges; *range; range++) {
        guint64 size = size_of_range(*range);

        if (size == 0 || slots->len + size > MAX_SLOTS)
            return refuse_because(error, PBSE_BADATVAL, "exec_host has bad slot numbers, or more than %d", MAX_SLOTS);
        while (size-- > 0)
            g_ptr_array_add(slots, g_strdup(host));
    }
    return true;
}

GPtrArray *order_slots(const struct order *order, GError **error)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) entries = g_strsplit(order_attribute(order, "exec_host"), "+", -1);

    for (char **entry = entries; *entry; entry++)
        if (!add_slots(slots, *entry, error))
            return NULL;
    if (slots->len > 0)
        return g_steal_pointer(&slots);
    refuse_because(error, PBSE_BADATVAL, "exec_host names no slot");
    return NULL;
}

bool order_is_interactive(const struct order *order)
{
    return g_ascii_strtoull(order_attribute(order, "interactive"), NULL, 10) > 0; /* it is qsub's port */
}

/* A short name matches a full one. Two full names must be equal, so that n1.a.org is not taken for n1.b.org. */
static bool is_same_host(const char *one, const char *other)
{
    size_t shorter = MIN(strlen(one), strlen(other));
    char next = (char)(one[shorter] | other[shorter]);

    return g_ascii_strncasecmp(one, other, shorter) == 0 && (!next || (next == '.' && !memchr(one, '.', shorter)));
}

bool order_is_here(const struct order *order, const char *host)
{
    return is_same_host(host, "localhost") || is_same_host(host, g_get_host_name()) ||
           is_same_host(host, order_setting(order, "node"));
}

bool order_read_walltime(const GPtrArray *attributes, uint64_t *seconds, GError **error)
{
    const char *text = find(attributes, "Resource_List", "walltime");

    return mom_usage_parse_duration(*text ? text : "0", seconds) ||
           refuse_attribute(error, PBSE_BADATVAL, "Resource_List", "walltime");
}
