#include "transfer.h"
#include "environment.h"
#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_COPY_COMMAND "scp -rpB -o ConnectTimeout=30 --"

/* A colon after the first slash is part of the path. */
static const char *path_in(const char *remote)
{
    const char *end = remote + strcspn(remote, ":/");

    return *end == ':' ? end + 1 : remote;
}

static char *host_in(const char *remote)
{
    const char *path = path_in(remote);

    return g_strndup(remote, path == remote ? 0 : (gsize)(path - remote - 1));
}

/* `rule` has HOSTS:FOLDER as its resource, and the local folder as its value. */
static char *apply_rule(const struct attribute *rule, const char *host, const char *path)
{
    g_autofree char *pattern = host_in(rule->resource);
    const char *folder = path_in(rule->resource);
    size_t length = strlen(folder) - g_str_has_suffix(folder, "/");

    if (fnmatch(pattern, host, FNM_CASEFOLD) != 0 || strncmp(path, folder, length) != 0 || !strchr("/", path[length]))
        return NULL;
    return g_build_filename(rule->value, path + length, NULL);
}

char *transfer_local_path(const struct order *order, const char *remote)
{
    g_autofree char *host = host_in(remote);

    for (guint i = 0; *host && i < order->settings->len; i++) {
        const struct attribute *setting = order->settings->pdata[i];
        char *path = g_str_equal(setting->name, "usecp") ? apply_rule(setting, host, path_in(remote)) : NULL;
        if (path)
            return path;
    }
    return !*host || order_is_here(order, host) ? g_strdup(path_in(remote)) : NULL;
}

/* `target`, or the file that a copy of `source` becomes if that is a folder. */
static char *landing_place(const char *source, const char *target)
{
    g_autofree char *name = g_path_get_basename(source);

    return g_file_test(target, G_FILE_TEST_IS_DIR) ? g_build_filename(target, name, NULL) : g_strdup(target);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat first, second;

    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool lands_on_itself(const char *source, const char *target)
{
    g_autofree char *place = landing_place(source, target);

    return is_same_file(source, target) || is_same_file(source, place);
}

static bool run_program(const struct order *order, const struct account *account, const char *command,
                        const char *source, const char *target, GError **error)
{
    g_auto(GStrv) words = NULL, environment = environment_of_site(order, account);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *complaint = NULL;
    int status;

    if (!g_shell_parse_argv(command, NULL, &words, error))
        return false;
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, source, target, NULL);

    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    if (!g_spawn_sync(NULL, arguments, environment, G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                      NULL, NULL, &complaint, &status, error))
        return false;
    g_strdelimit(g_strstrip(complaint), "\r\n", ' ');
    return status == 0 || fail(error, "%s failed%s%.500s", words[0], *complaint ? ": " : "", complaint);
}

static bool copy_bytes(int from, int to)
{
    ssize_t count;

    while ((count = sendfile(to, from, NULL, 1 << 30)) > 0)
        continue;
    return count == 0;
}

/* Starting cp for each job's output would cost more than all else that a short job needs. */
static bool copy_plain_file(const char *source, const char *target, mode_t mode, GError **error)
{
    g_autofree char *place = landing_place(source, target);
    int from = open(source, O_RDONLY | O_CLOEXEC);
    /* Without O_NONBLOCK, a named pipe would hold the job for ever. */
    int to = from < 0 ? -1 : open(place, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_NONBLOCK | O_CLOEXEC, mode);
    bool copied = (to >= 0 && copy_bytes(from, to)) || fail(error, "%s", strerror(errno));

    close(from);
    return (close(to) == 0 || !copied || fail(error, "%s", strerror(errno))) && copied;
}

static bool copy_here(const struct order *order, const struct account *account, const char *source, const char *target,
                      GError **error)
{
    struct stat status;

    if (stat(source, &status) < 0)
        return fail(error, "%s", strerror(errno));
    if (lands_on_itself(source, target))
        return true;
    umask(0); /* the copy has the mode of its source */
    return S_ISREG(status.st_mode) ? copy_plain_file(source, target, status.st_mode & ACCESSPERMS, error)
                                   : run_program(order, account, "cp -rp --", source, target, error);
}

/* Neither argument can pass for an option: one is an absolute path, and the other starts with the owner's name. */
static bool copy_far(const struct order *order, const struct account *account, const char *local, const char *remote,
                     bool is_outward, GError **error)
{
    const char *owner = order_attribute(order, "Job_Owner"), *command = order_setting(order, "rcpcmd");
    const char *user = *owner && *owner != '-' ? owner : account->name;
    g_autofree char *far = g_strdup_printf("%.*s@%s", (int)strcspn(user, "@"), user, remote);
    g_autofree char *near = g_canonicalize_filename(local, NULL);

    return run_program(order, account, *command ? command : DEFAULT_COPY_COMMAND, is_outward ? near : far,
                       is_outward ? far : near, error);
}

bool transfer_copy(const struct order *order, const struct account *account, const char *local, const char *remote,
                   bool is_outward, GError **error)
{
    g_autofree char *seen = transfer_local_path(order, remote);

    if (seen ? copy_here(order, account, is_outward ? local : seen, is_outward ? seen : local, error)
             : copy_far(order, account, local, remote, is_outward, error))
        return true;
    g_prefix_error(error, "cannot copy %s to %s: ", is_outward ? local : remote, is_outward ? remote : local);
    return false;
}

/* A file system may be shared without a $usecp that says so. */
void transfer_remove(const struct order *order, const char *local, const char *remote)
{
    g_autofree char *seen = transfer_local_path(order, remote);

    if (!lands_on_itself(local, seen ? seen : path_in(remote)))
        unlink(local);
}
