#include "config/settings.h"

struct settings *settings_new(enum batch_object kind, const char *name, const GPtrArray *attributes)
{
    struct settings *settings = g_new(struct settings, 1);

    *settings = (struct settings){1, kind, g_strdup(name), attribute_list_new()};
    for (guint i = 0; attributes && i < attributes->len; i++) {
        const struct attribute *each = attributes->pdata[i];
        attribute_list_add(settings->attributes, each->name, each->resource, each->value, ATTRIBUTE_SET);
    }
    return settings;
}

struct settings *settings_ref(struct settings *settings)
{
    settings->references++;
    return settings;
}

void settings_unref(struct settings *settings)
{
    if (!settings || --settings->references > 0)
        return;
    g_ptr_array_unref(settings->attributes);
    g_free(settings->name);
    g_free(settings);
}

static struct attribute *find(const struct settings *settings, const char *name, const char *resource)
{
    for (guint i = 0; i < settings->attributes->len; i++) {
        struct attribute *each = settings->attributes->pdata[i];
        if (strcmp(each->name, name) == 0 && g_strcmp0(each->resource, resource) == 0)
            return each;
    }
    return NULL;
}

const char *settings_get(const struct settings *settings, const char *name, const char *resource)
{
    const struct attribute *attribute = find(settings, name, resource);

    return attribute ? attribute->value : NULL;
}

void settings_put(struct settings *settings, const char *name, const char *resource, const char *value)
{
    struct attribute *attribute = find(settings, name, resource);

    if (attribute && *value) {
        g_free(attribute->value);
        attribute->value = g_strdup(value);
    } else if (attribute) {
        g_ptr_array_remove(settings->attributes, attribute);
    } else if (*value) {
        attribute_list_add(settings->attributes, name, resource, value, ATTRIBUTE_SET);
    }
}

void settings_remove(struct settings *settings, const char *name)
{
    for (guint i = settings->attributes->len; i-- > 0;) {
        const struct attribute *each = settings->attributes->pdata[i];
        if (strcmp(each->name, name) == 0)
            g_ptr_array_remove_index(settings->attributes, i);
    }
}
