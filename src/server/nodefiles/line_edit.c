#include "nodefiles/line_edit.h"

struct editor {
    GString *out;
    const char *gap; /* before a new word */
    bool changed[FILE_KEY_COUNT];
    bool on_line[FILE_KEY_COUNT];
    char *values[FILE_KEY_COUNT]; /* the new ones; NULL for a default */
    char **properties;            /* the new ones */
    unsigned properties_written;
};

static const struct line_word *word_at(const struct node_line *line, unsigned index)
{
    return &g_array_index(line->words, struct line_word, index);
}

static void keep_word(GString *out, const struct line_word *word)
{
    span_append(out, word->gap);
    span_append(out, word->label);
    span_append(out, word->value);
}

/* NULL removes the word. */
static void change_word(GString *out, const struct line_word *word, const char *value)
{
    if (!value)
        return;
    span_append(out, word->gap);
    span_append(out, word->label);
    line_word_append_value(out, word, value);
}

static void add_keys(struct editor *editor)
{
    for (size_t i = 0; i < FILE_KEY_COUNT; i++)
        if (editor->values[i] && !editor->on_line[i] && &file_keys[i] != FILE_KEY_PROPERTIES) {
            g_string_append_printf(editor->out, "%s%s=", editor->gap, file_keys[i].name);
            line_word_append_value(editor->out, NULL, editor->values[i]);
        }
}

static void add_properties(struct editor *editor)
{
    while (editor->properties[editor->properties_written])
        g_string_append(g_string_append(editor->out, editor->gap), editor->properties[editor->properties_written++]);
}

/* If `property` is still to be written, appends it to `list`, after those that must come before it. */
static void list_properties_through(struct editor *editor, const char *property, GString *list, const char *separator)
{
    unsigned place = editor->properties_written;

    while (editor->properties[place] && strcmp(editor->properties[place], property) != 0)
        place++;
    while (editor->properties[place] && editor->properties_written <= place) {
        g_string_append(list, list->len ? separator : "");
        g_string_append(list, editor->properties[editor->properties_written++]);
    }
}

/* The word is one property, or several joined by commas. */
static void edit_property_word(struct editor *editor, const struct line_word *word)
{
    g_autofree char *value = line_word_value(word);
    g_auto(GStrv) properties = g_strsplit(value, ",", -1);
    g_autoptr(GString) list = g_string_new(NULL);
    bool bare = word->label.length == 0;

    for (char **property = properties; *property; property++)
        list_properties_through(editor, g_strstrip(*property), list, bare && !strchr(value, ',') ? editor->gap : ",");
    if (list->len == 0)
        return;
    if (bare) {
        span_append(editor->out, word->gap);
        g_string_append(editor->out, list->str);
    } else {
        change_word(editor->out, word, list->str);
    }
}

static void edit_word(struct editor *editor, const struct line_word *word)
{
    if (!editor->changed[word->key - file_keys])
        keep_word(editor->out, word);
    else if (word->key == FILE_KEY_PROPERTIES)
        edit_property_word(editor, word);
    else
        change_word(editor->out, word, editor->values[word->key - file_keys]);
}

/* New keys go after the last key or the name, and new properties after the last property or the last word. */
static void edit_words(struct editor *editor, const struct node_line *line)
{
    unsigned keys_end = 0, properties_end = line->words->len;

    for (unsigned i = 0; i < line->words->len; i++) {
        const struct file_key *key = word_at(line, i)->key;

        editor->on_line[key - file_keys] = true;
        *(key == FILE_KEY_PROPERTIES ? &properties_end : &keys_end) = i + 1;
    }
    for (unsigned i = 0; i <= line->words->len; i++) {
        if (i == keys_end)
            add_keys(editor);
        if (i == properties_end)
            add_properties(editor);
        if (i < line->words->len)
            edit_word(editor, word_at(line, i));
    }
}

void line_edit_settings(GString *out, const struct node_line *line, const struct node_definition *before,
                        const struct node_definition *after)
{
    struct editor editor = {out, .gap = span_starts_with(line->settings, SPAN("\t")) ? "\t" : " "};

    for (size_t i = 0; i < FILE_KEY_COUNT; i++) {
        g_autofree char *old = node_definition_get(before, file_keys[i].name);
        g_autofree char *new = node_definition_get(after, file_keys[i].name);

        editor.changed[i] = g_strcmp0(old, new) != 0;
        editor.values[i] = editor.changed[i] ? g_steal_pointer(&new) : NULL;
    }

    const char *properties = editor.values[FILE_KEY_PROPERTIES - file_keys];
    editor.properties = g_strsplit(properties ? properties : "", ",", -1);
    edit_words(&editor, line);
    g_strfreev(editor.properties);
    for (size_t i = 0; i < FILE_KEY_COUNT; i++)
        g_free(editor.values[i]);
}
