#include "is.h"
#include "site.h"

#define GB (UINT64_C(1) << 30)
#define assert_placed(attributes, expected) ck_assert_str_eq(site_try(attributes, ""), expected)
#define assert_not_placed(attributes, words) assert_contains(site_try(attributes, ""), words)

static const char *const placed[][3] = {
    {"", "", "n1/0"},
    {"nodes=2:ppn=2", "", "n2/0-1+n1/0-1"},
    {"nodes=1:ppn=1:gpus=2", "", "n2/0 n2-gpu/1+n2-gpu/0"},
    {"nodes=2:mics=1", "", "n3/0+n2/0 n2-mic/0+n3-mic/0"},
    {"nodes=1:gpus=1:mics=2:exclusive_process", "", "n2/0 n2-gpu/0 n2-mic/1+n2-mic/0"},
    {"nodes=1:ppn=2+1:ppn=2", "", "n1/0-3"},
    {"nodes=1:fast+2", "", "n3/0+n2/0+n1/0"},
    {"nodes=fast", "", "n3/0"},
    {"nodes=1#fast#shared", "", "n3/0"},
    {"nodes=N2:ppn=3+n1", "", "n2/0-2+n1/0"},
    {"nodes=1:n2", "", "n2/0"},
    {"nodes=uv:ppn=2", "", "uv-0/0-1"},
    {"nodes=2:uv", "", "uv-1/0+uv-0/0"},
    {"procs=6", "", "n1/0-3+n2/0-1"},
    {"nodes=n2:ppn=3 procs=6", "", "n2/0-3+n1/0-3+n3/0"},
    {"nodes*=1 neednodes*=1 procs=2", "", "n1/0-1"},
    {"procs=3 gpus=1", "", "n2/0+n1/0-1 n2-gpu/0"},
    {"procs=3 host=uv", "", "uv-0/0-1+uv-1/0"},
    {"ncpus=3", "", "n1/0-2"},
    {"nodes*=1 ncpus=3", "", "n1/0-2"},
    {"nodes=1:ppn=2 ncpus=3", "", "n1/0-1"},
    {"gres=gpus:2", "", "n2/0 n2-gpu/1+n2-gpu/0"},
    {"gpus=1 mics=1", "", "n2/0 n2-gpu/0 n2-mic/0"},
    {"host=n3", "", "n3/0"},
    {"host=n3+n1", "", "n3/0+n1/0"},
    {"nodes=2 neednodes=n3:ppn=2", "", "n3/0-1"},
    {"nodes=1", "n1:ppn=2+n2:ppn=2", "n1/0-1+n2/0-1"},
    {"nodes=1", "n1/1-2", "n1/0"},
    {"nodes=1", "n2+n2+n1", "n2/0-1+n1/0"},
    {"nodes=1", "n2+n1+n2:ppn=2", "n2/0-2+n1/0"},
    {"nodes=1", "n2:gpus=1+n2:gpus=1", "n2/0-1 n2-gpu/1+n2-gpu/0"},
};

static void mixed_nodes(void)
{
    site_node("n1", .np = 4);
    site_node("n2", .np = 4, .gpus = 2, .mics = 2, .manager_port = 16003);
    site_node("n3", .np = 4, .mics = 1, .properties = "big,fast");
    site_node("uv-0", .host = "uv", .np = 2);
    site_node("uv-1", .host = "uv", .np = 2);
}

START_TEST(each_kind_of_request_is_placed)
{
    mixed_nodes();
    ck_assert_str_eq(site_try(placed[_i][0], placed[_i][1]), placed[_i][2]);
}
END_TEST

START_TEST(each_node_has_its_own_port)
{
    mixed_nodes();
    site_try("", "n2+n2+n1");
    ck_assert_str_eq(job_get(site_job(1), JOB_EXEC_PORT), "16003+15003");
}
END_TEST

START_TEST(the_nodes_of_one_part_are_different)
{
    site_nodes(2, 4);
    assert_placed("nodes=1:ppn=4", "n1/0-3");
    assert_not_placed("nodes=2", "15046 Resource temporarily unavailable MSG=not enough free slots");
}
END_TEST

START_TEST(refusals_have_torques_codes)
{
    mixed_nodes();
    assert_contains(site_try("", "nosuch"), "15064 Unknown node ");
    assert_contains(site_try("", "n1:ppn=x"), "15016 ");
    assert_not_placed("nodes=1:ppn=5", "15038 ");
    assert_not_placed("nodes=1:gpus=1:fast", "15038 ");
    assert_not_placed("procs=-1", "procs must be a whole number");
}
END_TEST

