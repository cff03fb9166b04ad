#include "attribute.h"

static void attribute_free(gpointer data)
{
    struct attribute *attribute = data;

    g_free(attribute->name);
    g_free(attribute->resource);
    g_free(attribute->value);
    g_free(attribute);
}

GPtrArray *attribute_list_new(void)
{
    return g_ptr_array_new_with_free_func(attribute_free);
}

void attribute_list_add_view(GPtrArray *list, const struct attribute_view *view)
{
    struct attribute *attribute = g_new(struct attribute, 1);

    attribute->name = span_copy(view->name);
    attribute->resource = view->resource.length ? span_copy(view->resource) : NULL;
    attribute->value = span_copy(view->value);
    attribute->op = view->op;
    g_ptr_array_add(list, attribute);
}

void attribute_list_add(GPtrArray *list, const char *name, const char *resource, const char *value,
                        enum attribute_op op)
{
    attribute_list_add_view(list, &(struct attribute_view){span_of(name), span_of(resource), span_of(value), op});
}

const char *attribute_list_find(const GPtrArray *list, const char *name)
{
    for (guint i = 0; i < list->len; i++) {
        const struct attribute *attribute = list->pdata[i];
        if (strcmp(attribute->name, name) == 0)
            return attribute->value;
    }
    return NULL;
}

void attribute_write(GString *out, const struct attribute_view *attribute)
{
    bool has_resource = attribute->resource.length > 0;
    size_t text_size = attribute->name.length + attribute->resource.length + attribute->value.length;
    char *at = text_make_room(out, text_size + 6 * DIS_MAX_NUMBER_BYTES);

    /* Torque allocates this much for the three strings and their NULs. */
    at = dis_put_unsigned(at, text_size + 2 + has_resource);
    at = dis_put_unsigned(dis_put_span(at, attribute->name), has_resource);
    if (has_resource)
        at = dis_put_span(at, attribute->resource);
    text_end_at(out, dis_put_unsigned(dis_put_span(at, attribute->value), attribute->op));
}

struct attribute_view attribute_read(struct dis_reader *in)
{
    struct attribute_view attribute;

    dis_read_unsigned(in); /* the size, which we have no use for */
    attribute.name = dis_read_string(in);
    attribute.resource = dis_read_unsigned(in) ? dis_read_string(in) : SPAN("");
    attribute.value = dis_read_string(in);
    attribute.op = dis_read_unsigned(in);
    return attribute;
}

void attribute_list_write(GString *out, const GPtrArray *list)
{
    guint count = list ? list->len : 0;

    dis_write_unsigned(out, count);
    for (guint i = 0; i < count; i++) {
        const struct attribute *each = list->pdata[i];
        attribute_write(out, &(struct attribute_view){span_of(each->name), span_of(each->resource),
                                                      span_of(each->value), each->op});
    }
}

GPtrArray *attribute_list_read(struct dis_reader *in)
{
    g_autoptr(GPtrArray) list = attribute_list_new();

    for (uint32_t left = dis_read_unsigned(in); left > 0 && in->result == DIS_OK; left--) {
        struct attribute_view attribute = attribute_read(in);
        attribute_list_add_view(list, &attribute);
    }
    return in->result == DIS_OK ? g_steal_pointer(&list) : NULL;
}
