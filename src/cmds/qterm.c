/* qterm: stops servers. */
#include "client.h"
#include "client_output.h"
#include "version.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHUTDOWN_QUICK = 2, EXIT_NOT_STOPPED = 2, EXIT_NOT_LOCAL = 255 };
enum { HELP = 256, VERSION };

#define USAGE "Usage: qterm [-t quick] [server ...]\n"

static const char help[] = USAGE "Stop a batch server. Running jobs go on.\n"
                                 "\n"
                                 "  -t quick  the only manner of stopping, and the default\n"
                                 "  -l        stop the default server only if it runs on this host\n"
                                 "  --help, --version\n";

static int stop(const char *server, bool only_if_local)
{
    g_autoptr(GError) error = NULL;
    struct client *client = client_connect(server, &error);
    struct batch_request request = {.type = BATCH_SHUTDOWN, .number = SHUTDOWN_QUICK};
    int status = EXIT_SUCCESS;

    if (!client) {
        output_error("qterm: could not connect to server '%s' (%d) %s\n", server, error->code, error->message);
        return EXIT_NOT_STOPPED;
    }
    if (only_if_local && !client_is_local(client)) {
        fputs("qterm: the server runs on another host, so -l leaves it running\n", stderr);
        status = EXIT_NOT_LOCAL;
    } else if (!client_request(client, &request, NULL, &error)) {
        output_error("qterm: %s%s\n", error->message, server);
        status = EXIT_NOT_STOPPED;
    }
    client_close(client);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option long_options[] = {
        {"help", no_argument, NULL, HELP}, {"version", no_argument, NULL, VERSION}, {0}};
    bool only_if_local = false;
    int status = EXIT_SUCCESS;

    for (int option; (option = getopt_long(argc, argv, "lt:", long_options, NULL)) != -1;) {
        if (option == HELP || option == VERSION)
            output_and_exit(option == HELP ? help : VERSION_TEXT);
        if (option == 'l') {
            only_if_local = true;
        } else if (option != 't' || g_ascii_strcasecmp(optarg, "quick") != 0) {
            fputs(USAGE, stderr);
            return EXIT_FAILURE;
        }
    }
    if (optind == argc)
        return stop("", only_if_local);
    for (int i = optind; i < argc; i++)
        if (stop(argv[i], false) != EXIT_SUCCESS)
            status = EXIT_NOT_STOPPED;
    return status;
}