static const char *why_infeasible(const char *attributes)
{
    g_autoptr(GError) error = NULL;

    allocator_is_feasible(site.machines, site_job(site_submit(attributes)), &error);
    return error ? unit_keep(g_strdup(error->message)) : NULL;
}

START_TEST(feasibility_looks_at_nodes_as_if_up_and_empty)
{
    ck_assert_pstr_eq(why_infeasible("nodes=99:rare"), NULL);
    assert_not_placed("", "15046 ");
    site_node("n1", .np = 2);
    site_node("n2", .np = 2, .gpus = 2, .usable_gpus = {{1}}, .state = NODE_DOWN);
    assert_placed("nodes=1:ppn=2", "n1/0-1");
    ck_assert_pstr_eq(why_infeasible("nodes=1:ppn=2+1:ppn=2:gpus=2"), NULL);
    ck_assert_pstr_eq(why_infeasible("nodes=99"),
                      "Job exceeds queue resource limits MSG=cannot locate feasible nodes (nodes file is empty, all "
                      "systems are busy, or no nodes have the requested feature)");
    assert_contains(why_infeasible("nodes=nosuch"), "cannot locate feasible nodes");
}
END_TEST

START_TEST(a_general_part_leaves_a_node_to_the_part_that_needs_it)
{
    site_node("n1", .np = 1, .properties = "a,b");
    site_node("n2", .np = 1, .properties = "a");
    site_node("n3", .np = 1, .properties = "b", .state = NODE_DOWN);
    site_node("n4", .np = 1);
    assert_placed("nodes=1+1:a+1:b", "n4/0+n2/0+n1/0");
}
END_TEST

START_TEST(small_parts_leave_a_large_node_whole)
{
    site_node("n1", .np = 8, .properties = "a");
    site_node("n2", .np = 2, .properties = "a");
    site_node("n3", .np = 1);
    assert_placed("nodes=1:a+1:a+1:ppn=8", "n2/0-1+n1/0-7");
}
END_TEST

static const struct {
    unsigned state;
    bool is_asleep;
    const char *ttl;
} unfit[] = {
    {.state = NODE_DOWN},    {.state = NODE_OFFLINE}, {.state = NODE_UNKNOWN},
    {.state = NODE_RESERVE}, {.is_asleep = true},     {.ttl = "1970-01-01T01:10:00+0100"},
};

START_TEST(an_unfit_node_takes_no_work)
{
    site_node("n1", .np = 2, .state = unfit[_i].state, .is_asleep = unfit[_i].is_asleep, .ttl = unfit[_i].ttl);
    machines_set_time(site.machines, 600);
    assert_not_placed("", "15046 ");
    assert_contains(site_try("", "n1"), "15046 Resource temporarily unavailable MSG=node n1 is");
    site_node("n1", .np = 2);
    assert_placed("", "n1/0");
}
END_TEST

START_TEST(a_node_works_until_its_ttl)
{
    site_node("n1", .np = 2, .ttl = "1970-01-01T00:10:00Z");
    machines_set_time(site.machines, 599);
    assert_placed("", "n1/0");
}
END_TEST

START_TEST(a_busy_or_unreachable_node_is_used_only_when_a_run_request_names_it)
{
    site_node("n1", .np = 2, .state = _i ? NODE_BUSY : 0, .is_unreachable = !_i);
    assert_not_placed("nodes=n1", "15046 ");
    assert_contains(site_try("", "1"), "15046 ");
    ck_assert_str_eq(site_try("", "n1"), "n1/0");
}
END_TEST

START_TEST(foreign_jobs_close_a_node)
{
    site_nodes(1, 2);
    machines_set_foreign_jobs(site.machines, "n1", "77.head");
    assert_contains(site_try("", "n1"), "MSG=node n1 runs jobs that this server did not issue: 77.head");
    assert_not_placed("", "did not issue");
    machines_set_foreign_jobs(site.machines, "n1", NULL);
    assert_placed("", "n1/0");
}
END_TEST

START_TEST(a_node_on_which_a_start_failed_is_the_last_resort)
{
    site_nodes(2, 1);
    assert_placed("muster_failed_node=n1", "n2/0");
    assert_placed("muster_failed_node=n1", "n1/0");
}
END_TEST

START_TEST(cards_come_back_when_their_jobs_end)
{
    site_node("m1", .np = 16, .gpus = 2, .mics = 2);
    site_node("m2", .np = 16, .gpus = 2, .mics = 2);
    for (unsigned first = 1; first < 10; first += 5) {
        assert_placed("nodes=1:gpus=1:mics=1", "m1/0 m1-gpu/0 m1-mic/0");
        assert_placed("nodes=1:gpus=1:mics=1", "m1/1 m1-gpu/1 m1-mic/1");
        assert_placed("nodes=1:gpus=1:mics=1", "m2/0 m2-gpu/0 m2-mic/0");
        assert_placed("nodes=1:gpus=1:mics=1", "m2/1 m2-gpu/1 m2-mic/1");
        assert_not_placed("nodes=1:mics=1", "not enough free MICs");
        for (unsigned i = 0; i < 5; i++)
            site_end(first + i);
    }
}
END_TEST

