#include "server_home.h"
#include "batch.h"
#include "daemon.h"
#include "error.h"
#include "log.h"
#include "store/store.h"
#include "text_file.h"

char *server_home_private_folder(const char *home)
{
    return g_build_filename(home, "server_priv", NULL);
}

char *server_home_store_path(const char *home)
{
    return g_build_filename(home, "server_priv", "muster.db", NULL);
}

static bool make_folder(const char *path, int mode, GError **error)
{
    return g_mkdir_with_parents(path, mode) == 0 || fail_errno(error, "cannot make %s", path);
}

bool server_home_take(const struct options *options, GError **error)
{
    g_autofree char *private_folder = server_home_private_folder(options->home);
    g_autofree char *lock = g_build_filename(private_folder, "server.lock", NULL);
    g_autofree char *logs = g_build_filename(options->home, "server_logs", NULL);

    return make_folder(options->home, 0755, error) && make_folder(private_folder, 0750, error) &&
           make_folder(logs, 0755, error) && daemon_lock(lock, error) &&
           log_open("PBS_Server", logs, options->log_file, error);
}

bool server_home_start_afresh(const struct options *options, GError **error)
{
    g_autofree char *store = server_home_store_path(options->home);
    g_autofree char *torque_store = g_build_filename(options->home, "server_priv", "serverdb", NULL);

    if (!options->force && (g_file_test(store, G_FILE_TEST_EXISTS) || g_file_test(torque_store, G_FILE_TEST_EXISTS)))
        return fail(error, "%s has settings and queues that -t create would discard; add -f to do so, or leave out -t",
                    options->home);
    return store_destroy(store, error);
}

bool server_home_announce(const struct options *options, const char *server_name, GError **error)
{
    g_autofree char *path = g_build_filename(options->home, "server_name", NULL);
    g_autofree char *text = options->port == BATCH_SERVER_PORT ? g_strdup_printf("%s\n", server_name)
                                                               : g_strdup_printf("%s:%u\n", server_name, options->port);

    return g_file_test(path, G_FILE_TEST_EXISTS) || text_file_replace(path, text, NULL, error);
}
