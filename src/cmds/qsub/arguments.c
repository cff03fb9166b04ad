#include "arguments.h"
#include "error.h"

#include <getopt.h>

/* The first two characters make getopt keep the order, and leave the messages to us. */
static const char letters[] = "-:a:A:b:c:C:d:D:e:EfF:hi:Ij:J:k:K:l:L:m:M:nN:o:p:P:q:r:S:t:T:u:v:Vw:W:Xxz";
enum { OPERAND = 1 };

bool arguments_read(struct arguments *arguments, char **words, GError **error)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, OPTION_HELP},
                                                 {"version", no_argument, NULL, OPTION_VERSION},
                                                 {"about", no_argument, NULL, OPTION_VERSION},
                                                 {0}};
    int count = (int)g_strv_length(words);

    arguments->options = g_array_new(FALSE, FALSE, sizeof(struct given_option));
    arguments->operands = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    optind = 0;
    for (int letter; (letter = getopt_long(count, words, letters, long_options, NULL)) != -1;) {
        if (letter == ':')
            return fail(error, "option requires an argument -- '%c'", optopt);
        if (letter == '?' && g_ascii_isgraph(optopt) && optopt < OPTION_HELP)
            return fail(error, "invalid option -- '%c'", optopt);
        if (letter == '?')
            return fail(error, "invalid option '%s'", words[MIN(optind - (optopt == 0), count - 1)]);
        if (letter == OPERAND)
            g_ptr_array_add(arguments->operands, optarg);
        else
            g_array_append_vals(arguments->options, &(struct given_option){letter, optarg}, 1);
    }
    while (optind < count)
        g_ptr_array_add(arguments->operands, words[optind++]);
    return true;
}

void arguments_clear(struct arguments *arguments)
{
    g_array_unref(arguments->options);
    g_ptr_array_unref(arguments->operands);
}

const struct given_option *arguments_find(const struct arguments *arguments, int letter)
{
    for (guint i = arguments->options->len; i-- > 0;)
        if (g_array_index(arguments->options, struct given_option, i).letter == letter)
            return &g_array_index(arguments->options, struct given_option, i);
    return NULL;
}

bool arguments_ask_for_terminal(const struct arguments *arguments)
{
    for (guint i = 0; i < arguments->options->len; i++) {
        const struct given_option *option = &g_array_index(arguments->options, struct given_option, i);
        if (option->letter == 'I' || (option->letter == 'W' && strcmp(option->value, "interactive=true") == 0))
            return true;
    }
    return false;
}

static bool awaits_value(const char *word)
{
    const char *known = word[0] == '-' && g_ascii_isalpha(word[1]) && !word[2] ? strchr(letters, word[1]) : NULL;

    return known && known[1] == ':';
}

/* Unlike in a shell, a backslash between double quotes is only itself. Returns the end of the word, or NULL. */
static const char *read_word(const char *at, GString *word, GError **error)
{
    for (; *at && !g_ascii_isspace(*at); at++) {
        if (*at != '"' && *at != '\'') {
            at += *at == '\\' && at[1];
            g_string_append_c(word, *at);
            continue;
        }

        const char *close = strchr(at + 1, *at);
        if (!close) {
            fail(error, "unmatched %c", *at);
            return NULL;
        }
        g_string_append_len(word, at + 1, close - at - 1);
        at = close;
    }
    return at;
}

char **arguments_split(const char *at, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) word = g_string_new("qsub");

    for (;;) {
        g_strv_builder_add(words, word->str);
        while (g_ascii_isspace(*at))
            at++;
        if (!*at || (*at == '#' && !awaits_value(word->str)))
            return g_strv_builder_end(words);
        at = read_word(at, g_string_truncate(word, 0), error);
        if (!at)
            return NULL;
    }
}
