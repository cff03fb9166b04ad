#include "nodefiles/line.h"

#include "error.h"
#include "nodefiles/faults.h"

struct cursor {
    const char *at;
    const char *end;
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool next_is(const struct cursor *in, char c)
{
    return in->at < in->end && *in->at == c;
}

static struct span since(const char *start, const struct cursor *in)
{
    return (struct span){start, (size_t)(in->at - start)};
}

static struct span take_blanks(struct cursor *in)
{
    const char *start = in->at;

    while (in->at < in->end && is_blank(*in->at))
        in->at++;
    return since(start, in);
}

/* Up to a blank or `stop`. */
static struct span take_until(struct cursor *in, char stop)
{
    const char *start = in->at;

    while (in->at < in->end && !is_blank(*in->at) && *in->at != stop)
        in->at++;
    return since(start, in);
}

/* Only where a word could start does `#` begin a comment, so that an acl can hold one. */
static bool no_more_words(struct cursor in)
{
    take_blanks(&in);
    return in.at == in.end || *in.at == '#';
}

static bool starts_with_setting(struct cursor in)
{
    struct span name = take_until(&in, '=');

    return next_is(&in, '=') && file_key_find(name);
}

static bool is_escape(const char *at, const char *end)
{
    return at + 1 < end && at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
}

static bool take_quoted(struct cursor *in, struct line_word *word, GError **error)
{
    const char *start = in->at++;

    while (in->at < in->end && *in->at != '"')
        in->at += is_escape(in->at, in->end) ? 2 : 1;
    if (in->at == in->end)
        return fail(error, "the value of %s has no closing quote", word->key->name);
    in->at++;
    word->value = since(start, in);

    struct span extra = take_until(in, ' ');
    return extra.length == 0 || fail(error, "%s follows the closing quote of %s; write a quote inside it as \\\"",
                                     quoted(extra).text, word->key->name);
}

/* `in` is at the `=` that follows `name`. */
static bool take_setting(struct cursor *in, struct span name, struct line_word *word, GError **error)
{
    bool blank_before = is_blank(in->at[-1]);

    word->key = file_key_find(name);
    if (!word->key)
        return fail(error, "unknown key %s", quoted(name).text);
    in->at++;

    bool blank_after = take_blanks(in).length > 0;
    word->label = since(name.bytes, in);
    if (in->at == in->end || (blank_after && (no_more_words(*in) || starts_with_setting(*in))))
        return fail(error, "\"%.*s=\" has no value", SPAN_ARGS(name));
    if (next_is(in, '"'))
        return take_quoted(in, word, error);

    word->value = take_until(in, ' ');
    if (blank_after && !blank_before && word->key->type == VALUE_TEXT)
        return fail(error, "%s could be the value of \"%.*s=\" or a property; remove the blank or the key",
                    quoted(word->value).text, SPAN_ARGS(name));
    return true;
}

static bool take_word(struct cursor *in, struct line_word *word, GError **error)
{
    word->gap = take_blanks(in);

    struct span first = take_until(in, '=');
    if (first.length == 0)
        return fail(error, "%s has no key before it", quoted(take_until(in, ' ')).text);

    struct cursor ahead = *in;
    take_blanks(&ahead);
    if (next_is(&ahead, '=')) {
        *in = ahead;
        return take_setting(in, first, word, error);
    }
    word->key = FILE_KEY_PROPERTIES;
    word->label = (struct span){first.bytes, 0};
    word->value = first;
    return true;
}

/* ":ts" once marked a time-shared host, and means nothing now. */
static void take_names(struct cursor *in, struct node_line *line)
{
    const struct span mark = SPAN(":ts");
    struct span word = no_more_words(*in) ? since(in->at, in) : take_until(in, ' ');
    bool marked = word.length > mark.length && g_ascii_strncasecmp(in->at - mark.length, mark.bytes, mark.length) == 0;

    line->names = (struct span){word.bytes, word.length - (marked ? mark.length : 0)};
    line->suffix = since(word.bytes + line->names.length, in);
}

struct node_line node_line_new(void)
{
    return (struct node_line){.words = g_array_new(FALSE, FALSE, sizeof(struct line_word))};
}

void node_line_clear(struct node_line *line)
{
    g_array_unref(line->words);
}

bool node_line_split(struct node_line *line, struct span text, GError **error)
{
    struct cursor in = {text.bytes, text.bytes + text.length};

    g_array_set_size(line->words, 0);
    line->indent = take_blanks(&in);
    take_names(&in, line);

    const char *settings = in.at;
    while (!no_more_words(in)) {
        struct line_word word;
        if (line->words->len == NODE_LINE_MAX_WORDS)
            return fail(error, "more than %d words", NODE_LINE_MAX_WORDS);
        if (!take_word(&in, &word, error))
            return false;
        g_array_append_val(line->words, word);
    }
    line->settings = since(settings, &in);
    line->tail = (struct span){in.at, (size_t)(in.end - in.at)};
    return true;
}

static bool is_quoted(const struct line_word *word)
{
    return word->label.length > 0 && word->value.bytes[0] == '"';
}

char *line_word_value(const struct line_word *word)
{
    if (!is_quoted(word))
        return span_copy(word->value);

    GString *value = g_string_new(NULL);
    const char *end = word->value.bytes + word->value.length - 1;
    for (const char *at = word->value.bytes + 1; at < end; at++) {
        at += is_escape(at, end);
        g_string_append_c(value, *at);
    }
    return g_string_free(value, FALSE);
}

static bool needs_quotes(const struct line_word *word, const char *value)
{
    bool after_blank = word && word->label.length > 0 && is_blank(word->value.bytes[-1]);

    return *value == '"' || strpbrk(value, after_blank ? " \t#=" : " \t") || (word && is_quoted(word));
}

void line_word_append_value(GString *out, const struct line_word *word, const char *value)
{
    if (!needs_quotes(word, value)) {
        g_string_append(out, value);
        return;
    }
    g_string_append_c(out, '"');
    for (const char *at = value; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

static bool set_words(struct node_definition *definition, const GArray *words, GError **error)
{
    g_autoptr(GString) properties = g_string_new(NULL);
    bool given[FILE_KEY_COUNT] = {false};

    for (unsigned i = 0; i < words->len; i++) {
        const struct line_word *word = &g_array_index(words, struct line_word, i);
        g_autofree char *value = line_word_value(word);

        if (word->key == FILE_KEY_PROPERTIES)
            g_string_append(g_string_append(properties, properties->len ? "," : ""), value);
        else if (given[word->key - file_keys])
            return fail(error, "%s is given twice", word->key->name);
        else if (!node_definition_set(definition, word->key->name, value, error))
            return false;
        given[word->key - file_keys] = true;
    }
    return properties->len == 0 || node_definition_set(definition, FILE_KEY_PROPERTIES->name, properties->str, error);
}

struct node_definition *node_line_define(const struct node_line *line, GError **error)
{
    struct node_definition *definition = node_definition_new();

    if (set_words(definition, line->words, error) && node_definition_check(definition, error))
        return definition;
    node_definition_unref(definition);
    return NULL;
}
