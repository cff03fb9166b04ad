#include "options.h"
#include "home.h"
#include "version.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FORM "                          qstat "
#define CONFLICT "qstat: conflicting options.\n"

const struct synopsis qstat_synopsis = {
    .name = "qstat",
    .usage = "usage: \n"                                                                           //
    FORM "[-f [-1]] [-W site_specific] [-x] [ job_identifier... | destination... ]\n"              //
    FORM "[-a|-i|-r|-e] [-u user] [-n [-1]] [-s] [-t] [-G|-M] [-R] [job_id... | destination...]\n" //
    FORM "-Q [-f [-1]] [-W site_specific] [ destination... ]\n"                                    //
    FORM "-q [-G|-M] [ destination... ]\n"                                                         //
    FORM "-B [-f [-1]] [-W site_specific] [ server_name... ]\n"                                    //
    FORM "-t\n",
    .help = "Show jobs, queues (-Q, -q) or servers (-B).\n"
            "\n"
            "  -f          every attribute\n"
            "  -x          every attribute of jobs, as XML\n"
            "  -a          the wide table of jobs\n"
            "  -i, -r      the same, of jobs that are idle or running\n"
            "  -u USERS    the same, of these users' jobs\n"
            "  -n, -s      the same, with each job's nodes or comment\n"
            "  -1          do not fold the lines of -f or -n\n"
            "  -G, -M      sizes in gigabytes or megawords\n"
            "  -t          each member of an array\n"
            "  -c          leave out completed jobs\n"
            "  -e          only jobs in execution queues\n"
            "  -C          ask for a condensed listing\n",
};

G_NORETURN static void refuse_options(const char *why)
{
    fputs(why, stderr);
    synopsis_misused(&qstat_synopsis);
}

G_NORETURN static void refuse_option(int option)
{
    fprintf(stderr, CONFLICT " -%c incompatible with one or more options. Read qstat man page\n", option);
    synopsis_misused(&qstat_synopsis);
}

static void take_wide(struct options *options, int option, const char *value)
{
    static const char letters[] = "airqunsRGM"; /* in the order of enum wide */
    const char *found = strchr(letters, option);

    if (!found)
        synopsis_misused(&qstat_synopsis);
    if (option == 'q' && options->subject == SUBJECT_SERVERS)
        refuse_options("cannot combine -B with -q option\n");
    if (option == 'q')
        options->subject = SUBJECT_QUEUES;
    if (option == 'u')
        options->user = value;
    options->wide |= 1U << (found - letters);
}

/* POSIX has no wide table, so its letters may also be given as the value of -W. */
static void take_site_specific(struct options *options, const char *letters)
{
    for (; *letters; letters++) {
        if (*letters != ' ')
            take_wide(options, *letters, letters + 1 + strspn(letters + 1, " "));
        if (*letters == 'u')
            return;
    }
}

/* As in Torque, an option is checked only against those before it. */
static void take_layout(struct options *options, int option)
{
    unsigned allowed = option == 'f' ? WIDE_USER : 0;
    enum subject subject = option == 'Q' ? SUBJECT_QUEUES : SUBJECT_SERVERS;

    if ((options->wide & ~allowed) || options->unfolded ||
        (option != 'f' && options->subject != SUBJECT_JOBS && options->subject != subject))
        refuse_option(option);
    if (option == 'f')
        options->full = true;
    else
        options->subject = subject;
}

static void take_option(struct options *options, int option)
{
    switch (option) {
    case 'f':
    case 'Q':
    case 'B':
        take_layout(options, option);
        break;
    case 'x':
        options->xml = true;
        break;
    case '1':
        options->unfolded = true;
        break;
    case 't':
        options->each_member = true;
        break;
    case 'c':
        options->hide_completed = true;
        break;
    case 'C':
        options->condensed = true;
        break;
    case 'e':
        options->execution_queues_only = true;
        break;
    case 'E':
        options->extension = optarg;
        break;
    case 'W':
        take_site_specific(options, optarg);
        break;
    case 'l': /* asks for whole ids, which are all that we print */
        break;
    default:
        take_wide(options, option, optarg);
    }
}

static bool has_several(unsigned flags)
{
    return flags & (flags - 1);
}

static void refuse_conflicts(const struct options *options)
{
    if (has_several(options->wide & (WIDE_ALL | WIDE_IDLE | WIDE_RUNNING | WIDE_LIMITS)) ||
        has_several(options->wide & (WIDE_GIGABYTES | WIDE_MEGAWORDS)) ||
        (options->full && (options->wide & WIDE_LIMITS)) ||
        (options->unfolded && !options->full && !(options->wide & WIDE_NODES)))
        refuse_options(CONFLICT);
}

G_NORETURN static void exit_with_about(void)
{
    char *host = servers_host("");

    fprintf(stderr, "HomeDir:   %s  Server: %s\n" VERSION_TEXT, home_choose(NULL), host);
    g_free(host);
    exit(EXIT_SUCCESS);
}

/* The two long options that only qstat has. */
static void take_long_options(char **argv)
{
    for (char **each = argv; *each && strcmp(*each, "--") != 0; each++) {
        if (strcmp(*each, "--about") == 0)
            exit_with_about();
        if (strcmp(*each, "--xml") == 0)
            *each = "-x";
    }
}

struct options qstat_options_parse(int argc, char **argv)
{
    struct options options = {.hide_completed = g_getenv("PBS_QSTAT_NO_COMPLETE") != NULL};

    take_long_options(argv);
    for (int option; (option = synopsis_next_option(&qstat_synopsis, argc, argv, "acCeE:filn1pqrstu:xGMQRBW:")) != -1;)
        take_option(&options, option);
    refuse_conflicts(&options);
    if (options.full) /* -u then only filters */
        options.wide &= ~(unsigned)WIDE_USER;
    options.operands = argv + optind;
    return options;
}
