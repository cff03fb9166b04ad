/* One line of a nodes file, taken apart. Every span points into the line, so that an edit can keep the rest of it. */
#pragma once

#include "nodefiles/definition.h"
#include "nodefiles/keys.h"

/* More than any line within the other limits has. */
enum { NODE_LINE_MAX_WORDS = NODE_MAX_PROPERTIES + FILE_KEY_COUNT };

/* `key=value`, or a bare property. */
struct line_word {
    struct span gap;   /* the blanks before it */
    struct span label; /* the key, `=` and blanks up to the value; empty for a bare property */
    struct span value; /* with its quotes */
    const struct file_key *key;
};

/* The spans, in this order, make up the whole line. */
struct node_line {
    struct span indent;
    struct span names;    /* a host range; empty if the line defines nothing */
    struct span suffix;   /* ":ts" */
    struct span settings; /* all the words, with their gaps */
    struct span tail;     /* blanks, and the comment if there is one */
    GArray *words;        /* of struct line_word */
};

/* One struct serves for any number of lines in turn. */
struct node_line node_line_new(void);
void node_line_clear(struct node_line *line);

/* `names` is set even if it fails. */
bool node_line_split(struct node_line *line, struct span text, GError **error);

/* What the words of a line that was split say, checked. */
struct node_definition *node_line_define(const struct node_line *line, GError **error);

/* The value without its quotes. The caller frees it. */
char *line_word_value(const struct line_word *word);

/* Appends `value` so that it reads back when it stands in place of the value of `word`, which may be NULL. */
void line_word_append_value(GString *out, const struct line_word *word, const char *value);
