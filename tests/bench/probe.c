/* The measurements that a shell cannot make finely enough. Each prints microseconds.
 *   probe cpu PID            the user and system time of all its threads, once it has gone quiet
 *   probe time N COMMAND...  the mean wall time of N runs, with the output thrown away */
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_WINDOW_US = 50000, QUIET_CPU_US = 1000, MAX_WINDOWS = 12000 };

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

static gint64 mean_wall_time(long runs, char **command)
{
    posix_spawn_file_actions_t no_output;

    posix_spawn_file_actions_init(&no_output);
    posix_spawn_file_actions_addopen(&no_output, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

    gint64 began = read_clock(CLOCK_MONOTONIC);
    for (long run = 0; run < runs; run++) {
        pid_t pid;
        int status;
        if (posix_spawn(&pid, command[0], &no_output, NULL, command, environ) != 0 || waitpid(pid, &status, 0) < 0 ||
            status != 0)
            errx(EXIT_FAILURE, "%s failed", command[0]);
    }
    posix_spawn_file_actions_destroy(&no_output);
    return (read_clock(CLOCK_MONOTONIC) - began) / runs;
}

int main(int argc, char **argv)
{
    long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    if (number > 0 && g_str_equal(argv[1], "cpu"))
        printf("%" G_GINT64_FORMAT "\n", cpu_when_quiet((pid_t)number));
    else if (number > 0 && argc > 3 && g_str_equal(argv[1], "time"))
        printf("%" G_GINT64_FORMAT "\n", mean_wall_time(number, argv + 3));
    else
        errx(EXIT_FAILURE, "usage: probe cpu PID | probe time N COMMAND...");
    return EXIT_SUCCESS;
}