START_TEST(cards_are_told_apart_by_their_whole_numbers_and_names)
{
    site_node("n1", .np = 4, .gpus = 12, .usable_gpus = {{1 << 1 | 1 << 10 | 1 << 11}});
    site_node("n11", .np = 4, .gpus = 2);
    site_place(site_submit(""), &(struct placement){.exec_host = "n11/0+n1/0", .exec_gpus = "n11-gpu/1+n1-gpu/10"});
    assert_placed("nodes=n1:gpus=2", "n1/1 n1-gpu/11+n1-gpu/1");
    assert_not_placed("nodes=n1:gpus=1", "not enough free GPUs");
}
END_TEST

START_TEST(a_card_that_is_lost_under_a_job_does_not_cost_another)
{
    site_node("g", .np = 4, .gpus = 2);
    assert_placed("gpus=1", "g/0 g-gpu/0");
    site_node("g", .np = 4, .gpus = 2, .usable_gpus = {{2}});
    assert_placed("gpus=1", "g/1 g-gpu/1");
}
END_TEST

START_TEST(memory_is_shared_over_a_jobs_slots)
{
    site_node("n1", .np = 4, .memory_bytes = 8 * GB);
    site_node("n2", .np = 4, .memory_bytes = 8 * GB);
    assert_not_placed("mem=9gb", "15038 ");
    assert_placed("nodes=2 mem=12gb", "n2/0+n1/0");
    assert_not_placed("nodes=1:ppn=3 pmem=1gb", "not enough free memory");
    assert_placed("procs=3 pmem=1gb", "n1/1-2+n2/1");
    ck_assert_str_eq(site_try("mem=4gb", "n1"), "n1/3");
    site_node("silent", .np = 1);
    assert_placed("mem=1tb", "silent/0");
}
END_TEST

START_TEST(an_exclusive_job_has_its_nodes_to_itself)
{
    const char *exclusive = (const char *[]){"node_exclusive=True", "naccesspolicy=singlejob", "nodes=1#excl"}[_i];

    site_nodes(2, 4);
    assert_placed("", "n1/0");
    assert_placed(exclusive, "n2/0");
    assert_not_placed(exclusive, "not enough nodes with no other jobs");
    assert_contains(site_try("", "n2"), "15046 ");
    ck_assert_str_eq(site_changes(false), "n1[0/1.head] n2[0/2.head]!");
}
END_TEST

static const char *resume(unsigned number)
{
    g_autoptr(GError) error = NULL;
    struct placement placement = {0};

    if (!allocator_resume(site.machines, site_job(number), &placement, &error))
        return unit_keep(g_strdup(error->message));
    site_place(number, &placement);
    placement_clear(&placement);
    return job_get(site_job(number), JOB_EXEC_HOST);
}

START_TEST(a_suspended_job_lends_its_slots_and_keeps_its_cards)
{
    site_node("n1", .np = 4, .gpus = 1);
    assert_placed("", "n1/0");
    assert_placed("nodes=1:ppn=2:gpus=1", "n1/1-2 n1-gpu/0");
    site_end(1);
    site_alter(2, PHASE_SUSPENDED, "");
    ck_assert_str_eq(resume(2), "n1/1-2");

    site_alter(2, PHASE_SUSPENDED, "");
    assert_placed("nodes=1:ppn=2", "n1/0-1");
    assert_placed("", "n1/2");
    assert_not_placed("gpus=1", "free GPUs");
    assert_contains(resume(2), "other jobs have taken its place on node n1");
    site_end(4);
    ck_assert_str_eq(resume(2), "n1/2-3");
    ck_assert_str_eq(job_get(site_job(2), JOB_EXEC_GPUS), "n1-gpu/0");
}
END_TEST

START_TEST(the_jobs_of_a_node_are_shown_in_either_form)
{
    site_nodes(2, 4);
    ck_assert_str_eq(site_changes(false), "n1[] n2[]");
    site_try("nodes=1:ppn=3", "");
    site_try("", "");
    ck_assert_str_eq(site_changes(_i), _i ? "n1[0/1.head, 1/1.head, 2/1.head, 3/2.head]!" : "n1[0-2/1.head,3/2.head]!");
    site_end(1);
    site_end(2);
    ck_assert_str_eq(site_changes(_i), "n1[]");
}
END_TEST

