#include "helper.h"
#include "error.h"
#include "shepherd.h"
#include "staging.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Not the mom's, so that stopping the mom by name spares the jobs. */
#define HELPER_NAME "pbs_shepherd"

static void set_number(struct order *order, const char *name, guint64 number)
{
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, number);

    attribute_list_add(order->settings, name, NULL, text, ATTRIBUTE_SET);
}

void helper_add_settings(const struct mom *mom, struct order *order)
{
    attribute_list_add(order->settings, "home", NULL, mom->home, ATTRIBUTE_SET);
    attribute_list_add(order->settings, "jobs_folder", NULL, mom->jobs_folder, ATTRIBUTE_SET);
    attribute_list_add(order->settings, "node", NULL, mom->name, ATTRIBUTE_SET);
    attribute_list_add(order->settings, "rcpcmd", NULL, mom->config->copy_command, ATTRIBUTE_SET);
    set_number(order, "manager_port", mom->manager_port);
    set_number(order, "status_update_time", mom->config->status_update_time);
    set_number(order, "open_files", mom->open_files);
    for (guint i = 0; i < mom->config->shared_folders->len; i++) {
        const struct attribute *rule = mom->config->shared_folders->pdata[i];
        attribute_list_add(order->settings, "usecp", rule->name, rule->value, ATTRIBUTE_SET);
    }
}

int helper_input_of(struct span text)
{
    int fd = memfd_create("input", MFD_CLOEXEC);

    if (fd < 0 || pwrite(fd, text.bytes, text.length, 0) == (ssize_t)text.length)
        return fd;
    close(fd);
    return -1;
}

/* All signals are blocked: a helper takes those that it wants from a signalfd. */
static int spawn(char **arguments, int input, int socket)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t all;

    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, socket, HELPER_SOCKET);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, HELPER_SOCKET + 1);
    posix_spawn_file_actions_addchdir_np(&files, "/");
    memset(&all, 0xff, sizeof(all)); /* sigfillset leaves out two of glibc's own, which would end up ignored */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    int cause = posix_spawn(&(pid_t){0}, "/proc/self/exe", &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

bool helper_start(const char *role, const struct order *order, int socket, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);

    order_write(bytes, order);

    int input = helper_input_of((struct span){bytes->str, bytes->len});
    int cause = input < 0 ? errno : spawn((char *[]){HELPER_NAME, (char *)role, order->id, NULL}, input, socket);
    close(input);
    return cause == 0 || fail(error, "cannot start %s: %s", HELPER_NAME, strerror(cause));
}

void helper_take_over(int argc, char **argv)
{
    if (argc != 3 || !g_str_equal(argv[0], HELPER_NAME))
        return;

    GMappedFile *input = g_mapped_file_new_from_fd(STDIN_FILENO, FALSE, NULL);
    if (!input)
        exit(EXIT_FAILURE);

    struct order *order = order_read((struct span){g_mapped_file_get_contents(input), g_mapped_file_get_length(input)});
    g_mapped_file_unref(input);
    if (!order)
        exit(EXIT_FAILURE);
    prctl(PR_SET_NAME, HELPER_NAME);
    fcntl(HELPER_SOCKET, F_SETFD, FD_CLOEXEC);
    if (g_str_equal(argv[1], HELPER_COPY))
        staging_serve(order, HELPER_SOCKET);
    else
        shepherd_run(order, HELPER_SOCKET, g_str_equal(argv[1], HELPER_SALVAGE));
    order_free(order);
    exit(EXIT_SUCCESS);
}
