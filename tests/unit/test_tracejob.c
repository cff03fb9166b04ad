#include "../../src/cmds/tracejob/trace.h"
#include "unit.h"

static void read_text(struct trace *trace, const char *text, char source)
{
    FILE *log = fmemopen((char *)text, strlen(text), "r");

    trace_read(trace, log, source);
    fclose(log);
}

static const char *shown(const char *accounting, const char *server, struct trace_layout layout)
{
    struct trace *trace = trace_new("7");
    GString *out = g_string_new(NULL);

    read_text(trace, accounting, 'A');
    read_text(trace, server, 'S');
    trace_write(trace, &layout, out);
    trace_free(trace);
    return unit_keep(g_string_free(out, FALSE));
}

START_TEST(logs_are_merged_in_the_order_of_time)
{
    ck_assert_str_eq(shown("01/01/2031 00:00:00;E;7.head;a;b\n01/01/2031 00:00:00;E;70.head;other\n",
                           "junk\n01/01/2031 00:00:00.500;08;PBS_Server;Job;7.head;ended\r\n"
                           "12/31/2030 23:00:00;08;PBS_Server;Job;7.head;\033[2J",
                           (struct trace_layout){0}),
                     "\nJob: 7.head\n\n12/31/2030 23:00:00  S    \\x1b[2J\n01/01/2031 00:00:00.500 S    ended\n"
                     "01/01/2031 00:00:00  A    a;b\n");
}
END_TEST

START_TEST(job_without_lines_shows_nothing)
{
    ck_assert_str_eq(shown("\n", "01/01/2031 00:00:00;08;PBS_Server;Job;8.head;7\n", (struct trace_layout){0}), "");
}
END_TEST

START_TEST(lines_are_folded_at_blanks)
{
    ck_assert_str_eq(shown("01/01/2031 00:00:00;E;7;aa bb cccccccc d\n", "\n", (struct trace_layout){.width = 31}),
                     "\nJob: 7\n\n01/01/2031 00:00:00  A    aa bb\n                          cccccccc\n                "
                     "          d\n");
}
END_TEST

START_TEST(repeats_and_hidden_classes_are_left_out)
{
    const char *log = "01/01/2031 00:00:00;08;S;Job;7;again\n01/01/2031 00:00:01;08;S;Job;7;again\n"
                      "01/01/2031 00:00:02;0010;S;Job;7;usage\n";

    ck_assert_str_eq(shown("\n", log, (struct trace_layout){.hidden_classes = 0x10, .excessive = 2}),
                     "\nJob: 7\n\n01/01/2031 00:00:00  S    again\n");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, logs_are_merged_in_the_order_of_time);
    tcase_add_test(tests, job_without_lines_shows_nothing);
    tcase_add_test(tests, lines_are_folded_at_blanks);
    tcase_add_test(tests, repeats_and_hidden_classes_are_left_out);
}
