#include "options.h"
#include "client_output.h"
#include "home.h"
#include "version.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] = "Usage: pbsnodes [OPTION...] [NODE|:PROPERTY...]\n"
                           "Show the nodes of a batch server, or take them out of use and back.\n"
                           "\n"
                           "  -a                 show every attribute (the default)\n"
                           "  -x, --xml          the same as XML\n"
                           "  -l [STATE]         show names and states: of nodes out of use, or of those that are\n"
                           "                     all, up, active, free, busy, down, offline, job-exclusive...\n"
                           "  -n                 with -l, show notes too\n"
                           "  --why              say why nodes are out of use, and which senders were refused\n"
                           "  -o                 mark offline\n"
                           "  -c                 clear offline\n"
                           "  -r                 clear offline, and mark down until the next report\n"
                           "  -N NOTE            set the note; \"\" or n clears it\n"
                           "  -A TEXT            add to the note\n"
                           "  -m POWER_STATE     running, standby, suspend, sleep, hibernate or shutdown\n"
                           "  --issue-key NODE   print a new key for that node's mom_priv/key\n"
                           "  --revoke-key NODE  forget that node's key\n"
                           "  -s SERVER          ask this host[:port], not the default server\n"
                           "  -q                 print no error messages\n"
                           "  --about, --help, --version\n";

enum { ABOUT = 256, HELP, VERSION, WHY, ISSUE, REVOKE };

static const struct option long_options[] = {
    {"about", no_argument, NULL, ABOUT},
    {"help", no_argument, NULL, HELP},
    {"issue-key", required_argument, NULL, ISSUE},
    {"revoke-key", required_argument, NULL, REVOKE},
    {"version", no_argument, NULL, VERSION},
    {"why", no_argument, NULL, WHY},
    {"xml", no_argument, NULL, 'x'},
    {0},
};

G_NORETURN static void exit_with_usage(const struct options *options)
{
    if (!options->quiet)
        fprintf(stderr,
                "usage:\t%s [-{c|d|l|o|p|r}] [-s server] [-n] [-N \"note\"] [-A \"append note\"] [-q] "
                "[-m standby|suspend|sleep|hibernate|shutdown] node ...\n"
                "\t%s [-{a|x}] [-s server] [-q] [node]\n",
                program_invocation_name, program_invocation_name);
    exit(EXIT_FAILURE);
}

G_NORETURN static void exit_with_about(void)
{
    char *servers = client_default_servers(NULL);

    fprintf(stderr, "HomeDir:   %s  Server: %s\n" VERSION_TEXT, home_choose(NULL), servers ? servers : "");
    g_free(servers);
    exit(EXIT_SUCCESS);
}

static enum action action_of(int option)
{
    switch (option) {
    case 'a':
    case 'x':
        return SHOW_ALL;
    case 'l':
        return SHOW_STATES;
    case WHY:
        return SHOW_WHY;
    case 'o':
        return SET_OFFLINE;
    case 'c':
        return CLEAR_OFFLINE;
    case 'r':
        return RESET;
    default: /* Torque takes -d and -p, and does nothing */
        return NO_ACTION;
    }
}

/* False if it is not one of ours. */
static bool take_option(struct options *options, int option)
{
    switch (option) {
    case 'N':
    case 'A':
        options->note_use = option == 'N' ? NOTE_SET : NOTE_APPEND;
        options->note = strcmp(optarg, "n") == 0 ? "" : optarg;
        if (options->action == SHOW_ALL)
            options->action = NO_ACTION;
        break;
    case 'n':
        options->note_use = NOTE_SHOW;
        break;
    case 'm':
        options->action = SET_POWER_STATE;
        options->power_state = optarg;
        break;
    case ISSUE:
    case REVOKE:
        options->action = option == ISSUE ? ISSUE_KEY : REVOKE_KEY;
        options->key_node = optarg;
        break;
    case 'q':
        options->quiet = true;
        break;
    case 's':
        options->server = optarg;
        break;
    case ABOUT:
        exit_with_about();
    case HELP:
        output_and_exit(help);
    case VERSION:
        output_and_exit(VERSION_TEXT);
    case '?':
        return false;
    default:
        options->action = action_of(option);
        options->xml |= option == 'x';
    }
    return true;
}

static bool complain(const char *mistake)
{
    fprintf(stderr, "Error: %s\n", mistake);
    return false;
}

static bool makes_sense(const struct options *options)
{
    bool about_a_key = options->action == ISSUE_KEY || options->action == REVOKE_KEY;

    if (options->note_use == NOTE_SHOW && options->action != SHOW_STATES)
        return complain("-n requires -l");
    if (about_a_key && (*options->nodes || !*options->key_node || options->note_use != NOTE_UNUSED))
        return complain("--issue-key and --revoke-key take one node and nothing else");
    /* To the server an empty name, as from an unset shell variable, means every node. */
    return !g_strv_contains((const char *const *)options->nodes, "");
}

struct options options_parse(int argc, char **argv)
{
    struct options options = {.action = SHOW_ALL};
    bool understood = true;

    for (int option; (option = getopt_long(argc, argv, "acdlm:nopqrs:xA:N:", long_options, NULL)) != -1;)
        understood &= take_option(&options, option);
    options.nodes = argv + optind;
    if (!makes_sense(&options) || !understood)
        exit_with_usage(&options);
    if (options.action == SHOW_STATES && *options.nodes)
        options.filter = state_filter_find(*options.nodes);
    if (options.filter)
        options.nodes++;
    return options;
}
