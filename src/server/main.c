#include "daemon.h"
#include "home_check.h"
#include "server.h"

#include <malloc.h>
#include <stdio.h>

/* Torque's, for a home that cannot be loaded. */
enum { EXIT_CANNOT_START = 3 };

static bool serve(const struct options *options, GError **error)
{
    static struct server server;

    /* One loop frees the report that another made. With an arena each, the memory could not be used again. */
    mallopt(M_ARENA_MAX, 1);
    daemon_prepare_for_sockets();
    if ((!options->foreground && !daemon_detach(error)) || !server_start(&server, options, error))
        return false;
    daemon_ready();
    server_run(&server);
    return true;
}

int main(int argc, char **argv)
{
    static struct options options;
    g_autoptr(GError) error = NULL;

    options_parse(&options, argc, argv);
    if (options.check_only ? home_check(options.home, stdout, &error) : serve(&options, &error))
        return EXIT_SUCCESS;
    /* On lines of their own, so that each starts with the path that it is about. */
    fprintf(stderr, "%s\npbs_server: %s\n", error->message, options.check_only ? "the check failed" : "cannot start");
    return EXIT_CANNOT_START;
}
