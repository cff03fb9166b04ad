#include "nodefiles/hierarchy.h"

#include "error.h"
#include "nodefiles/definition.h"
#include "nodefiles/faults.h"
#include "text_file.h"

enum depth { OUTSIDE, IN_PATH, IN_LEVEL };

static const char *const tags[] = {[IN_PATH] = "path", [IN_LEVEL] = "level"};
static const char separators[] = ", \t\n";

struct reader {
    GArray *places;
    enum depth depth;
    unsigned opened_at[IN_LEVEL + 1];
    unsigned path, level; /* of the next name; those with no names are not counted */
    bool level_has_names;
    unsigned line; /* the one being read, or the one at fault */
};

static void open_tag(GMarkupParseContext *context G_GNUC_UNUSED, const char *tag, const char **attributes,
                     const char **values G_GNUC_UNUSED, gpointer data, GError **error)
{
    struct reader *reader = data;

    if (reader->depth == IN_LEVEL)
        fail(error, "expected node names or </level>, not the tag %s", quoted(span_of(tag)).text);
    else if (strcmp(tag, tags[reader->depth + 1]) != 0)
        fail(error, "expected <%s>, not the tag %s", tags[reader->depth + 1], quoted(span_of(tag)).text);
    else if (*attributes)
        fail(error, "<%s> takes no attribute such as %s", tag, quoted(span_of(*attributes)).text);
    else
        reader->opened_at[++reader->depth] = reader->line;
}

static void close_tag(GMarkupParseContext *context G_GNUC_UNUSED, const char *tag G_GNUC_UNUSED, gpointer data,
                      GError **error G_GNUC_UNUSED)
{
    struct reader *reader = data;

    if (reader->depth-- == IN_LEVEL) {
        reader->level += reader->level_has_names;
        reader->level_has_names = false;
    } else {
        reader->path += reader->level > 0;
        reader->level = 0;
    }
}

static bool add_place(struct reader *reader, struct span word, GError **error)
{
    g_autofree char *name = span_copy(word);
    char *colon = strchr(name, ':');
    guint64 port = 0;

    if (reader->depth != IN_LEVEL)
        return fail(error, "%s is outside any <level>", quoted(word).text);
    if (reader->places->len == NODE_MAX_COUNT)
        return fail(error, "more than %d names", NODE_MAX_COUNT);
    if (colon && !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT16_MAX, &port, NULL))
        return fail(error, "%s needs a port from 1 to %d after the colon", quoted(word).text, UINT16_MAX);
    if (colon)
        *colon = '\0';
    if (!node_name_check(name, error))
        return false;

    struct hierarchy_place place = {g_steal_pointer(&name), (uint16_t)port, reader->path, reader->level, reader->line};
    g_array_append_val(reader->places, place);
    reader->level_has_names = true;
    return true;
}

static void read_names(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize length, gpointer data,
                       GError **error)
{
    struct reader *reader = data;
    const char *at = text, *end = text + length;

    for (const char *start = at; at <= end; at++) {
        if (at < end && !strchr(separators, *at))
            continue;
        if (at > start && !add_place(reader, (struct span){start, (size_t)(at - start)}, error))
            break;
        start = at + 1;
    }
    /* Text is handed over at the tag that follows it, which may be some lines below the fault. */
    for (; at < end && reader->line > 1; at++)
        reader->line -= *at == '\n';
}

/* GMarkup gets the line with its tags in lower case, without a `#` comment, and with a plain ending. */
static void prepare_line(GString *out, struct span line)
{
    const char *xml_comment_end = g_strrstr_len(line.bytes, (gssize)line.length, "-->");
    bool in_tag_name = false;

    g_string_truncate(out, 0);
    for (size_t i = 0; i < line.length; i++) {
        char c = line.bytes[i];
        if (c == '#' && (i == 0 || g_ascii_isspace(line.bytes[i - 1])) &&
            (!xml_comment_end || xml_comment_end < line.bytes + i))
            break;
        in_tag_name = c == '<' || (in_tag_name && (c == '/' || g_ascii_isalpha(c)));
        g_string_append_c(out, in_tag_name ? g_ascii_tolower(c) : c);
    }
    g_string_append_c(out, '\n');
}

static bool read_lines(struct reader *reader, const char *text, GError **error)
{
    static const GMarkupParser parser = {.start_element = open_tag, .end_element = close_tag, .text = read_names};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, reader, NULL);
    g_autoptr(GString) prepared = g_string_new(NULL);
    struct text_lines lines = text_lines_of(text);
    bool is_empty = true; /* which GMarkup would call an error */

    for (struct span line; text_lines_next(&lines, &line);) {
        reader->line = lines.number;
        prepare_line(prepared, line);
        is_empty = is_empty && !strchr(prepared->str, '<');
        if (!g_markup_parse_context_parse(context, prepared->str, (gssize)prepared->len, error))
            return false;
    }
    if (reader->depth != OUTSIDE) {
        reader->line = reader->opened_at[reader->depth];
        return fail(error, "<%s> is not closed", tags[reader->depth]);
    }
    return is_empty || g_markup_parse_context_end_parse(context, error);
}

static void clear_place(gpointer place)
{
    g_free(((struct hierarchy_place *)place)->name);
}

/* GMarkup's own messages start with the position. */
static const char *cause_of(const GError *fault)
{
    const char *colon = fault->domain == G_MARKUP_ERROR ? strstr(fault->message, ": ") : NULL;

    return colon ? colon + strlen(": ") : fault->message;
}

GArray *hierarchy_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct hierarchy_place));
    g_autoptr(GError) fault = NULL;
    struct reader reader = {.places = places};

    g_array_set_clear_func(places, clear_place);
    if (read_lines(&reader, text, &fault))
        return g_steal_pointer(&places);
    fail(error, "%s:%u: %s", path, reader.line, cause_of(fault));
    return NULL;
}

GArray *hierarchy_load(const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, error);

    return text ? hierarchy_parse(path, text, error) : NULL;
}
