#include "is.h"
#include "site.h"

#define assert_starts(expected) ck_assert_str_eq(site_schedule(), expected)
#define assert_waits(number, words) assert_contains(site_comment(number), words)

static void set_up(void)
{
    g_setenv("TZ", "UTC", true);
    tzset();
    site_set_up();
}

START_TEST(jobs_start_by_queue_priority_then_their_own_then_rank)
{
    admit_configure("urgent", "Priority = 5");
    site_nodes(1, 8);
    site_submit("queue_rank=9");
    site_submit("euser=bob");
    site_submit("Priority=1");
    site_submit("queue=urgent Priority=-5");
    site_submit("");
    assert_starts("4 3 2 5 1");
}
END_TEST

START_TEST(a_change_of_queue_priority_reorders_what_waits)
{
    admit_configure("other", "Priority = -1");
    site_submit("");
    site_submit("queue=other");
    assert_starts("");
    admit_configure("other", "Priority = 1");
    site_nodes(1, 1);
    assert_starts("2");
}
END_TEST

START_TEST(a_job_starts_when_the_first_node_appears)
{
    site_submit("");
    assert_starts("");
    assert_waits(1, "Not Running: the nodes that are defined could not hold it");
    site_node("n1", .np = 4, .state = NODE_DOWN);
    assert_starts("");
    assert_waits(1, "are down");
    site_node("n1", .np = 4);
    assert_starts("1");
    ck_assert_pstr_eq(site_comment(1), NULL);
}
END_TEST

START_TEST(only_ready_jobs_of_started_execution_queues_start)
{
    admit_configure("in", "route_destinations = batch");
    admit_configure("night", "started = False");
    site_nodes(1, 8);
    site_submit("queue=in");
    site_submit("queue=night");
    site_submit("muster_retry_at=2000");
    site_alter(site_submit(""), PHASE_HELD, "");
    site_submit("nodes=1:ppn=");
    assert_starts("");
    ck_assert_pstr_eq(site_comment(1), NULL);
    ck_assert_str_eq(site_comment(2), "Not Running: queue night is not started");
    ck_assert_pstr_eq(site_comment(3), NULL);
    assert_waits(5, "cannot be understood");
    admit_configure("night", "started = True");
    assert_starts("2");
}
END_TEST

/* Job 1 has half of the nodes until 1100, and job 2 needs them all. */
static void block_the_cluster(void)
{
    site_nodes(4, 1);
    site_submit("nodes=2 walltime=100");
    site_submit("nodes=4 walltime=100");
    assert_starts("1");
}

START_TEST(a_job_is_backfilled_only_if_it_ends_in_time)
{
    block_the_cluster();
    site_submit("");
    site_submit("walltime=101");
    site_submit("walltime=100");
    assert_starts("5");
    ck_assert_str_eq(site_comment(2), "Not Running: waiting for free slots; it is next, and is expected to start by "
                                      "Thu Jan  1 00:18:20 1970");
    ck_assert_str_eq(site_comment(4), "Not Running: it could delay job 2.head, which is ahead of it and is expected to "
                                      "start by Thu Jan  1 00:18:20 1970");
    site.now += 50;
    site_submit("walltime=51");
    assert_starts("");
    site_end(1);
    site_end(5);
    assert_starts("2");
    assert_waits(4, "waiting for free slots, behind job 3.head");
}
END_TEST

START_TEST(a_long_job_may_have_what_the_reserved_job_will_not_need)
{
    site_nodes(5, 1);
    site_submit("nodes=n3+n4+n5 walltime=100");
    site_submit("nodes=4");
    site_submit("");
    site_submit("");
    assert_starts("1 3");
}
END_TEST

START_TEST(backfill_follows_a_change_of_walltime)
{
    block_the_cluster();
    site_submit("walltime=200");
    assert_starts("");
    site_alter(1, PHASE_RUNNING, "walltime=200");
    assert_starts("3");
}
END_TEST

START_TEST(the_reservation_passes_on_when_its_job_is_deleted_or_overtaken)
{
    block_the_cluster();
    site_submit("walltime=200");
    site_submit("nodes=3 Priority=1");
    assert_starts("3");
    assert_waits(4, "it is next");
    site_submit("");
    assert_starts("");
    site_end(4);
    site_end(2);
    assert_starts("5");
}
END_TEST

START_TEST(a_job_without_walltime_is_taken_never_to_end)
{
    site_nodes(2, 1);
    site_submit("");
    site_submit("nodes=2");
    site_submit("");
    site_submit("walltime=1000:00:00");
    assert_starts("1 4");
    assert_waits(2, "starts when jobs that have no walltime end");
}
END_TEST

START_TEST(a_job_whose_nodes_are_down_blocks_nobody)
{
    block_the_cluster();
    site_submit("");
    assert_starts("");
    site_node("n4", .np = 1, .state = NODE_DOWN);
    assert_starts("3");
    assert_waits(2, "are down");
}
END_TEST

START_TEST(a_comment_names_the_resource_that_is_short)
{
    site_node("n1", .np = 8, .gpus = 1, .memory_bytes = 4 << 20);
    site_submit("gpus=1 mem=3mb");
    site_submit("gpus=1");
    site_submit("mem=2mb");
    assert_starts("1");
    assert_waits(2, "waiting for free GPUs; it is next");
    assert_waits(3, "waiting for free memory, behind job 2.head");
    site_submit("mem=1mb");
    assert_starts("4");
}
END_TEST

