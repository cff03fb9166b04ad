#include "error.h"
#include "migrate/formats.h"

/* Torque writes a value's bytes as they are, and GMarkup reads only UTF-8. A stray byte passes through the parser as a
 * character of the last private-use page. */
enum { STRAY_BYTES = 0x10FE00 };

enum depth { ROOT = 1, FIELD, ATTRIBUTE, RESOURCE };

struct reader {
    struct torque_file *file;
    const char *root;
    GString *text;
    int depth;
    bool is_leaf;
    bool is_default;
    bool is_whole;
};

static GString *disguise_stray_bytes(struct span bytes)
{
    GString *text = g_string_sized_new(bytes.length);
    const char *at = bytes.bytes, *end = at + bytes.length, *stray;

    for (; !g_utf8_validate_len(at, (gsize)(end - at), &stray); at = stray + 1)
        g_string_append_unichar(g_string_append_len(text, at, stray - at), STRAY_BYTES + (guchar)*stray);
    return g_string_append_len(text, at, end - at);
}

static void on_text(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize length, gpointer data,
                    GError **error G_GNUC_UNUSED)
{
    GString *out = ((struct reader *)data)->text;

    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character > STRAY_BYTES && character <= STRAY_BYTES + UCHAR_MAX)
            g_string_append_c(out, (char)(character - STRAY_BYTES));
        else
            span_append(out, (struct span){at, (size_t)(g_utf8_next_char(at) - at)});
    }
}

static void on_start(GMarkupParseContext *context G_GNUC_UNUSED, const char *element, const char **names,
                     const char **values, gpointer data, GError **error)
{
    struct reader *reader = data;

    reader->depth++;
    reader->is_leaf = true;
    reader->is_default =
        names[0] && g_str_equal(names[0], "flags") && g_ascii_strtoull(values[0], NULL, 10) & TORQUE_FLAG_DEFAULT;
    g_string_truncate(reader->text, 0);
    if (reader->depth == ROOT && (reader->is_whole || !g_str_equal(element, reader->root)))
        fail(error, "it should hold one <%s>", reader->root);
    else if (reader->depth > RESOURCE)
        fail(error, "its elements are nested too deeply");
}

/* The open element at that depth. */
static const char *element_at(GMarkupParseContext *context, const struct reader *reader, int depth)
{
    return g_slist_nth_data((GSList *)g_markup_parse_context_get_element_stack(context),
                            (guint)(reader->depth - depth));
}

static void on_end(GMarkupParseContext *context, const char *element, gpointer data, GError **error G_GNUC_UNUSED)
{
    struct reader *reader = data;

    if (reader->is_leaf && reader->depth == FIELD)
        attribute_list_add(reader->file->fields, element, NULL, reader->text->str, ATTRIBUTE_SET);
    if (reader->is_leaf && reader->depth > FIELD && g_str_equal(element_at(context, reader, FIELD), "attributes"))
        attribute_list_add(reader->file->attributes, element_at(context, reader, ATTRIBUTE),
                           reader->depth == RESOURCE ? element : NULL, reader->text->str,
                           reader->is_default ? ATTRIBUTE_DEFAULT : ATTRIBUTE_SET);
    reader->is_leaf = false;
    reader->is_whole = --reader->depth == 0;
}

bool xml_read(struct torque_file *file, struct span bytes, const char *root, GError **error)
{
    static const GMarkupParser parser = {.start_element = on_start, .end_element = on_end, .text = on_text};

    if (memchr(bytes.bytes, '\0', bytes.length))
        return fail(error, "it has a NUL byte");
    span_take(&bytes, SPAN("\xEF\xBB\xBF"));

    g_autoptr(GString) document = disguise_stray_bytes(bytes);
    g_autoptr(GString) text = g_string_new(NULL);
    struct reader reader = {.file = file, .root = root, .text = text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);

    return g_markup_parse_context_parse(context, document->str, (gssize)document->len, error) &&
           g_markup_parse_context_end_parse(context, error) &&
           (reader.is_whole || fail(error, "it should hold one <%s>", root));
}
