#include "daemon.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Both -1 unless a parent is waiting for daemon_ready. */
static int to_parent = -1;
static int null_device = -1;

/* Also fills any standard descriptor that was closed: a file that took its number would be lost at daemon_ready. */
static int open_null_device(void)
{
    int fd;

    do
        fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO);
    return fd;
}

static int await_start(pid_t child, int from_child)
{
    char ready;
    int status;

    if (TEMP_FAILURE_RETRY(read(from_child, &ready, 1)) == 1)
        return EXIT_SUCCESS;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return EXIT_FAILURE;
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    fprintf(stderr, "%s: ended while starting: %s\n", program_invocation_short_name, strsignal(WTERMSIG(status)));
    return 128 + WTERMSIG(status);
}

bool daemon_detach(GError **error)
{
    int ends[2];

    null_device = open_null_device();
    if (null_device < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot detach");
    fflush(NULL);

    pid_t child = fork();
    if (child < 0)
        return fail_errno(error, "cannot detach");
    if (child > 0) {
        close(ends[1]);
        _exit(await_start(child, ends[0]));
    }
    close(ends[0]);
    to_parent = ends[1];
    return true;
}

void daemon_ready(void)
{
    if (to_parent < 0)
        return;
    setsid();
    fflush(NULL);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null_device, fd);
    send(to_parent, "", 1, MSG_NOSIGNAL);
    close(null_device);
    close(to_parent);
    null_device = to_parent = -1;
}

static bool name_holder(int fd, const char *path, GError **error)
{
    char text[32] = "";
    long holder = read(fd, text, sizeof text - 1) > 0 ? strtol(text, NULL, 10) : 0;

    if (holder <= 0)
        return fail(error, "%s: another daemon is already running in this home", path);
    return fail(error, "%s: another daemon is already running in this home, as process %ld", path, holder);
}

/* This kind of lock conflicts with Torque's, and unlike it is not dropped when the process closes another descriptor
 * for the file. */
static bool take_lock(int fd, const char *path, GError **error)
{
    if (fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0)
        return errno == EAGAIN ? name_holder(fd, path, error) : fail_errno(error, "%s: cannot lock", path);
    if (ftruncate(fd, 0) < 0 || dprintf(fd, "%d\n", getpid()) < 0)
        return fail_errno(error, "%s: cannot write", path);
    return true;
}

bool daemon_lock(const char *path, GError **error)
{
    /* Whoever can read the file can lock it, and so keep the daemon from starting. */
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

    if (fd < 0)
        return fail_errno(error, "%s: cannot open", path);
    if (take_lock(fd, path, error))
        return true;
    close(fd);
    return false;
}

void daemon_prepare_for_sockets(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
