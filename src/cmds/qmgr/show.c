#include "show.h"
#include "catalog.h"
#include "client_output.h"
#include "command.h"

#include <stdlib.h>
#include <time.h>

enum { TAB_WIDTH = 8, LINE_WIDTH = 80 };

/* Takes the text up to the next comma, and that comma. False once `list` is used up. */
static bool take_item(struct span *list, struct span *item)
{
    if (!list->bytes)
        return false;

    const char *comma = memchr(list->bytes, ',', list->length);
    *item = (struct span){list->bytes, comma ? (size_t)(comma - list->bytes) : list->length};
    *list = comma ? (struct span){comma + 1, list->length - item->length - 1} : (struct span){0};
    return true;
}

static void append_name(GString *out, const struct attribute_view *attribute)
{
    output_text(out, attribute->name);
    if (attribute->resource.length) {
        span_append(out, SPAN("."));
        output_text(out, attribute->resource);
    }
}

/* Breaks lines after commas, counting columns as Torque does. */
static void append_folded(GString *out, struct span value, size_t indent)
{
    size_t column = indent;
    struct span item;

    for (bool first = true; take_item(&value, &item); first = false) {
        column += item.length + 1;
        if (!first)
            span_append(out, SPAN(","));
        if (!first && column >= LINE_WIDTH) {
            span_append(out, SPAN("\n"));
            output_padded(out, SPAN(""), indent);
            column = indent + item.length;
            while (span_take(&item, SPAN(" ")) || span_take(&item, SPAN("\t")))
                ;
        }
        output_text(out, item);
    }
}

static void append_time(GString *out, struct span epoch_seconds)
{
    g_autofree char *digits = span_copy(epoch_seconds);
    time_t when = strtol(digits, NULL, 10);
    struct tm local;
    char text[64];

    if (localtime_r(&when, &local))
        span_append(out, (struct span){text, strftime(text, sizeof(text), "%a %b %e %T %Y", &local)});
}

void show_listed(const struct client_object *object, void *context)
{
    GString *out = ((struct display *)context)->out;

    g_string_append_printf(out, "%s ", object_title(object->kind));
    output_text(out, object->name);
    for (size_t i = 0; i < object->attribute_count; i++) {
        const struct attribute_view *attribute = &object->attributes[i];

        span_append(out, SPAN("\n\t"));
        size_t start = out->len;
        append_name(out, attribute);
        span_append(out, SPAN(" = "));
        if (span_equal(attribute->name, SPAN("mtime")))
            append_time(out, attribute->value);
        else
            append_folded(out, attribute->value, TAB_WIDTH + out->len - start);
    }
    span_append(out, SPAN("\n\n"));
    output_flush_if_full(out);
}

static bool has_any(struct span text, const char *characters)
{
    for (; *characters; characters++)
        if (memchr(text.bytes, *characters, text.length))
            return true;
    return false;
}

static void append_quoted(GString *out, struct span value)
{
    const char *quote = has_any(value, "\"") ? "'" : "\"";
    g_autoptr(GString) text = g_string_new(NULL);

    output_text(text, value);
    g_string_append(out, quote);
    for (const char *each = text->str; *each; each++) {
        if (*each == *quote)
            g_string_append_c(out, *each);
        g_string_append_c(out, *each);
    }
    g_string_append(out, quote);
}

enum form {
    HIDDEN,
    WHOLE,
    BY_ITEM,
    REPORTED, /* by item, and as a record only: it cannot be set */
};

static enum form form_of(enum batch_object object, struct span attribute)
{
    static const char *const of_nodes[] = {"state", "properties", "np", "ntype", "note", "gpus", "mics", NULL};
    static const char *const reported[] = {"status", "gpu_status", "mic_status", NULL};
    g_autofree char *name = span_copy(attribute);
    const struct catalog_entry *entry = catalog_attribute(object, name);

    if (object == BATCH_NODE && !g_strv_contains(of_nodes, name))
        return g_strv_contains(reported, name) ? REPORTED : HIDDEN;
    if (!entry || entry->writer == CATALOG_READ_ONLY)
        return HIDDEN;
    return catalog_is_list(entry) || strcmp(name, "state") == 0 ? BY_ITEM : WHOLE;
}

/* Torque never quotes. We do where a setting would not load back, or where a mom's text could become a command. */
static bool needs_quotes(struct span value, enum form form)
{
    if (value.length == 0)
        return form != REPORTED;
    return has_any(value, form == REPORTED ? ";" : " \t,;#\"'") || value.bytes[value.length - 1] == '\\';
}

static void append_set(GString *out, const struct client_object *object, const struct attribute_view *attribute,
                       enum form form)
{
    g_string_append(out, "set ");
    g_string_append(out, object_word(object->kind));
    if (object->kind != BATCH_SERVER) {
        span_append(out, SPAN(" "));
        output_text(out, object->name);
    }
    span_append(out, SPAN(" "));
    append_name(out, attribute);
    g_string_append(out, attribute->op == ATTRIBUTE_SET ? " = " : " += ");
    if (needs_quotes(attribute->value, form))
        append_quoted(out, attribute->value);
    else
        output_text(out, attribute->value);
    span_append(out, SPAN("\n"));
}

static void append_attribute(GString *out, const struct client_object *object, struct attribute_view attribute)
{
    enum form form = form_of(object->kind, attribute.name);

    attribute.op = ATTRIBUTE_SET;
    if (form == WHOLE)
        append_set(out, object, &attribute, form);
    else if (form != HIDDEN)
        for (struct span list = attribute.value; take_item(&list, &attribute.value); attribute.op = ATTRIBUTE_APPEND)
            append_set(out, object, &attribute, form);
}

static void append_creation(GString *out, const struct client_object *object)
{
    g_string_append_printf(out, "#\n# Create and define %s ", object_word(object->kind));
    output_text(out, object->name);
    g_string_append_printf(out, "\n#\ncreate %s ", object_word(object->kind));
    output_text(out, object->name);
    span_append(out, SPAN("\n"));
}

void show_printed(const struct client_object *object, void *context)
{
    struct display *display = context;

    if (!display->has_heading)
        g_string_append_printf(display->out, "#\n# %s.\n#\n",
                               object->kind == BATCH_SERVER  ? "Set server attributes"
                               : object->kind == BATCH_QUEUE ? "Create queues and set their attributes"
                                                             : "Create nodes and set their properties");
    display->has_heading = true;
    if (object->kind != BATCH_SERVER)
        append_creation(display->out, object);
    for (size_t i = 0; i < object->attribute_count; i++)
        append_attribute(display->out, object, object->attributes[i]);
    output_flush_if_full(display->out);
}
