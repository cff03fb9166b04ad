/* pbs_momsim: simulated moms on loopback. */
#include "batch.h"
#include "daemon.h"
#include "error.h"
#include "jobs.h"
#include "version.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, MAX_CONNECTIONS = 100000, MAX_SECONDS = 86400 };

static struct {
    char *server, *kind, *print;
    int nodes, relay, connections, rounds, first_round, timeout;
    double interval, job_time;
    gboolean literal_names, ordinary_ports, take_jobs, version;
} options = {.nodes = 100, .relay = 1, .connections = 16, .rounds = 1, .first_round = 1, .timeout = 30, .job_time = -1};

/* These last as long as the process, since connections may be open when it ends. */
static struct event_base *base;
static struct fleet fleet;
static struct traffic_plan plan;
static bool is_stopped, is_asked_again;

static const GOptionEntry entries[] = {
    {"server", 's', 0, G_OPTION_ARG_STRING, &options.server, "A server on loopback (127.0.0.1:15001)", "HOST[:PORT]"},
    {"nodes", 'n', 0, G_OPTION_ARG_INT, &options.nodes, "How many nodes (100)", "N"},
    {"kind", 'k', 0, G_OPTION_ARG_STRING, &options.kind, "plain, gpu, numa or mic (plain)", "KIND"},
    {"relay", 0, 0, G_OPTION_ARG_INT, &options.relay, "Nodes in each message (1)", "N"},
    {"connections", 'c', 0, G_OPTION_ARG_INT, &options.connections, "Connections open at once (16)", "N"},
    {"rounds", 'r', 0, G_OPTION_ARG_INT, &options.rounds, "Reports from each node; 0 for no end (1)", "N"},
    {"interval", 'i', 0, G_OPTION_ARG_DOUBLE, &options.interval, "Spread each round over this time (0)", "SECONDS"},
    {"first-round", 0, 0, G_OPTION_ARG_INT, &options.first_round, "The number of the first round (1)", "N"},
    {"timeout", 0, 0, G_OPTION_ARG_INT, &options.timeout, "How long a connection may stall (30)", "SECONDS"},
    {"literal-names", 0, 0, G_OPTION_ARG_NONE, &options.literal_names, "Name each node by its address", NULL},
    {"ordinary-ports", 0, 0, G_OPTION_ARG_NONE, &options.ordinary_ports, "No privileged ports, even as root", NULL},
    {"take-jobs", 'j', 0, G_OPTION_ARG_NONE, &options.take_jobs, "Take jobs, until interrupted", NULL},
    {"job-time", 0, 0, G_OPTION_ARG_DOUBLE, &options.job_time, "How long each lasts (its walltime)", "SECONDS"},
    {"print", 'p', 0, G_OPTION_ARG_STRING, &options.print, "Only print a file: nodes, hosts or hierarchy", "FILE"},
    {"version", 0, 0, G_OPTION_ARG_NONE, &options.version, "Print the version", NULL},
    {0},
};

static bool check_range(const char *option, double value, int least, int most, GError **error)
{
    return (value >= least && value <= most) || fail(error, "--%s must be from %d to %d", option, least, most);
}

static bool parse_options(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("- play many moms on loopback");

    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse(context, &argc, &argv, error) &&
           (argc == 1 || fail(error, "unexpected argument \"%s\"", argv[1])) &&
           check_range("nodes", options.nodes, 1, FLEET_MAX_NODES, error) &&
           check_range("relay", options.relay, 1, FLEET_MAX_NODES, error) &&
           check_range("connections", options.connections, 1, MAX_CONNECTIONS, error) &&
           check_range("rounds", options.rounds, 0, INT_MAX, error) &&
           check_range("first-round", options.first_round, 0, INT_MAX, error) &&
           check_range("interval", options.interval, 0, MAX_SECONDS, error) &&
           (options.job_time == -1 || check_range("job-time", options.job_time, 0, MAX_SECONDS, error)) &&
           check_range("timeout", options.timeout, 1, MAX_SECONDS, error);
}

