#include "script.h"
#include "error.h"

#define BOM "\xef\xbb\xbf"

struct script {
    FILE *in;
    FILE *prompts;
    unsigned line_number;
    bool after_cr;
    GString *line; /* with its continuations */
    char *rest;    /* of `line`, after the commands given so far */
};

struct script *script_new(FILE *in, FILE *prompts)
{
    struct script *script = g_new(struct script, 1);

    *script = (struct script){.in = in, .prompts = prompts, .line = g_string_new(NULL)};
    script->rest = script->line->str;
    return script;
}

void script_free(struct script *script)
{
    g_string_free(script->line, TRUE);
    g_free(script);
}

/* Reads no further than the line's end, since a person or a program may be waiting for the answer. */
static int next_byte(struct script *script)
{
    int byte = getc_unlocked(script->in);

    if (byte == '\n' && script->after_cr)
        byte = getc_unlocked(script->in);
    script->after_cr = byte == '\r';
    return byte == '\r' ? '\n' : byte;
}

/* Adds one line of the input to `line`. False at the end, and on failure. */
static bool append_line(struct script *script, GError **error)
{
    GString *line = script->line;
    size_t start = line->len;
    int byte;

    if (script->prompts) {
        fputs(start == 0 ? "Qmgr: " : "Qmgr< ", script->prompts);
        fflush(script->prompts);
    }
    script->line_number++;
    while ((byte = next_byte(script)) != EOF && byte != '\n') {
        if (byte == '\0')
            return fail(error, "stdin:%u: a NUL byte; if this is UTF-16, save it as UTF-8", script->line_number);
        if (line->len >= SCRIPT_MAX_LINE)
            return fail(error, "stdin:%u: the line is longer than 16 MiB", script->line_number);
        g_string_append_c(line, (char)byte);
    }
    if (ferror(script->in))
        return fail_errno(error, "stdin:%u: cannot read", script->line_number);
    if (byte == EOF && line->len == start)
        return start > 0 && fail(error, "stdin:%u: the input ends in a continued line", script->line_number - 1);
    if (g_str_has_prefix(line->str + start, BOM))
        g_string_erase(line, (gssize)start, sizeof(BOM) - 1);
    return true;
}

/* The first `stop` outside quotes, or the end. `*quote` is the quote that is open, or NUL. */
static char *find_unquoted(char *text, char stop, char *quote)
{
    for (; *text && (*quote || *text != stop); text++)
        if (*text == *quote)
            *quote = '\0';
        else if (!*quote && (*text == '"' || *text == '\''))
            *quote = *text;
    return text;
}

/* Reads lines, less their comments, until one is neither blank nor continued. */
static bool read_line(struct script *script, GError **error)
{
    GString *line = g_string_truncate(script->line, 0);
    char quote = '\0';

    for (size_t start = 0; append_line(script, error); start = line->len) {
        char *added = line->str + start;

        *find_unquoted(added, '#', &quote) = '\0';
        g_string_truncate(line, start + strlen(g_strchomp(added)));
        if (line->len == start)
            continue;
        if (line->str[line->len - 1] != '\\')
            return true;
        line->str[line->len - 1] = ' ';
    }
    g_string_truncate(line, 0);
    return false;
}

const char *script_next(struct script *script, GError **error)
{
    for (;;) {
        if (!*script->rest) {
            bool more = read_line(script, error);
            script->rest = script->line->str;
            if (!more)
                return NULL;
        }

        char *command = script->rest;
        char *end = find_unquoted(command, ';', &(char){'\0'});
        script->rest = *end == ';' ? end + 1 + strspn(end + 1, " \t") : end;
        *end = '\0';
        if (command[strspn(command, " \t")])
            return command;
    }
}
