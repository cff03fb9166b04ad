#include "nodefiles/mark_files.h"

#include "error.h"
#include "is.h"
#include "nodefiles/definition.h"
#include "nodefiles/faults.h"
#include "nodefiles/name_table.h"
#include "text_file.h"

enum { SAVED_STATES = NODE_OFFLINE | NODE_RESERVE };

/* Each file has lines of a name, a blank and a value. */
struct mark_file {
    const char *name;
    bool (*read)(struct node_mark *mark, char *value, GError **error);
    void (*write)(GString *out, const struct node_mark *mark);
};

struct reader {
    GArray *marks;
    GHashTable *places; /* name to index + 1 */
    struct faults faults;
};

static bool read_state(struct node_mark *mark, char *value, GError **error)
{
    guint64 bits = 0;

    if (!g_ascii_string_to_unsigned(g_strstrip(value), 10, 0, UINT32_MAX, &bits, NULL))
        return fail(error, "%s needs its state as a number, such as 1 for offline, not %s",
                    quoted(span_of(mark->node)).text, quoted(span_of(value)).text);
    mark->state = bits & SAVED_STATES;
    return true;
}

static void write_state(GString *out, const struct node_mark *mark)
{
    if (mark->state & SAVED_STATES)
        g_string_append_printf(out, "%s %u\n", mark->node, mark->state & SAVED_STATES);
}

static bool read_note(struct node_mark *mark, char *value, GError **error)
{
    if (strlen(value) > NODE_MAX_NOTE)
        return fail(error, "the note of %s is longer than %d bytes", quoted(span_of(mark->node)).text, NODE_MAX_NOTE);
    g_free(mark->note);
    mark->note = *value ? g_strdup(value) : NULL;
    return true;
}

static void write_note(GString *out, const struct node_mark *mark)
{
    if (mark->note && *mark->note)
        g_string_append_printf(out, "%s %s\n", mark->node, mark->note);
}

static const struct mark_file files[] = {{"node_status", read_state, write_state},
                                         {"node_note", read_note, write_note}};

static void clear_mark(gpointer data)
{
    struct node_mark *mark = data;

    g_free(mark->node);
    g_free(mark->note);
}

GArray *mark_list_new(void)
{
    GArray *marks = g_array_new(FALSE, TRUE, sizeof(struct node_mark));

    g_array_set_clear_func(marks, clear_mark);
    return marks;
}

static struct node_mark *mark_of(struct reader *reader, const char *name)
{
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(reader->places, name));

    if (!place) {
        struct node_mark mark = {.node = g_strdup(name)};
        place = g_array_append_val(reader->marks, mark)->len;
        g_hash_table_insert(reader->places, mark.node, GUINT_TO_POINTER(place));
    }
    return &g_array_index(reader->marks, struct node_mark, place - 1);
}

static bool read_line(struct reader *reader, const struct mark_file *file, struct span line, GError **error)
{
    g_autofree char *name = g_strchug(span_copy(line));
    char *value = name + strcspn(name, " \t");

    if (!*name || *name == '#')
        return true;
    if (*value)
        *value++ = '\0';
    if (!g_str_is_ascii(name)) /* most likely a no-break space, which would hide the line's node */
        return fail(error, "%s is not a node name followed by a plain blank", quoted(span_of(name)).text);
    return file->read(mark_of(reader, name), value, error);
}

static bool read_file(struct reader *reader, const char *server_priv, const struct mark_file *file, GError **error)
{
    g_autofree char *path = g_build_filename(server_priv, file->name, NULL);
    g_autofree char *text = text_file_read(path, error);

    if (!text)
        return false;

    struct text_lines lines = text_lines_of(text);
    for (struct span line; text_lines_next(&lines, &line);) {
        g_autoptr(GError) fault = NULL;
        if (!read_line(reader, file, line, &fault))
            faults_add(&reader->faults, path, lines.number, "%s", fault->message);
    }
    return true;
}

static GArray *load(const char *server_priv, const struct mark_file *first, size_t count, GError **error)
{
    g_autoptr(GArray) marks = mark_list_new();
    g_autoptr(GHashTable) places = name_table_new(NULL);
    struct reader reader = {.marks = marks, .places = places};
    bool read = true;

    for (size_t i = 0; read && i < count; i++)
        read = read_file(&reader, server_priv, &first[i], error);
    read = read && faults_check(&reader.faults, error);
    faults_clear(&reader.faults);
    return read ? g_steal_pointer(&marks) : NULL;
}

GArray *mark_files_load(const char *server_priv, GError **error)
{
    return load(server_priv, files, G_N_ELEMENTS(files), error);
}

static GString *text_of(const struct mark_file *file, const GArray *marks)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < marks->len; i++)
        file->write(text, &g_array_index(marks, struct node_mark, i));
    return text;
}

static bool save(const char *server_priv, const struct mark_file *file, const GArray *marks, GError **error)
{
    g_autofree char *path = g_build_filename(server_priv, file->name, NULL);
    g_autoptr(GString) text = text_of(file, marks);
    g_autoptr(GArray) old_marks = load(server_priv, file, 1, NULL);
    g_autoptr(GString) old_text = old_marks ? text_of(file, old_marks) : NULL;

    return (old_text && g_string_equal(old_text, text)) || text_file_replace(path, text->str, NULL, error);
}

bool mark_files_save(const char *server_priv, const GArray *marks, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (!save(server_priv, &files[i], marks, error))
            return false;
    return true;
}
