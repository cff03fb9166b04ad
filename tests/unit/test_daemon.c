#include "daemon.h"
#include "unit.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit status that a shell would see from a program that detaches and then runs `start`. */
static int status_of_start(void (*start)(void))
{
    int status;
    pid_t program = fork();

    if (program == 0) {
        if (!freopen(unit_path("stderr"), "w", stderr) || setvbuf(stderr, NULL, _IONBF, 0) || !daemon_detach(NULL))
            _exit(99);
        start();
    }
    ck_assert_int_eq(waitpid(program, &status, 0), program);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void succeed_and_fail_later(void)
{
    daemon_ready();
    fputs("later", stderr);
    _exit(7);
}

static void fail_with_a_cause(void)
{
    fputs("the cause", stderr);
    _exit(3);
}

static void be_killed(void)
{
    raise(SIGKILL);
}

START_TEST(the_parent_succeeds_once_the_daemon_is_ready)
{
    ck_assert_int_eq(status_of_start(succeed_and_fail_later), 0);
    ck_assert_str_eq(unit_read("stderr"), "");
}
END_TEST

START_TEST(a_failed_start_reaches_whoever_ran_it)
{
    ck_assert_int_eq(status_of_start(fail_with_a_cause), 3);
    ck_assert_str_eq(unit_read("stderr"), "the cause");
    ck_assert_int_eq(status_of_start(be_killed), 128 + SIGKILL);
    ck_assert_ptr_nonnull(strstr(unit_read("stderr"), "ended while starting"));
}
END_TEST

START_TEST(a_stale_lock_is_taken_and_a_held_one_names_its_holder)
{
    g_autoptr(GError) error = NULL;
    const char *path = unit_write("lock", "a stale and longer text\n");

    ck_assert(daemon_lock(path, NULL));
    ck_assert(!daemon_lock(path, &error));
    ck_assert(g_str_has_suffix(error->message, unit_keep(g_strdup_printf("process %d", getpid()))));
    ck_assert_str_eq(unit_read("lock"), unit_keep(g_strdup_printf("%d\n", getpid())));
}
END_TEST

START_TEST(the_file_limit_is_raised_and_a_closed_peer_is_no_signal)
{
    struct rlimit files;
    int ends[2];

    getrlimit(RLIMIT_NOFILE, &files);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, files.rlim_max}), 0);
    daemon_prepare_for_sockets();
    getrlimit(RLIMIT_NOFILE, &files);
    ck_assert_uint_eq(files.rlim_cur, files.rlim_max);

    ck_assert_int_eq(pipe(ends), 0);
    close(ends[0]);
    ck_assert_int_eq(write(ends[1], "x", 1), -1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, the_parent_succeeds_once_the_daemon_is_ready);
    tcase_add_test(tests, a_failed_start_reaches_whoever_ran_it);
    tcase_add_test(tests, a_stale_lock_is_taken_and_a_held_one_names_its_holder);
    tcase_add_test(tests, the_file_limit_is_raised_and_a_closed_peer_is_no_signal);
}