static bool make_fleet(GError **error)
{
    static const char *const kinds[] = {
        [FLEET_PLAIN] = "plain", [FLEET_GPU] = "gpu", [FLEET_NUMA] = "numa", [FLEET_MIC] = "mic"};

    for (enum fleet_kind kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        if (!options.kind || g_ascii_strcasecmp(options.kind, kinds[kind]) == 0) {
            fleet = (struct fleet){kind, (unsigned)options.nodes, (unsigned)options.relay, NULL};
            fleet_name_nodes(&fleet, options.literal_names);
            return true;
        }
    }
    return fail(error, "--kind must be plain, gpu, numa or mic");
}

static bool print_file(GError **error)
{
    if (g_str_equal(options.print, "nodes"))
        fleet_print_nodes(&fleet);
    else if (g_str_equal(options.print, "hosts"))
        fleet_print_hosts(&fleet);
    else if (g_str_equal(options.print, "hierarchy"))
        fleet_print_hierarchy(&fleet);
    else
        return fail(error, "--print must be nodes, hosts or hierarchy");
    return fflush(stdout) == 0 || fail_errno(error, "cannot write the file");
}

static bool find_server(struct endpoint *server, GError **error)
{
    g_autofree char *host = endpoint_split(options.server ? options.server : "127.0.0.1", &server->port, error);
    g_autoptr(GArray) addresses = host ? address_resolve(host, NULL, error) : NULL;

    if (!addresses)
        return false;
    for (guint i = 0; i < addresses->len; i++) {
        server->address = g_array_index(addresses, struct address, i);
        if (address_is_ipv4(server->address) && address_is_loopback(server->address))
            return true;
    }
    return fail(error, "%s is not an IPv4 loopback address, and simulated moms report nowhere else", host);
}

static void print_refusal(void *cause, void *count, void *data G_GNUC_UNUSED)
{
    fprintf(stderr, "pbs_momsim: %s: %zu reports\n", (const char *)cause, GPOINTER_TO_SIZE(count));
}

/* True if all were acknowledged. */
static bool send_rounds(struct jobs *jobs)
{
    struct traffic_totals totals = traffic_run(base, &fleet, jobs, &plan);

    g_hash_table_foreach(totals.refusals, print_refusal, NULL);
    g_hash_table_unref(totals.refusals);
    printf("sent %" PRIu64 ", acknowledged %" PRIu64 ", refused %" PRIu64 "; %" PRIu64 " bytes in %.3f s\n",
           totals.sent, totals.acknowledged, totals.sent - totals.acknowledged, totals.bytes, totals.seconds);
    fflush(stdout);
    plan.first_round += plan.rounds;
    return totals.sent == totals.acknowledged;
}

static void raise_flag(evutil_socket_t number G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *flag)
{
    *(bool *)flag = true;
}

static bool take_jobs(GError **error)
{
    struct jobs *jobs = jobs_listen(base, &fleet, &plan, options.job_time, error);
    bool all_acknowledged = true;

    evsignal_add(evsignal_new(base, SIGINT, raise_flag, &is_stopped), NULL);
    evsignal_add(evsignal_new(base, SIGTERM, raise_flag, &is_stopped), NULL);
    evsignal_add(evsignal_new(base, SIGUSR1, raise_flag, &is_asked_again), NULL);
    while (jobs && !is_stopped) {
        is_asked_again = false;
        all_acknowledged &= send_rounds(jobs);
        while (!is_stopped && !is_asked_again)
            event_base_loop(base, EVLOOP_ONCE);
    }
    return all_acknowledged;
}

/* True if every report was acknowledged. */
static bool simulate(GError **error)
{
    plan = (struct traffic_plan){
        .server.port = BATCH_SERVER_PORT,
        .privileged_ports = geteuid() == 0 && !options.ordinary_ports,
        .connections = (unsigned)options.connections,
        .first_round = (unsigned)options.first_round,
        .rounds = (unsigned)options.rounds,
        .interval = options.interval,
        .patience = options.timeout,
    };
    if (!find_server(&plan.server, error))
        return false;
    daemon_prepare_for_sockets();
    base = event_base_new();
    return options.take_jobs ? take_jobs(error) : send_rounds(NULL);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    bool succeeded = true;

    if (parse_options(argc, argv, &error) && make_fleet(&error)) {
        if (options.version)
            fputs(VERSION_TEXT, stdout);
        else if (options.print)
            print_file(&error);
        else
            succeeded = simulate(&error);
    }
    if (error) {
        fprintf(stderr, "pbs_momsim: %s\n", error->message);
        return EXIT_USAGE;
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
