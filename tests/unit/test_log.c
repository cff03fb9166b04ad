#include "log.h"
#include "unit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

enum { A_DAY = 24 * 60 * 60, THREADS = 4, LINES_A_THREAD = 200 };

static void open_file(void)
{
    ck_assert(log_open("PBS_Server", NULL, unit_path("log"), NULL));
}

static void say(const char *text)
{
    log_event(LOG_CLASS_ADMIN, LOG_OBJECT_NODE, "n1", "%s", text);
}

static int count_lines(const char *file, const char *pattern)
{
    const char *text = unit_read(file);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    int count = 0;

    for (char **line = lines; *line; line++)
        count += g_pattern_match_simple(pattern, *line);
    return count;
}

/* A zone in which it is now about noon, or the same time a day earlier. Returns the date there. */
static const char *move_to_noon(bool yesterday)
{
    time_t now = time(NULL);
    int hours_west = (int)(now % A_DAY / 3600) - 12;
    struct tm local;
    char date[16];

    setenv("TZ", unit_keep(g_strdup_printf("AAA%d", hours_west + (yesterday ? 13 : 0))), true);
    tzset();
    strftime(date, sizeof date, "%Y%m%d", localtime_r(&now, &local));
    return unit_keep(g_strdup(date));
}

static void write_aged(const char *name, int days)
{
    time_t then = time(NULL) - (time_t)days * A_DAY;

    ck_assert_int_eq(utime(unit_write(name, "old\n"), &(struct utimbuf){then, then}), 0);
}

START_TEST(lines_have_torques_format)
{
    ck_assert(log_open("pbs_mom", NULL, unit_path("log"), NULL));
    say("hello");
    ck_assert_int_eq(count_lines("log", "?\?/?\?/20?? ??:??:??.???;02;   pbs_mom.*;Svr;Log;Log opened"), 1);
    ck_assert_int_eq(count_lines("log", "?\?/?\?/20?? ??:??:??.???;04;   pbs_mom.*;node;n1;hello"), 1);
}
END_TEST

START_TEST(a_peers_text_cannot_forge_a_line_or_a_field)
{
    open_file();
    log_event(LOG_CLASS_ERROR, LOG_OBJECT_REQUEST, "a;b", "%s", "one\ntwo\033[0m");
    ck_assert_int_eq(count_lines("log", "*;Req;a\\x3bb;one\\x0atwo\\x1b[0m"), 1);
}
END_TEST

START_TEST(a_huge_message_is_cut)
{
    open_file();
    say(unit_keep(g_strnfill(100000, 'x')));
    ck_assert_int_eq(count_lines("log", "*xxx..."), 1);
    ck_assert_uint_lt(strlen(unit_read("log")), 5000);
}
END_TEST

START_TEST(only_wanted_classes_and_errors_are_written)
{
    open_file();
    log_set_policy((struct log_policy){.classes = LOG_CLASS_SECURITY});
    say("admin");
    log_throttled(LOG_CLASS_ADMIN, LOG_OBJECT_NODE, "n1", "cause", "admin");
    log_event(LOG_CLASS_SECURITY, LOG_OBJECT_SERVER, "head", "wanted");
    log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "head", "wanted");
    ck_assert_int_eq(count_lines("log", "*admin"), 0);
    ck_assert_int_eq(count_lines("log", "*wanted"), 2);
}
END_TEST

START_TEST(each_day_has_its_own_file)
{
    const char *yesterday = move_to_noon(true);

    ck_assert(log_open("PBS_Server", unit_path("."), NULL, NULL));
    say("before");
    const char *today = move_to_noon(false);
    say("after");
    ck_assert_int_eq(count_lines(yesterday, "*before"), 1);
    ck_assert_int_eq(count_lines(yesterday, "*after"), 0);
    ck_assert_int_eq(count_lines(today, "*after"), 1);
}
END_TEST

