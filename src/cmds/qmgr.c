/* qmgr: shows and changes the settings of servers, queues and nodes. */
#include "client_output.h"
#include "qmgr/help.h"
#include "qmgr/script.h"
#include "qmgr/session.h"
#include "version.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#define USAGE "Usage: qmgr [-a] [-c command] [-e] [-n] [-z] [server...]\n"

static const char help[] = USAGE "Show and change the settings of batch servers, their queues and their nodes.\n"
                                 "Commands are read from standard input; `qmgr -c help` describes them.\n"
                                 "\n"
                                 "  -c COMMAND  run this one command\n"
                                 "  -a          stop at the first error\n"
                                 "  -e          echo each command\n"
                                 "  -n          only check the syntax\n"
                                 "  -z          print no error messages\n"
                                 "  --help, --version\n";

enum { HELP = 256, VERSION };

struct qmgr {
    struct session_options options;
    const char *only_command;
    bool echo;
    bool only_check;
    bool has_quit;
    struct session *session;
    GString *out;
};

static bool parse_options(struct qmgr *qmgr, int argc, char **argv)
{
    static const struct option long_options[] = {
        {"help", no_argument, NULL, HELP}, {"version", no_argument, NULL, VERSION}, {0}};
    bool understood = true;

    for (int option; (option = getopt_long(argc, argv, "ac:enz", long_options, NULL)) != -1;) {
        if (option == HELP || option == VERSION)
            output_and_exit(option == HELP ? help : VERSION_TEXT);
        if (option == 'c')
            qmgr->only_command = optarg;
        qmgr->options.stop_at_error |= option == 'a';
        qmgr->options.silent |= option == 'z';
        qmgr->echo |= option == 'e';
        qmgr->only_check |= option == 'n';
        understood &= option != '?';
    }
    return understood;
}

static enum outcome run_command(struct qmgr *qmgr, const char *text)
{
    g_autoptr(GError) error = NULL;
    enum outcome outcome = SUCCEEDED;
    struct command command;

    if (qmgr->echo)
        g_string_append_printf(qmgr->out, "%s\n", text);
    if (!command_parse(text, &command, &error)) {
        session_complain(qmgr->session, "qmgr: %s\n", error->message);
        outcome = qmgr->options.stop_at_error ? NOT_UNDERSTOOD : FAILED;
    } else if (command.verb == VERB_HELP) {
        help_append(qmgr->out, command.topic);
    } else if (command.verb == VERB_QUIT) {
        qmgr->has_quit = true;
    } else if (command.verb != VERB_NONE && !qmgr->only_check) {
        outcome = session_run(qmgr->session, &command);
    }
    command_clear(&command);
    output_flush(qmgr->out);
    return outcome;
}

/* A script fails if any of its commands did. A person has seen each error, and only the last command counts. */
static enum outcome run_script(struct qmgr *qmgr)
{
    bool interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    struct script *script = script_new(stdin, interactive ? stdout : NULL);
    g_autoptr(GError) error = NULL;
    enum outcome result = SUCCEEDED;

    g_string_append(qmgr->out, "Max open servers: 9\n"); /* we have no limit, but scripts skip Torque's first line */
    output_flush(qmgr->out);
    for (const char *text; !qmgr->has_quit && (text = script_next(script, &error));) {
        enum outcome outcome = run_command(qmgr, text);

        result = interactive ? outcome : MAX(result, outcome);
        if (outcome == UNREACHABLE || (outcome != SUCCEEDED && qmgr->options.stop_at_error))
            break;
    }
    script_free(script);
    if (error)
        session_complain(qmgr->session, "%s\n", error->message);
    return error ? FAILED : result;
}

int main(int argc, char **argv)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct qmgr qmgr = {.out = out};

    if (!parse_options(&qmgr, argc, argv)) {
        fputs(qmgr.options.silent ? "" : USAGE, stderr);
        return EXIT_FAILURE;
    }
    qmgr.session = session_new(argv + optind, qmgr.options, out);

    enum outcome outcome = qmgr.only_command ? run_command(&qmgr, qmgr.only_command) : run_script(&qmgr);
    session_free(qmgr.session);
    return (int)outcome;
}
