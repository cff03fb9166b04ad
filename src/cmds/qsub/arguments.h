/* Options and operands, from the command line or a directive. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { OPTION_HELP = 256, OPTION_VERSION };

struct given_option {
    int letter;
    const char *value; /* NULL if it takes none */
};

/* Both point into the words that they were read from. */
struct arguments {
    GArray *options;
    GPtrArray *operands; /* ends with NULL */
};

/* `words` starts with the program's name. Whatever the result, the caller clears `arguments`. */
bool arguments_read(struct arguments *arguments, char **words, GError **error);
void arguments_clear(struct arguments *arguments);

/* The last option with that letter, or NULL. */
const struct given_option *arguments_find(const struct arguments *arguments, int letter);

/* Whether they have -I, or the -W that means the same. */
bool arguments_ask_for_terminal(const struct arguments *arguments);

/* Splits a directive into words for arguments_read(), minding quotes, backslashes and a comment at its end. */
char **arguments_split(const char *directive, GError **error);