START_TEST(a_full_file_is_rolled_to_the_given_depth)
{
    open_file();
    log_set_policy((struct log_policy){.classes = LOG_CLASS_ADMIN, .max_size_kb = 1, .roll_depth = 2});
    for (const char *letter = "abcd"; *letter; letter++)
        say(unit_keep(g_strnfill(1024, *letter)));
    ck_assert_int_eq(count_lines("log", "*ddd"), 1);
    ck_assert_int_eq(count_lines("log.1", "*ccc"), 1);
    ck_assert_int_eq(count_lines("log.2", "*bbb"), 1);
    ck_assert_ptr_null(unit_read("log.3"));
}
END_TEST

START_TEST(only_old_log_files_are_deleted)
{
    write_aged("20200101", 10);
    write_aged("20200101.1", 10);
    write_aged("20200102", 2);
    write_aged("20200101.notes", 10);
    ck_assert(log_open("PBS_Server", unit_path("."), NULL, NULL));
    ck_assert_ptr_nonnull(unit_read("20200101"));

    log_set_policy((struct log_policy){.keep_days = 3});
    ck_assert_ptr_null(unit_read("20200101"));
    ck_assert_ptr_null(unit_read("20200101.1"));
    ck_assert_ptr_nonnull(unit_read("20200102"));
    ck_assert_ptr_nonnull(unit_read("20200101.notes"));
}
END_TEST

START_TEST(reopening_follows_a_rotation_and_survives_a_failure)
{
    open_file();
    ck_assert_int_eq(rename(unit_path("log"), unit_path("moved")), 0);
    ck_assert_int_eq(mkdir(unit_path("log"), 0700), 0);
    log_reopen();
    ck_assert_int_eq(count_lines("moved", "*cannot open the log again*"), 1);

    ck_assert_int_eq(rmdir(unit_path("log")), 0);
    log_reopen();
    say("fresh");
    ck_assert_int_eq(count_lines("log", "*fresh"), 1);
}
END_TEST

START_TEST(a_full_disk_is_reported_once_and_stops_nothing)
{
    ck_assert_ptr_nonnull(freopen(unit_path("stderr"), "w", stderr));
    ck_assert_int_eq(symlink("/dev/full", unit_path("log")), 0);
    open_file();
    say("lost");
    ck_assert_int_eq(unlink(unit_path("log")), 0);
    log_reopen();
    say("kept");
    fflush(stderr);
    ck_assert_int_eq(count_lines("stderr", "*No space left on device"), 1);
    ck_assert_int_eq(count_lines("log", "*kept"), 1);
}
END_TEST

START_TEST(a_missing_folder_is_named)
{
    g_autoptr(GError) error = NULL;

    ck_assert(!log_open("PBS_Server", unit_path("absent"), NULL, &error));
    ck_assert(g_pattern_match_simple("*/absent: cannot open the log: No such file*", error->message));
}
END_TEST

static void *chatter(void *unused)
{
    for (int i = 0; i < LINES_A_THREAD; i++) {
        say("plain");
        log_throttled(LOG_CLASS_SECURITY, LOG_OBJECT_NODE, "n2", "cause", "throttled");
    }
    return unused;
}

START_TEST(threads_write_whole_lines_and_share_the_throttle)
{
    pthread_t threads[THREADS];

    open_file();
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, chatter, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(count_lines("log", "*;04;PBS_Server.*;node;n1;plain"), THREADS * LINES_A_THREAD);
    ck_assert_int_eq(count_lines("log", "*;32;PBS_Server.*;node;n2;throttled"), 1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, log_close);
    tcase_add_test(tests, lines_have_torques_format);
    tcase_add_test(tests, a_peers_text_cannot_forge_a_line_or_a_field);
    tcase_add_test(tests, a_huge_message_is_cut);
    tcase_add_test(tests, only_wanted_classes_and_errors_are_written);
    tcase_add_test(tests, each_day_has_its_own_file);
    tcase_add_test(tests, a_full_file_is_rolled_to_the_given_depth);
    tcase_add_test(tests, only_old_log_files_are_deleted);
    tcase_add_test(tests, reopening_follows_a_rotation_and_survives_a_failure);
    tcase_add_test(tests, a_full_disk_is_reported_once_and_stops_nothing);
    tcase_add_test(tests, a_missing_folder_is_named);
    tcase_add_test(tests, threads_write_whole_lines_and_share_the_throttle);
}
