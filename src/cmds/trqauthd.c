/* trqauthd: tells servers which user a connection from this host belongs to. */
#include "trqauthd.h"
#include "client.h"
#include "client_output.h"
#include "daemon.h"
#include "error.h"
#include "home.h"
#include "log.h"
#include "trqauthd/desk.h"
#include "version.h"

#include <event2/thread.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

enum { HELP = 256, VERSION, LOG_FOLDER };

#define USAGE "Usage: trqauthd [-D | -F] [-n] [--logfile_dir DIR]\n       trqauthd -d\n"

static const char help[] = USAGE "Vouch to batch servers for the users of this host.\n"
                                 "\n"
                                 "  -D, -F             stay in the foreground\n"
                                 "  -n                 keep no log\n"
                                 "  --logfile_dir DIR  keep it here, not in the home's client_logs\n"
                                 "  -d                 stop the trqauthd that is running\n"
                                 "  --help, --version\n";

struct options {
    bool stays_in_foreground, keeps_no_log, stops;
    const char *log_folder;
};

static bool read_options(struct options *options, int argc, char **argv)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, HELP},
                                                 {"version", no_argument, NULL, VERSION},
                                                 {"about", no_argument, NULL, VERSION},
                                                 {"logfile_dir", required_argument, NULL, LOG_FOLDER},
                                                 {0}};

    for (int option; (option = getopt_long(argc, argv, "DdFn", long_options, NULL)) != -1;) {
        if (option == HELP || option == VERSION)
            output_and_exit(option == HELP ? help : VERSION_TEXT);
        if (option == '?')
            return false;
        options->stays_in_foreground |= option == 'D' || option == 'F';
        options->keeps_no_log |= option == 'n';
        options->stops |= option == 'd';
        if (option == LOG_FOLDER)
            options->log_folder = optarg;
    }
    return optind == argc;
}

static bool ask(const char *request, GError **error)
{
    int fd = trqauthd_connect();

    if (fd < 0)
        return fail_errno(error, "cannot connect to " TRQAUTHD_SOCKET);

    bool is_granted = trqauthd_ask(fd, request, error);
    close(fd);
    return is_granted;
}

/* It ends at the next request. */
static bool stop_running_one(GError **error)
{
    g_autofree char *stop = g_strdup_printf("%d|4|root|%d|", TRQAUTHD_STOP, getpid());
    g_autofree char *ping = g_strdup_printf("%d|", TRQAUTHD_PING);

    if (!ask(stop, error))
        return false;
    ask(ping, NULL);
    return true;
}

static bool open_log(const struct options *options, GError **error)
{
    g_autofree char *usual = g_build_filename(home_choose(NULL), "client_logs", NULL);
    const char *folder = options->log_folder ? options->log_folder : usual;

    if (options->keeps_no_log)
        return log_open("trqauthd", NULL, "/dev/null", error);
    g_mkdir_with_parents(folder, 0755);
    return log_open("trqauthd", folder, NULL, error);
}

static void on_signal(evutil_socket_t number, G_GNUC_UNUSED short events, void *base)
{
    if (number == SIGHUP)
        log_reopen();
    else
        event_base_loopexit(base, NULL);
}

static bool run(const struct options *options, GError **error)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    g_autofree char *servers = client_default_servers(error);

    if (!servers || (!options->stays_in_foreground && !daemon_detach(error)) || !open_log(options, error))
        return false;
    daemon_prepare_for_sockets();
    evthread_use_pthreads();

    struct event_base *base = event_base_new();
    if (!desk_open(base, servers, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        evsignal_add(evsignal_new(base, signals[i], on_signal, base), NULL);
    daemon_ready();
    event_base_dispatch(base);
    desk_close();
    log_close();
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct options options = {0};

    if (!read_options(&options, argc, argv)) {
        output_error(USAGE);
        return EXIT_FAILURE;
    }
    if (geteuid() != 0)
        fail(&error, "This program must be run as root");
    else if (options.stops ? stop_running_one(&error) : run(&options, &error))
        return EXIT_SUCCESS;
    output_error("trqauthd: %s\n", error->message);
    return EXIT_FAILURE;
}