START_TEST(a_report_of_usage_changes_no_occupancy)
{
    site_nodes(1, 4);
    site_try("", "");
    site_changes(false);
    site_alter(1, PHASE_RUNNING, "session_id=5");
    ck_assert_str_eq(site_changes(false), "");
    ck_assert_ptr_eq(machines_jobs_on(site.machines, "N1")->pdata[0], site_job(1));
    site_alter(1, PHASE_RUNNING, "exec_host=n1/2");
    ck_assert_str_eq(site_changes(false), "n1[2/1.head]");
}
END_TEST

START_TEST(a_job_stays_on_a_node_that_is_dropped_and_comes_back)
{
    site_node("n1", .np = 2, .properties = "old", .absent_since_ms = 5);
    assert_placed("", "n1/0");
    ck_assert_int_eq(machines_absent_since(site.machines, "n1"), 5);

    machines_begin_roll(site.machines);
    site_node("n2", .np = 1);
    machines_end_roll(site.machines);
    ck_assert_str_eq(site_changes(false), "n2[]");
    ck_assert_int_eq(machines_absent_since(site.machines, "n1"), MACHINE_UNDEFINED);
    assert_not_placed("nodes=1:old", "15064 ");

    site_node("n1", .np = 2);
    assert_placed("nodes=n1", "n1/1");
}
END_TEST

START_TEST(room_is_found_anywhere_in_a_large_cluster)
{
    site_nodes(5000, 1);
    site_try("nodes=4096", "");
    site_node("n4999", .np = 1, .properties = "rare");
    assert_placed("nodes=1:rare", "n4999/0");
    assert_placed("", "n4097/0");
    site_end(1);
    assert_placed("", "n1/0");
}
END_TEST

static const char *counted(const char *query)
{
    struct resource_count count;

    if (!allocator_count(site.machines, query, &count, NULL))
        return "refused";
    return unit_keep(g_strdup_printf("%d %d %d", count.available, count.allocated, count.down));
}

START_TEST(a_resource_query_counts_nodes)
{
    site_nodes(4, 2);
    site_node("n4", .np = 2, .state = NODE_OFFLINE);
    site_try("nodes=1:ppn=2", "");
    ck_assert_str_eq(counted("nodes"), "2 1 1");
    ck_assert_str_eq(counted("nodes=n1"), "0 1 0");
    ck_assert_str_eq(counted("nodes=2:ppn=2"), "2 0 0");
    ck_assert_str_eq(counted("nodes=3"), "0 0 0");
    ck_assert_str_eq(counted("nodes=1:ppn="), "refused");
    ck_assert_str_eq(counted("mem"), "refused");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, site_set_up, site_tear_down);
    tcase_add_loop_test(tests, each_kind_of_request_is_placed, 0, G_N_ELEMENTS(placed));
    tcase_add_test(tests, each_node_has_its_own_port);
    tcase_add_test(tests, the_nodes_of_one_part_are_different);
    tcase_add_test(tests, refusals_have_torques_codes);
    tcase_add_test(tests, feasibility_looks_at_nodes_as_if_up_and_empty);
    tcase_add_test(tests, a_general_part_leaves_a_node_to_the_part_that_needs_it);
    tcase_add_test(tests, small_parts_leave_a_large_node_whole);
    tcase_add_loop_test(tests, an_unfit_node_takes_no_work, 0, G_N_ELEMENTS(unfit));
    tcase_add_test(tests, a_node_works_until_its_ttl);
    tcase_add_loop_test(tests, a_busy_or_unreachable_node_is_used_only_when_a_run_request_names_it, 0, 2);
    tcase_add_test(tests, foreign_jobs_close_a_node);
    tcase_add_test(tests, a_node_on_which_a_start_failed_is_the_last_resort);
    tcase_add_test(tests, cards_come_back_when_their_jobs_end);
    tcase_add_test(tests, cards_are_told_apart_by_their_whole_numbers_and_names);
    tcase_add_test(tests, a_card_that_is_lost_under_a_job_does_not_cost_another);
    tcase_add_test(tests, memory_is_shared_over_a_jobs_slots);
    tcase_add_loop_test(tests, an_exclusive_job_has_its_nodes_to_itself, 0, 3);
    tcase_add_test(tests, a_suspended_job_lends_its_slots_and_keeps_its_cards);
    tcase_add_loop_test(tests, the_jobs_of_a_node_are_shown_in_either_form, 0, 2);
    tcase_add_test(tests, a_report_of_usage_changes_no_occupancy);
    tcase_add_test(tests, a_job_stays_on_a_node_that_is_dropped_and_comes_back);
    tcase_add_test(tests, room_is_found_anywhere_in_a_large_cluster);
    tcase_add_test(tests, a_resource_query_counts_nodes);
}
