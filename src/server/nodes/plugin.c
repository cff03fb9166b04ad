#include "nodes/plugin.h"

#include <jansson.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-."

static char *format_count(const json_t *value)
{
    return json_is_number(value) ? g_strdup_printf("%.0f", json_number_value(value)) : NULL;
}

static char *format_metric(const json_t *value)
{
    return json_is_number(value) ? g_strdup_printf("%.2f", json_number_value(value)) : NULL;
}

static char *format_text(const json_t *value)
{
    return g_strdup(json_string_value(value));
}

/* In listing order. */
static const struct group {
    const char *member;
    const char *prefix;
    char *(*format)(const json_t *value);
} groups[] = {
    {"generic_resources", "gres:", format_count},
    {"generic_metrics", "gmetric:", format_metric},
    {"varattrs", "varattr:", format_text},
};

static size_t group_rank(const struct attribute *attribute)
{
    size_t rank = 0;

    while (rank < G_N_ELEMENTS(groups) && !g_str_has_prefix(attribute->name, groups[rank].prefix))
        rank++;
    return rank;
}

static int compare_values(gconstpointer one, gconstpointer other)
{
    const struct attribute *a = *(const struct attribute *const *)one, *b = *(const struct attribute *const *)other;
    int order = (int)group_rank(a) - (int)group_rank(b);

    return order ? order : strcmp(a->name, b->name);
}

/* Keys are never removed, so the values of a node are limited together. */
struct budget {
    GPtrArray *values;
    size_t bytes;
};

static void add_value(struct budget *budget, const char *name, const char *text)
{
    size_t size = text ? strlen(name) + strlen(text) : 0;

    if (!text || budget->values->len == PLUGIN_MAX_VALUES || budget->bytes + size > PLUGIN_MAX_BYTES)
        return;
    budget->bytes += size;
    attribute_list_add(budget->values, name, NULL, text, ATTRIBUTE_SET);
}

static void add_group(struct budget *budget, const struct group *group, json_t *members)
{
    for (void *each = json_object_iter(members); each; each = json_object_iter_next(members, each)) {
        const char *key = json_object_iter_key(each);

        /* Clients make an XML element of the name. */
        if (!*key || key[strspn(key, NAME_CHARACTERS)])
            continue;
        g_autofree char *name = g_strconcat(group->prefix, key, NULL);
        g_autofree char *text = group->format(json_object_iter_value(each));
        add_value(budget, name, text);
    }
}

GPtrArray *plugin_values_parse(struct span json)
{
    json_t *root = json_loadb(json.bytes, json.length, 0, NULL);
    GPtrArray *values = NULL;

    if (json_is_object(root)) {
        values = attribute_list_new();
        struct budget budget = {values, 0};
        add_value(&budget, "features", json_string_value(json_object_get(root, "features")));
        for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
            add_group(&budget, &groups[i], json_object_get(root, groups[i].member));
        g_ptr_array_sort(values, compare_values);
    }
    json_decref(root);
    return values;
}

void plugin_values_inherit(GPtrArray *values, const GPtrArray *earlier)
{
    guint reported = values->len;
    struct budget budget = {values, 0};

    for (guint i = 0; i < reported; i++) {
        const struct attribute *value = values->pdata[i];
        budget.bytes += strlen(value->name) + strlen(value->value);
    }
    for (guint i = 0; i < earlier->len; i++) {
        const struct attribute *value = earlier->pdata[i];
        if (reported == 0 || !bsearch(&value, values->pdata, reported, sizeof(value), compare_values))
            add_value(&budget, value->name, value->value);
    }
    if (values->len > reported)
        g_ptr_array_sort(values, compare_values);
}
