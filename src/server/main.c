#include "daemon.h"
#include "home_check.h"
#include "migrate/export.h"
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

static bool check(const struct options *options, GError **error)
{
    return home_check(options->home, stdout, error);
}

static bool export_home(const struct options *options, GError **error)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    bool is_done = export_torque_home(options->home, options->export_home, notes, error);

    fputs(notes->str, stdout);
    return is_done;
}

struct task {
    bool (*run)(const struct options *options, GError **error);
    const char *failure;
};

static struct task task_of(const struct options *options)
{
    if (options->check_only)
        return (struct task){check, "the check failed"};
    return options->export_home ? (struct task){export_home, "cannot export"} : (struct task){serve, "cannot start"};
}

int main(int argc, char **argv)
{
    static struct options options;
    g_autoptr(GError) error = NULL;

    options_parse(&options, argc, argv);
    /* GLib makes a lock at its first error, unseen by TSan; have that happen before there are threads. */
    g_error_free(g_error_new_literal(G_FILE_ERROR, G_FILE_ERROR_FAILED, ""));

    struct task task = task_of(&options);
    if (task.run(&options, &error))
        return EXIT_SUCCESS;
    /* On lines of their own, so that each starts with the path that it is about. */
    fprintf(stderr, "%s\npbs_server: %s\n", error->message, task.failure);
    return EXIT_CANNOT_START;
}
