#include "options.h"
#include "batch.h"
#include "error.h"
#include "home.h"
#include "is.h"

static bool parse_flags(struct options *options, int argc, char **argv, GError **error)
{
    gboolean no_effect;
    const GOptionEntry entries[] = {
        {"home", 'd', 0, G_OPTION_ARG_FILENAME, &options->home, "The home ($PBS_HOME or /var/spool/torque)", "DIR"},
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &options->config, "The configuration (mom_priv/config)", "FILE"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME, &options->key, "The node's key (mom_priv/key)", "FILE"},
        {"foreground", 'D', 0, G_OPTION_ARG_NONE, &options->foreground, "Do not detach", NULL},
        {"no-fork", 'F', 0, G_OPTION_ARG_NONE, &options->foreground, "The same", NULL},
        {"alias", 'A', 0, G_OPTION_ARG_STRING, &options->alias, "The node's name", "NAME"},
        {"host", 'H', 0, G_OPTION_ARG_STRING, &options->host, "The host's name, if it has several", "HOST"},
        {"address", 0, 0, G_OPTION_ARG_STRING, &options->address, "Connect from and listen on this only", "ADDRESS"},
        {"log-folder", 'l', 0, G_OPTION_ARG_FILENAME, &options->log_folder, "For the daily logs (mom_logs)", "DIR"},
        {"log-file", 'L', 0, G_OPTION_ARG_FILENAME, &options->log_file, "Log to this one file", "FILE"},
        {"service-port", 'M', 0, G_OPTION_ARG_INT, &options->service_port, "The mom_service_port (15002)", "PORT"},
        {"manager-port", 'R', 0, G_OPTION_ARG_INT, &options->manager_port, "The mom_manager_port (15003)", "PORT"},
        {"server-port", 'S', 0, G_OPTION_ARG_INT, &options->server_port, "The servers' port (15001)", "PORT"},
        {"multi-mom", 'm', 0, G_OPTION_ARG_NONE, &options->one_of_several, "Share the home with other moms", NULL},
        {"ordinary-ports", 'x', 0, G_OPTION_ARG_NONE, &options->ordinary_ports, "No privileged source ports", NULL},
        {"version", 'v', 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
        /* Start-up scripts pass these, which say what to do with jobs from before a restart. */
        {"keep-jobs", 'p', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &no_effect, NULL, NULL},
        {"purge-jobs", 'P', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &no_effect, NULL, NULL},
        {"requeue-jobs", 'q', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &no_effect, NULL, NULL},
        {"kill-jobs", 'r', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &no_effect, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("- run jobs on this node, and report its status");

    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse(context, &argc, &argv, error) &&
           (argc == 1 || fail(error, "unexpected argument \"%s\"", argv[1]));
}

static bool check_port(char flag, int port, GError **error)
{
    return (port > 0 && port <= UINT16_MAX) || fail(error, "-%c needs a port from 1 to %d", flag, UINT16_MAX);
}

static void make_absolute(char **path)
{
    g_autofree char *given = *path;

    *path = given ? g_canonicalize_filename(given, NULL) : NULL;
}

/* A file that may be missing from its usual place must be there when it is named. */
static bool settle_file(char **path, const char *home, const char *usual, GError **error)
{
    if (*path && !g_file_test(*path, G_FILE_TEST_EXISTS))
        return fail_errno(error, "%s", *path);
    if (!*path)
        *path = g_build_filename(home, usual, NULL);
    make_absolute(path);
    return true;
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
    *options = (struct options){
        .service_port = IS_SERVICE_PORT, .manager_port = IS_MANAGER_PORT, .server_port = BATCH_SERVER_PORT};
    if (!parse_flags(options, argc, argv, error))
        return false;
    if (!options->home)
        options->home = g_strdup(home_choose(NULL));
    if (!options->log_folder)
        options->log_folder = g_build_filename(options->home, "mom_logs", NULL);
    make_absolute(&options->home);
    make_absolute(&options->log_folder);
    make_absolute(&options->log_file);
    return settle_file(&options->config, options->home, "mom_priv/config", error) &&
           settle_file(&options->key, options->home, "mom_priv/key", error) &&
           check_port('M', options->service_port, error) && check_port('R', options->manager_port, error) &&
           check_port('S', options->server_port, error);
}
