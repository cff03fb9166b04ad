#include "options.h"
#include "address.h"
#include "batch.h"
#include "home.h"
#include "version.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 64, MAX_DEFAULT_THREADS = 4, SCHEDULER_PORT = 15004 };

static const char usage[] =
    "Usage: pbs_server [OPTION]...\n"
    "Keep the state of a cluster's nodes for its moms, clients and scheduler.\n"
    "\n"
    "  -d DIR      the home (default: $PBS_HOME, else /var/spool/torque)\n"
    "  -D, -F      stay in the foreground\n"
    "  -p PORT     the TCP port (default: 15001)\n"
    "  -H HOST     the server's name (default: this host's)\n"
    "  -L FILE     log to FILE, not to a file a day in server_logs\n"
    "  -a BOOL     set the server's `scheduling`\n"
    "  -A FILE     write accounting to FILE, not to a file a day in server_priv/accounting\n"
    "  -S [HOST:]PORT  where an outside scheduler listens (default: 15004 on this host)\n"
    "  -e          make a node for any mom that reports\n"
    "  -n          send cluster addresses only to moms that ask\n"
    "  -c          the same, for the first ten minutes\n"
    "  -t create   start with an empty store; with -f, even if the home has data\n"
    "\n"
    "  --check                   check the home's files and store, and do not start\n"
    "  --export-torque DIR       write a home that Torque can start on, and do not start\n"
    "  --listen ADDRESS          listen there; may be repeated (default: everywhere as root, else loopback)\n"
    "  --threads N               the number of event loops (default: one a core, up to 4)\n"
    "  --accept-ordinary-ports   take reports from source ports above 1023\n"
    "  --accept-unrouted-relays  take relayed reports that mom_hierarchy does not route\n"
    "  --scheduler builtin       start jobs with the built-in scheduler\n"
    "  --list-each-slot          show exec_host and a node's jobs a slot at a time, as Maui needs\n"
    "  --job-lost-timeout SECONDS  give up a job whose node has been silent for so long\n"
    "  -h, --help                show this\n"
    "  -v, --version             show the version\n";

enum {
    CHECK = 256,
    LISTEN,
    THREADS,
    ORDINARY_PORTS,
    UNROUTED_RELAYS,
    HIGH_AVAILABILITY,
    EXPORT,
    SCHEDULER,
    EACH_SLOT,
    LOST_TIMEOUT
};

static const struct option long_options[] = {
    {"check", no_argument, NULL, CHECK},
    {"listen", required_argument, NULL, LISTEN},
    {"threads", required_argument, NULL, THREADS},
    {"accept-ordinary-ports", no_argument, NULL, ORDINARY_PORTS},
    {"accept-unrouted-relays", no_argument, NULL, UNROUTED_RELAYS},
    {"export-torque", required_argument, NULL, EXPORT},
    {"scheduler", required_argument, NULL, SCHEDULER},
    {"list-each-slot", no_argument, NULL, EACH_SLOT},
    {"job-lost-timeout", required_argument, NULL, LOST_TIMEOUT},
    {"ha", no_argument, NULL, HIGH_AVAILABILITY},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {"about", no_argument, NULL, 'v'},
    {0},
};

static unsigned parse_number(const char *option, unsigned max)
{
    guint64 number;

    if (!g_ascii_string_to_unsigned(optarg, 10, 1, max, &number, NULL))
        errx(EXIT_FAILURE, "%s %s: a number from 1 to %u is needed", option, optarg, max);
    return (unsigned)number;
}

static void add_listen_address(struct options *options)
{
    struct address address;

    if (!address_parse(optarg, &address))
        errx(EXIT_FAILURE, "--listen %s: an IPv4 or IPv6 address is needed", optarg);
    if (!address_list_has(options->listen, address))
        g_array_append_val(options->listen, address);
}

static void set_path(char **path)
{
    g_free(*path);
    *path = g_canonicalize_filename(optarg, NULL);
}

static void set_scheduler_address(struct options *options)
{
    g_autoptr(GError) error = NULL;

    if (optarg[strspn(optarg, G_CSET_DIGITS)] == '\0')
        options->scheduler_port = (uint16_t)parse_number("-S", UINT16_MAX);
    else if (!(options->scheduler_host = endpoint_split(optarg, &options->scheduler_port, &error)))
        errx(EXIT_FAILURE, "-S: %s", error->message);
}

static void take_option(struct options *options, int option, const char **home)
{
    switch (option) {
    case 'a':
        options->scheduling = optarg;
        break;
    case 'A':
        set_path(&options->accounting_file);
        break;
    case 'S':
        set_scheduler_address(options);
        break;
    case 'c':
        options->addresses_held_at_start = true;
        break;
    case 'd':
        *home = optarg;
        break;
    case 'D':
    case 'F':
        options->foreground = true;
        break;
    case 'e':
        options->adopt_unknown_moms = true;
        break;
    case 'f':
        options->force = true;
        break;
    case 'H':
        options->host_name = optarg;
        break;
    case 'L':
        set_path(&options->log_file);
        break;
    case 'n':
        options->addresses_on_request_only = true;
        break;
    case 'p':
        options->port = (uint16_t)parse_number("-p", UINT16_MAX);
        break;
    case 't':
        if (strcmp(optarg, "create") != 0)
            errx(EXIT_FAILURE, "-t %s: the only type of start is `create`", optarg);
        options->create = true;
        break;
    case CHECK:
        options->check_only = true;
        break;
    case LISTEN:
        add_listen_address(options);
        break;
    case THREADS:
        options->threads = parse_number("--threads", MAX_THREADS);
        break;
    case ORDINARY_PORTS:
        options->accept_ordinary_ports = true;
        break;
    case UNROUTED_RELAYS:
        options->accept_unrouted_relays = true;
        break;
    case EXPORT:
        set_path(&options->export_home);
        break;
    case SCHEDULER:
        if (g_ascii_strcasecmp(optarg, "builtin") != 0)
            errx(EXIT_FAILURE, "--scheduler %s: the only value is `builtin`", optarg);
        options->builtin_scheduler = true;
        break;
    case EACH_SLOT:
        options->list_each_slot = true;
        break;
    case LOST_TIMEOUT:
        options->job_lost_timeout = parse_number("--job-lost-timeout", G_MAXINT32);
        break;
    case HIGH_AVAILABILITY:
        errx(EXIT_FAILURE, "--ha: failover by a lock file on a shared disk is not supported");
    case 'h':
    case 'v':
        fputs(option == 'h' ? usage : VERSION_TEXT, stdout);
        exit(EXIT_SUCCESS);
    case '?':
        errx(EXIT_FAILURE, "see pbs_server --help");
    default:
        g_string_append_printf(options->idle_flags, " -%c", option);
    }
}

void options_parse(struct options *options, int argc, char **argv)
{
    const char *home = NULL;

    *options = (struct options){
        .port = BATCH_SERVER_PORT,
        .scheduler_port = SCHEDULER_PORT,
        .threads = MIN(g_get_num_processors(), MAX_DEFAULT_THREADS),
        .listen = g_array_new(FALSE, FALSE, sizeof(struct address)),
        .idle_flags = g_string_new(NULL),
    };
    for (int option; (option = getopt_long(argc, argv, "A:a:cd:DeFfhH:L:l:mM:nPp:R:S:t:uv", long_options, NULL)) != -1;)
        take_option(options, option, &home);
    if (optind < argc)
        errx(EXIT_FAILURE, "%s: there are no operands; see pbs_server --help", argv[optind]);
    options->home = g_canonicalize_filename(home_choose(home), NULL);
}
