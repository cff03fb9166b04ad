/* The command lines of the job and queue commands. */
#include "client_job.h"
#include "client_output.h"
#include "version.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { HELP = 256, VERSION };
enum { MAX_QUEUE_NAME = 15, MAX_NUMBER_AND_INDEX = 15, MAX_SERVER_NAME = 1030 };

int synopsis_next_option(const struct synopsis *synopsis, int argc, char **argv, const char *letters)
{
    static const struct option long_options[] = {
        {"help", no_argument, NULL, HELP}, {"version", no_argument, NULL, VERSION}, {0}};
    static char *help;
    int option = getopt_long(argc, argv, letters, long_options, NULL);

    if (option == HELP) {
        help = g_strconcat(synopsis->usage, synopsis->help, "  --help, --version\n", NULL);
        output_and_exit(help);
    }
    if (option == VERSION)
        output_and_exit(VERSION_TEXT);
    if (option == '?')
        synopsis_misused(synopsis);
    return option;
}

void synopsis_take_no_options(const struct synopsis *synopsis, int argc, char **argv)
{
    opterr = 0;
    synopsis_next_option(synopsis, argc, argv, "");
}

void synopsis_misused(const struct synopsis *synopsis)
{
    fputs(synopsis->usage, stderr);
    exit(synopsis->is_for_operators ? 1 : 2);
}

void synopsis_illegal_value(const struct synopsis *synopsis, int option)
{
    fprintf(stderr, "%s: illegal -%c value\n", synopsis->name, option);
    synopsis_misused(synopsis);
}

char *synopsis_array_range(const struct synopsis *synopsis, const char *range)
{
    if (*range)
        return g_strconcat("array_range=", range, NULL);
    fprintf(stderr, "%s: illegal -t value (array range cannot be zero length)\n", synopsis->name);
    synopsis_misused(synopsis);
}

int synopsis_status(const struct synopsis *synopsis, const GError *error)
{
    return synopsis->is_for_operators ? 2 : MAX(error->code & 0xff, 1);
}

static const char *skip_blanks(const char *text)
{
    while (g_ascii_isspace(*text))
        text++;
    return text;
}

static const char *skip_name(const char *text)
{
    while (g_ascii_isgraph(*text) && *text != '#' && *text != '@')
        text++;
    return text;
}

/* Skips `mark` and a server's name if both are there. */
static const char *skip_server(const char *text, char mark)
{
    const char *end = *text == mark ? skip_name(text + 1) : text;

    return end > text + 1 && end - text <= MAX_SERVER_NAME ? end : text;
}

static bool take_with_server(const char *name, const char *name_end, struct operand *operand)
{
    if (*skip_server(name_end, '@'))
        return false;
    *operand = (struct operand){g_strndup(name, (size_t)(name_end - name)), g_strdup(name_end + (*name_end == '@'))};
    return true;
}

bool operand_parse_job(const char *text, struct operand *operand)
{
    if (g_ascii_strcasecmp(text, "all") == 0)
        return take_with_server(text, strchr(text, '\0'), operand);
    text = skip_blanks(text);

    size_t length = strspn(text, "0123456789[]");
    /* To a server, a name that starts with no digit is a queue, or every job. */
    return g_ascii_isdigit(*text) && length <= MAX_NUMBER_AND_INDEX &&
           take_with_server(text, skip_server(text + length, '.'), operand);
}

bool operand_parse_destination(const char *text, struct operand *operand)
{
    const char *queue = skip_blanks(text), *end = skip_name(queue);

    return end - queue <= MAX_QUEUE_NAME && take_with_server(queue, end, operand);
}

void operand_clear(struct operand *operand)
{
    g_clear_pointer(&operand->name, g_free);
    g_clear_pointer(&operand->server, g_free);
}
