#include "../../src/cmds/qstat/cell.h"
#include "../../src/cmds/qstat/full.h"
#include "../../src/cmds/qstat/job_table.h"
#include "../../src/cmds/qstat/queue_table.h"
#include "unit.h"

#include <unistd.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define JOB(...) object_of(BATCH_JOB, "7.head", WORDS(__VA_ARGS__))
#define TEN "0123456789"

static GString *out;

/* `lines` are `name[.resource]=value`. The object lasts until the next is made. */
static const struct client_object *object_of(enum batch_object kind, const char *name, const char *const *lines)
{
    static struct attribute_view attributes[16];
    static struct client_object object;

    object = (struct client_object){kind, span_of(name), attributes, 0};
    for (; *lines; lines++) {
        struct attribute_view *each = &attributes[object.attribute_count++];

        each->value = span_of(*lines);
        span_split(&each->value, '=', &each->resource);
        span_split(&each->resource, '.', &each->name);
    }
    return &object;
}

static GString *begin(void)
{
    out = g_string_new(NULL);
    return out;
}

static const char *printed(void)
{
    return unit_keep(g_string_free(out, FALSE));
}

static const char *plain_row(const struct client_object *job)
{
    job_table_row(begin(), job);
    return printed();
}

static const char *wide_row(const struct client_object *job, unsigned wide, bool unfolded)
{
    wide_table_row(begin(), job, &(struct options){.wide = wide, .unfolded = unfolded});
    return printed();
}

static const char *in_full(void (*print)(struct full *, const struct client_object *),
                           const struct client_object *object, bool unfolded)
{
    struct full *full = full_new(begin(), unfolded);

    print(full, object);
    full_free(full);
    return printed();
}

/* The lines after `Job Id:`. */
static const char *lines_of(const struct client_object *job)
{
    return strchr(in_full(full_text, job, false), '\n') + 1;
}

static const char *wide_cell(const struct client_object *job, size_t column, size_t width)
{
    return unit_keep(g_strstrip(g_strndup(wide_row(job, WIDE_ALL, false) + column, width)));
}

static const char *size_in(const char *size, unsigned wide)
{
    struct figure figure;

    return unit_keep(span_copy(figure_size(&figure, span_of(size), wide)));
}

START_TEST(a_long_name_keeps_its_end)
{
    ck_assert_str_eq(
        plain_row(JOB("Job_Name=a_job_with_a_long_name", "Job_Owner=alice@head", "job_state=Q", "queue=batch")),
        "7.head                     ...h_a_long_name alice                  0 Q batch          \n");
    ck_assert_str_eq(plain_row(JOB("Job_Name=/home/alice/work/run.sh", "resources_used.cput=00:01:02",
                                   "resources_used.mem=5kb", "job_state=R")),
                     "7.head                     .../work/run.sh                  00:01:02 R                \n");
}
END_TEST

START_TEST(identifiers_are_never_cut)
{
    const struct client_object *job =
        object_of(BATCH_JOB, "12345678[99999].head.cluster.example.org",
                  WORDS("Job_Owner=a.user.with.a.long.name@head", "queue=long_and_large"));

    ck_assert(g_str_has_prefix(wide_row(job, WIDE_ALL, false),
                               "12345678[99999].head.cluster.example.org a.user.with.a.long.name long_and_large "));
    ck_assert(g_str_has_prefix(plain_row(job), "12345678[99999].head.cluster.example.org "));
    ck_assert_ptr_nonnull(strstr(plain_row(job), " a.user.with.a.long.name "));
}
END_TEST

START_TEST(the_wide_row_works_out_elapsed_time)
{
    ck_assert_str_eq(wide_row(JOB("Job_Name=run", "Job_Owner=alice@head", "job_state=R", "queue=batch",
                                  "session_id=129", "Resource_List.walltime=01:00:00", "Resource_List.nodes=1:ppn=2",
                                  "Resource_List.nodect=1", "Resource_List.mem=100mb", "Walltime.Remaining=3535"),
                              WIDE_ALL, false),
                     "7.head                  alice       batch    run                 129     1      2     100mb  "
                     "01:00:00 R  00:01:05\n");
    ck_assert_str_eq(wide_cell(JOB("job_state=Q", "Resource_List.walltime=01:00:00"), 104, 9), "--");
    ck_assert_str_eq(
        wide_cell(JOB("job_state=R", "resources_used.cput=00:00:09", "Resource_List.cput=01:00:00"), 104, 9),
        "00:00:09");
}
END_TEST

