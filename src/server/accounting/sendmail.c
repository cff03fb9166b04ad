#include "accounting/sendmail.h"
#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_PAUSE_MS = 100 };

static bool start(pid_t *child, GStrv arguments, int input)
{
    static char *const environment[] = {"PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    int failure = posix_spawn(child, arguments[0], &files, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    errno = failure;
    return failure == 0;
}

static bool await(pid_t child, const char *program, int limit_ms, GError **error)
{
    int status = 0;

    for (int waited = 0, pause = 1; waitpid(child, &status, WNOHANG) == 0; pause = MIN(2 * pause, LONGEST_PAUSE_MS)) {
        if (waited >= limit_ms) {
            kill(-child, SIGKILL);
            waitpid(child, NULL, 0);
            return fail(error, "%s did not finish in %d s, and was killed", program, limit_ms / 1000);
        }
        g_usleep(pause * 1000UL);
        waited += pause;
    }
    if (WIFSIGNALED(status))
        return fail(error, "%s was ended by signal %d", program, WTERMSIG(status));
    return status == 0 || fail(error, "%s exited with %d", program, WEXITSTATUS(status));
}

bool sendmail_run(const char *program, const char *sender, GStrv recipients, const char *letter, int limit_ms,
                  GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    pid_t child = 0;

    g_strv_builder_add_many(builder, program, "-f", sender, NULL);
    g_strv_builder_addv(builder, (const char **)recipients);

    /* A file, not a pipe, so that a program that does not read cannot block the writer. */
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    int input = memfd_create("mail", MFD_CLOEXEC);
    bool has_started = (input >= 0 && dprintf(input, "%s", letter) >= 0 && lseek(input, 0, SEEK_SET) == 0 &&
                        start(&child, arguments, input)) ||
                       fail_errno(error, "cannot run %s", program);
    if (input >= 0)
        close(input);
    return has_started && await(child, program, limit_ms, error);
}
