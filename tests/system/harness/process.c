/* The programs that a test starts. */
#include "support.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAM_COUNT = 3 };

struct process {
    pid_t pid;
    const char *name;
    int streams[STREAM_COUNT]; /* files, so that a program never waits for us to read */
};

static GSList *processes;

static struct process *remember(const char *name)
{
    struct process *process = g_new0(struct process, 1);

    process->name = keep(g_strdup(name));
    for (int i = 0; i < STREAM_COUNT; i++)
        process->streams[i] = must(memfd_create("stream", MFD_CLOEXEC), "memfd_create");
    processes = g_slist_prepend(processes, process);
    return process;
}

static void forget(struct process *process)
{
    for (int i = 0; i < STREAM_COUNT; i++)
        close(process->streams[i]);
    processes = g_slist_remove(processes, process);
    g_free(process);
}

static struct process *find(pid_t pid)
{
    for (GSList *link = processes; link; link = link->next)
        if (((struct process *)link->data)->pid == pid)
            return link->data;
    give_up("process %d was not started by this test, or has been waited for", pid);
}

pid_t process_start(const char *const *arguments, const char *input)
{
    struct process *process = remember(arguments[0]);
    posix_spawn_file_actions_t actions;

    must(pwrite(process->streams[STDIN_FILENO], input, strlen(input), 0), "write");
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, process->streams[i], i);

    int failure = posix_spawnp(&process->pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) {
        forget(process);
        give_up("cannot run %s: %s", arguments[0], g_strerror(failure));
    }
    return process->pid;
}

void process_adopt(pid_t pid)
{
    if (pid <= 1 || !process_is_running(pid))
        give_up("no daemon runs as process %d", pid);
    remember("the detached daemon")->pid = pid;
}

bool process_is_running(pid_t pid)
{
    siginfo_t end = {0};

    must(waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT), "waitid");
    return end.si_pid == 0;
}

bool process_is_idle(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", pid);
    gint64 call = g_ascii_strtoll(file_read(path), NULL, 10);

#ifdef SYS_epoll_wait
    if (call == SYS_epoll_wait)
        return true;
#endif
    return call == SYS_epoll_pwait;
}

static bool has_ended(const void *pid)
{
    return !process_is_running(*(const pid_t *)pid);
}

static const char *read_stream(const struct process *process, int stream)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", process->streams[stream]);

    return file_read(path);
}

static bool is_crash(int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM &&
           WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE;
}

struct process_outcome process_wait(pid_t pid)
{
    struct process *process = find(pid);
    const char *name = process->name;
    bool hangs = !harness_poll(has_ended, &pid);
    int status;

    if (hangs)
        kill(pid, SIGKILL);
    must(waitpid(pid, &status, 0), "waitpid");

    struct process_outcome outcome = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                                      read_stream(process, STDOUT_FILENO), read_stream(process, STDERR_FILENO)};
    forget(process);
    if (hangs)
        give_up("%s did not end\n%s%s", name, outcome.out, outcome.err);
    if (is_crash(status))
        give_up("%s crashed: %s\n%s", name, strsignal(WTERMSIG(status)), outcome.err);
    if (strstr(outcome.err, "Sanitizer") || strstr(outcome.err, ": runtime error: "))
        give_up("a sanitizer found a fault in %s:\n%s", name, outcome.err);
    return outcome;
}

void process_stop(pid_t pid)
{
    const char *name = find(pid)->name;

    kill(pid, SIGCONT);
    kill(pid, SIGTERM);

    struct process_outcome outcome = process_wait(pid);
    if (outcome.status != 0)
        give_up("%s was asked to stop, and ended with status %d\n%s", name, outcome.status, outcome.err);
}

pid_t process_latest(void)
{
    return processes ? ((struct process *)processes->data)->pid : 0;
}