START_TEST(tasks_come_from_nodes_before_anything_else)
{
    ck_assert_str_eq(wide_cell(JOB("Resource_List.nodes=2:big:ppn=4+n7+3:gpus=1+1a:ppn=2"), 75, 6), "14");
    ck_assert_str_eq(wide_cell(JOB("Resource_List.ncpus=9", "Resource_List.nodes=2"), 75, 6), "2");
    ck_assert_str_eq(wide_cell(JOB("Resource_List.nodes=2", "Resource_List.procs=9"), 75, 6), "2");
    ck_assert_str_eq(wide_cell(JOB("Resource_List.ncpus=0", "Resource_List.procs=9"), 75, 6), "9");
    ck_assert_str_eq(wide_cell(JOB("Resource_List.mppwidth=9", "Resource_List.mppnppn=4"), 69, 12), "3      9");
}
END_TEST

START_TEST(virtual_memory_is_shown_before_other_kinds)
{
    ck_assert_str_eq(wide_cell(JOB("Resource_List.vmem=3gb", "Resource_List.mem=1gb"), 82, 9), "3gb");
    ck_assert_str_eq(wide_cell(JOB("Resource_List.mem=1gb", "Resource_List.pmem=2gb"), 82, 9), "2gb");
}
END_TEST

START_TEST(sizes_round_up)
{
    ck_assert_str_eq(size_in("1025mb", WIDE_GIGABYTES), "2gb");
    ck_assert_str_eq(size_in("2tb", WIDE_GIGABYTES), "2048gb");
    ck_assert_str_eq(size_in("1", WIDE_GIGABYTES), "1gb");
    ck_assert_str_eq(size_in("100mb", WIDE_MEGAWORDS), "13mw");
    ck_assert_str_eq(size_in("2048kw", WIDE_MEGAWORDS), "2mw");
    ck_assert_str_eq(size_in("100mb", WIDE_ALL), "100mb");
}
END_TEST

START_TEST(hosts_fold_before_a_plus_unless_kept_on_the_row)
{
    const struct client_object *job =
        JOB("job_state=C", "exec_host=a" TEN TEN TEN "/0+b" TEN TEN TEN "/0+c" TEN "/0-3");

    ck_assert_str_eq(strchr(wide_row(job, WIDE_NODES, false), '\n'),
                     "\n   a" TEN TEN TEN "/0+b" TEN TEN TEN "/0\n   +c" TEN "/0-3\n");
    ck_assert(g_str_has_suffix(wide_row(job, WIDE_NODES, true),
                               " --    a" TEN TEN TEN "/0+b" TEN TEN TEN "/0+c" TEN "/0-3\n"));
    ck_assert_str_eq(strchr(wide_row(JOB("exec_host=a.org/0+b.org/1"), WIDE_NODES | WIDE_COMMENT, false), '\n'),
                     "\n   a+b\n    -- \n");
}
END_TEST

START_TEST(a_value_folds_at_a_comma_or_else_anywhere)
{
    ck_assert_str_eq(lines_of(JOB("x=" TEN TEN TEN TEN TEN TEN TEN "abc")),
                     "    x = " TEN TEN TEN TEN TEN TEN TEN "\n\tabc\n\n");
    ck_assert_str_eq(lines_of(JOB("x=" TEN TEN TEN TEN TEN TEN ",12345678")),
                     "    x = " TEN TEN TEN TEN TEN TEN ",12345678\n\n");
    ck_assert_str_eq(lines_of(JOB("x=" TEN TEN TEN TEN TEN TEN ",123456789")),
                     "    x = " TEN TEN TEN TEN TEN TEN ",\n\t123456789\n\n");
    ck_assert_str_eq(lines_of(JOB("x=,a,,b,")), "    x = a,b\n\n");
}
END_TEST

START_TEST(unfolding_gives_the_value_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) line = g_string_new("Variable_List=a");

        for (int pieces = g_rand_int_range(random, 0, 8); pieces > 0; pieces--)
            g_string_append_printf(line, ",%0*d", g_rand_int_range(random, 1, 200), 0);

        g_autoptr(GString) folded = g_string_new(in_full(full_text, JOB(line->str), false));
        g_string_replace(folded, "\n\t", "", 0);
        ck_assert_str_eq(folded->str, in_full(full_text, JOB(line->str), true));
        ck_assert_ptr_nonnull(strstr(folded->str, strchr(line->str, '=') + 1));
    }
}
END_TEST

START_TEST(times_are_local_across_a_change_of_the_clocks)
{
    g_setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", TRUE);
    tzset();
    ck_assert_str_eq(lines_of(JOB("ctime=1711846799", "mtime=1711846741", "qtime=1711846800", "etime=1711862159",
                                  "Execution_Time=1712016000", "total_runtime=12")),
                     "    ctime = Sun Mar 31 01:59:59 2024\n    mtime = Sun Mar 31 01:59:01 2024\n"
                     "    qtime = Sun Mar 31 03:00:00 2024\n    etime = Sun Mar 31 07:15:59 2024\n"
                     "    Execution_Time = Tue Apr  2 02:00:00 2024\n    total_runtime = 12\n\n");
}
END_TEST

