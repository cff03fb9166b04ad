/* The measurements that a shell cannot make finely enough. Each prints microseconds.
 *   probe cpu PID                   the user and system time of all its threads, once it has gone quiet
 *   probe time N AT_ONCE COMMAND... the wall time of N runs, divided by N; the output is thrown away
 *   probe job FOLDER COMMAND...     from the command's start to the next end record in that accounting folder */
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_WINDOW_US = 50000, QUIET_CPU_US = 1000, MAX_WINDOWS = 12000, JOB_PATIENCE_MS = 60000 };

static gint64 read_clock(clockid_t clock)
{
    struct timespec now;

    if (clock_gettime(clock, &now) < 0)
        err(EXIT_FAILURE, "clock_gettime");
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

/* Work that a server puts off until after its reply is still its work. */
static gint64 cpu_when_quiet(pid_t pid)
{
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) != 0)
        errx(EXIT_FAILURE, "process %d is gone", pid);
    for (int window = 0; window < MAX_WINDOWS; window++) {
        gint64 before = read_clock(clock);
        g_usleep(QUIET_WINDOW_US);
        gint64 after = read_clock(clock);
        if (after - before < QUIET_CPU_US)
            return after;
    }
    errx(EXIT_FAILURE, "process %d never goes quiet", pid);
}

static void start_run(char **command)
{
    posix_spawn_file_actions_t no_output;

    posix_spawn_file_actions_init(&no_output);
    posix_spawn_file_actions_addopen(&no_output, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&(pid_t){0}, command[0], &no_output, NULL, command, environ) != 0)
        errx(EXIT_FAILURE, "cannot run %s", command[0]);
    posix_spawn_file_actions_destroy(&no_output);
}

static void await_run(char **command)
{
    int status;

    if (wait(&status) < 0 || status != 0)
        errx(EXIT_FAILURE, "%s failed", command[0]);
}

static gint64 mean_wall_time(long runs, long at_once, char **command)
{
    gint64 began = read_clock(CLOCK_MONOTONIC);

    for (long step = 0; step < runs + at_once; step++) {
        if (step >= at_once)
            await_run(command);
        if (step < runs)
            start_run(command);
    }
    return (read_clock(CLOCK_MONOTONIC) - began) / runs;
}

/* Only jobs that succeeded count. */
static unsigned count_end_records(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    unsigned count = 0;

    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;

        g_file_get_contents(path, &text, NULL, NULL);
        for (const char *at = text; at && (at = strstr(at, " Exit_status=0")); at++)
            count++;
    }
    return count;
}

static gint64 time_to_end_record(const char *folder, char **command)
{
    struct pollfd changes = {.fd = inotify_init1(IN_CLOEXEC), .events = POLLIN};
    unsigned before = count_end_records(folder);
    char events[4096];

    if (inotify_add_watch(changes.fd, folder, IN_MODIFY) < 0)
        err(EXIT_FAILURE, "%s", folder);

    gint64 began = read_clock(CLOCK_MONOTONIC);
    start_run(command);
    await_run(command);
    while (count_end_records(folder) == before)
        if (poll(&changes, 1, JOB_PATIENCE_MS) <= 0 || read(changes.fd, events, sizeof(events)) < 0)
            errx(EXIT_FAILURE, "the job did not end with status 0");
    return read_clock(CLOCK_MONOTONIC) - began;
}

int main(int argc, char **argv)
{
    long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0, at_once = argc > 4 ? strtol(argv[3], NULL, 10) : 0;
    gint64 microseconds;

    if (number > 0 && g_str_equal(argv[1], "cpu"))
        microseconds = cpu_when_quiet((pid_t)number);
    else if (number > 0 && at_once > 0 && g_str_equal(argv[1], "time"))
        microseconds = mean_wall_time(number, at_once, argv + 4);
    else if (argc > 3 && g_str_equal(argv[1], "job"))
        microseconds = time_to_end_record(argv[2], argv + 3);
    else
        errx(EXIT_FAILURE, "usage: probe cpu PID | probe time N AT_ONCE COMMAND... | probe job FOLDER COMMAND...");
    printf("%" G_GINT64_FORMAT "\n", microseconds);
    return EXIT_SUCCESS;
}