static const struct {
    const char *queue, *setting, *started, *comment;
} limits[] = {
    {"batch", "max_running = 1", "1 5", "it would go over the limit max_running of queue batch"},
    {NULL, "max_running = 1", "1", "it would go over the limit max_running of the server"},
    {"batch", "max_user_run = 1", "1 3 4 5", "user alice would go over the limit max_user_run of queue batch"},
    {NULL, "max_user_run = 1", "1 3 4", "user alice would go over the limit max_user_run of the server"},
    {"batch", "max_group_run = 1", "1 4 5", "group staff would go over the limit max_group_run of queue batch"},
    {NULL, "max_group_run = 1", "1 4", "max_group_run of the server"},
    {"batch", "resources_available.ncpus = 3", "1 3 5", "resources_available.ncpus of queue batch"},
    {NULL, "resources_available.nodect = 1", "1", "resources_available.nodect of the server"},
    {NULL, "resources_available.mem = 3gb", "1 3 4 5", "resources_available.mem of the server"},
};

START_TEST(limits_hold_back_only_whom_they_concern)
{
    admit_configure("other", "Priority = 0");
    admit_configure(limits[_i].queue, limits[_i].setting);
    site_nodes(1, 16);
    site_submit("ncpus=2 mem=2gb");
    site_submit("ncpus=2 mem=2gb");
    site_submit("euser=bob");
    site_submit("euser=carol egroup=guests");
    site_submit("queue=other");
    assert_starts(limits[_i].started);
    assert_waits(2, limits[_i].comment);
    site_end(1);
    assert_starts("2");
}
END_TEST

START_TEST(backfill_leaves_the_reserved_job_its_share_of_a_limit)
{
    admit_configure("batch", "max_user_run = 2");
    block_the_cluster();
    site_submit("walltime=10");
    site_submit("walltime=10 euser=bob");
    assert_starts("4");
}
END_TEST

static void start_and_count(void *count, const struct job *job, const struct placement *placement)
{
    ++*(unsigned *)count;
    site_place(job->key.number, placement);
}

START_TEST(a_long_run_is_cut_into_pieces)
{
    unsigned started = 0;

    site_nodes(100, 10);
    for (unsigned i = 0; i < 1001; i++)
        site_submit("");
    ck_assert(scheduler_run(site.scheduler, admitting.config, site.now, start_and_count, &started));
    ck_assert_uint_lt(started, 1000);
    while (scheduler_run(site.scheduler, admitting.config, site.now, start_and_count, &started))
        ck_assert_uint_le(started, 1000);
    ck_assert_uint_eq(started, 1000);
}
END_TEST

START_TEST(every_job_has_a_comment_however_many_differ)
{
    site_nodes(1, 1);
    for (unsigned i = 1; i <= 1000; i++)
        site_submit(unit_keep(g_strdup_printf("euser=u%u", i)));
    assert_starts("1");
    site_end(1);
    site_submit("euser=late");
    assert_starts("2");
    for (unsigned i = 4; i <= 1001; i++)
        assert_waits(i, "waiting for free slots, behind job 3.head");
}
END_TEST

START_TEST(reasons_that_were_handed_out_never_change)
{
    block_the_cluster();
    site_submit("");
    assert_starts("");

    struct waits *before = scheduler_waits(site.scheduler);
    admit_configure("batch", "started = False");
    assert_starts("");
    assert_waits(3, "is not started");
    assert_contains(waits_explain(before, site_job(3)), "could delay job 2.head");
    waits_unref(before);
}
END_TEST

START_TEST(a_forecast_that_was_put_off_is_made_in_the_next_second)
{
    site_nodes(400, 1);
    for (unsigned i = 1; i <= 400; i++)
        site_submit(i < 400 ? "walltime=100" : "walltime=200");
    site_submit("nodes=400");
    site_schedule();
    assert_waits(401, "00:20:00");
    site_end(400);
    assert_starts("");
    site.now++;
    site_submit("walltime=150");
    assert_starts("");
    assert_waits(401, "00:18:20");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, site_tear_down);
    tcase_add_test(tests, jobs_start_by_queue_priority_then_their_own_then_rank);
    tcase_add_test(tests, a_change_of_queue_priority_reorders_what_waits);
    tcase_add_test(tests, a_job_starts_when_the_first_node_appears);
    tcase_add_test(tests, only_ready_jobs_of_started_execution_queues_start);
    tcase_add_test(tests, a_job_is_backfilled_only_if_it_ends_in_time);
    tcase_add_test(tests, a_long_job_may_have_what_the_reserved_job_will_not_need);
    tcase_add_test(tests, backfill_follows_a_change_of_walltime);
    tcase_add_test(tests, the_reservation_passes_on_when_its_job_is_deleted_or_overtaken);
    tcase_add_test(tests, a_job_without_walltime_is_taken_never_to_end);
    tcase_add_test(tests, a_job_whose_nodes_are_down_blocks_nobody);
    tcase_add_test(tests, a_comment_names_the_resource_that_is_short);
    tcase_add_loop_test(tests, limits_hold_back_only_whom_they_concern, 0, G_N_ELEMENTS(limits));
    tcase_add_test(tests, backfill_leaves_the_reserved_job_its_share_of_a_limit);
    tcase_add_test(tests, a_long_run_is_cut_into_pieces);
    tcase_add_test(tests, every_job_has_a_comment_however_many_differ);
    tcase_add_test(tests, reasons_that_were_handed_out_never_change);
    tcase_add_test(tests, a_forecast_that_was_put_off_is_made_in_the_next_second);
}