START_TEST(ports_are_hidden_and_an_overrun_is_named)
{
    ck_assert_str_eq(lines_of(JOB("exec_port=15003", "Walltime.Remaining=-5")), "    Walltime.Exceeded = -5\n\n");
}
END_TEST

START_TEST(a_tasks_usage_is_shown_by_member)
{
    const struct client_object *job =
        JOB("req.task_usage.0.task.1={\"task\":{\"cpu_list\":\"0-1,4\",\"memory_used\":4096,"
            "\"cores\":3,\"host\":\"n1\"}}");

    ck_assert_str_eq(lines_of(job),
                     "    req.task_usage.0.task.1.cpu_list = 0-1,4\n    req.task_usage.0.task.1.memory_used = 4kb\n"
                     "    req.task_usage.0.task.1.cores = 3\n    req.task_usage.0.task.1.host = n1\n\n");
    ck_assert_ptr_nonnull(
        strstr(in_full(full_xml, job, false), "<req><task_usage.0.task.1><cpu_list>0-1,4</cpu_list>"));
}
END_TEST

START_TEST(xml_nests_resources_and_keeps_times_raw)
{
    ck_assert_str_eq(in_full(full_xml, JOB("ctime=5", "exec_port=1", "used.cput=1", "used.mem=2", "List.mem=3"), false),
                     "<Job><Job_Id>7.head</Job_Id><ctime>5</ctime><used><cput>1</cput><mem>2</mem></used>"
                     "<List><mem>3</mem></List></Job>");
}
END_TEST

START_TEST(a_users_text_stays_text)
{
    const struct client_object *job = JOB("Job_Name=\033[2J", "comment=</Job>\nJob Id: 8");

    ck_assert_str_eq(lines_of(job), "    Job_Name = \\x1b[2J\n    comment = </Job>\\x0aJob Id: 8\n\n");
    ck_assert_str_eq(in_full(full_xml, job, false), "<Job><Job_Id>7.head</Job_Id><Job_Name>\\x1b[2J</Job_Name>"
                                                    "<comment>&lt;/Job&gt;&#10;Job Id: 8</comment></Job>");
    ck_assert_ptr_null(strchr(plain_row(job), '\033'));
    ck_assert_ptr_null(strchr(wide_row(job, WIDE_ALL, false), '\033'));
    ck_assert(g_str_has_suffix(wide_row(job, WIDE_COMMENT, false), "\n   </Job>\\x0aJob Id: 8\n"));
}
END_TEST

START_TEST(queues_show_their_counts_whole)
{
    const struct client_object *queue =
        object_of(BATCH_QUEUE, "batch",
                  WORDS("queue_type=Execution", "total_jobs=100021", "enabled=True", "resources_max.mem=4gb",
                        "state_count=Transit:1 Queued:100000 Held:2 Waiting:3 Running:4 Exiting:5 Complete:6 "));
    struct totals totals = {1, 1};

    queue_table_row(begin(), queue);
    ck_assert_str_eq(printed(),
                     "batch                0 100021   yes    no 100000     4     2     3     1     5 E     6\n");
    limits_table_row(begin(), queue, WIDE_LIMITS, &totals);
    ck_assert_str_eq(printed(), "batch               4gb    --       --      --    4 100005 --   E S\n");
    ck_assert_int_eq(totals.running, 5);
    ck_assert_int_eq(totals.queued, 100006);
}
END_TEST

START_TEST(wide_options_may_be_given_to_W)
{
    char *argv[] = {"qstat", "-W", "r n u alice", "batch", NULL};

    optind = 0;

    struct options options = qstat_options_parse(4, argv);
    ck_assert_uint_eq(options.wide, WIDE_RUNNING | WIDE_NODES | WIDE_USER);
    ck_assert_str_eq(options.user, "alice");
    ck_assert_str_eq(options.operands[0], "batch");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_long_name_keeps_its_end);
    tcase_add_test(tests, identifiers_are_never_cut);
    tcase_add_test(tests, the_wide_row_works_out_elapsed_time);
    tcase_add_test(tests, tasks_come_from_nodes_before_anything_else);
    tcase_add_test(tests, virtual_memory_is_shown_before_other_kinds);
    tcase_add_test(tests, sizes_round_up);
    tcase_add_test(tests, hosts_fold_before_a_plus_unless_kept_on_the_row);
    tcase_add_test(tests, a_value_folds_at_a_comma_or_else_anywhere);
    tcase_add_test(tests, unfolding_gives_the_value_back);
    tcase_add_test(tests, times_are_local_across_a_change_of_the_clocks);
    tcase_add_test(tests, ports_are_hidden_and_an_overrun_is_named);
    tcase_add_test(tests, a_tasks_usage_is_shown_by_member);
    tcase_add_test(tests, xml_nests_resources_and_keeps_times_raw);
    tcase_add_test(tests, a_users_text_stays_text);
    tcase_add_test(tests, queues_show_their_counts_whole);
    tcase_add_test(tests, wide_options_may_be_given_to_W);
}
