#include "error.h"
#include "sched/node_spec.h"
#include "sched/placement.h"
#include "unit.h"

START_TEST(an_exec_host_is_read_in_both_forms)
{
    const char *forms[] = {"n1/0-1,3+n10/2", "n1/0+n1/1+n10/2+N1/3"};

    ck_assert_uint_eq(placement_slot_count(forms[_i]), 4);
    ck_assert_uint_eq(placement_node_count(forms[_i]), 2);
    ck_assert_str_eq(unit_keep(placement_first_node(forms[_i])), "n1");
    ck_assert(placement_has_node(forms[_i], "N10"));
    ck_assert(!placement_has_node(forms[_i], "n"));
    ck_assert(!placement_has_node(forms[_i], "n100"));
}
END_TEST

START_TEST(each_slot_gets_an_entry_and_a_port)
{
    g_autoptr(GString) out = g_string_new("=");

    placement_show_slots("n1/0-1,3+n2/0", out);
    g_string_append_c(out, ' ');
    placement_show_ports("n1/0-1,3+n2/0", "16003+17003", out);
    ck_assert_str_eq(out->str, "=n1/0+n1/1+n1/3+n2/0 16003+16003+16003+17003");
}
END_TEST

START_TEST(gathering_leaves_one_entry_and_one_port_a_node)
{
    struct placement placement = {.exec_host = g_strdup("n2/3+n2/1+n1/0+n2/2+n2/10+n3/0"),
                                  .exec_port = g_strdup("2+2+1+2+2")};

    placement_gather(&placement);
    ck_assert_str_eq(placement.exec_host, "n2/1-3,10+n1/0+n3/0");
    ck_assert_str_eq(placement.exec_port, "2+1+15003");
    placement_clear(&placement);
}
END_TEST

static const struct {
    const char *spec;
    unsigned nodes, slots;
} counted[] = {
    {"1", 1, 1},
    {"2:ppn=4:gpus=1:fast+n07", 3, 9},
    {"n1:ppn=2+n2", 2, 3},
    {"n1/0-3,5+10.0.0.1", 2, 2},
    {"2+3#ppn=2#shared", 5, 10},
    {"1:PPN=2+nodes=2", 3, 4},
    {"ppn=4", 1, 4},
    {"1:gpus=2:exclusive_process:reseterr", 1, 1},
};

START_TEST(a_node_spec_is_counted)
{
    unsigned nodes, slots;

    ck_assert(node_spec_count(counted[_i].spec, &nodes, &slots, NULL));
    ck_assert_uint_eq(nodes, counted[_i].nodes);
    ck_assert_uint_eq(slots, counted[_i].slots);
}
END_TEST

static const char *const faulty[][2] = {
    {"", "has an empty part"},
    {"1++2", "has an empty part"},
    {"1:", "nothing on one side of a colon"},
    {"0", "'0' in the node request needs a whole number from 1"},
    {"99999999999999999999999", "needs a whole number"},
    {"1:ppn=", "'ppn=' in the node request needs a whole number"},
    {"1:ppn=-1", "needs a whole number"},
    {"1:gpus=257", "from 0 to 256"},
    {"1:cores=2", "is not ppn=, gpus= or mics="},
    {"1:a\nb", "'a\\nb' in the node request is not a node name"},
    {"1:gpus=1:prohibited", "in which no job can run"},
    {"1000000:ppn=1048576", "more than"},
    {"1000000+1", "more than"},
};

START_TEST(a_faulty_node_spec_is_refused_with_its_cause)
{
    g_autoptr(GError) error = NULL;
    unsigned nodes, slots;

    ck_assert(!node_spec_count(faulty[_i][0], &nodes, &slots, &error));
    ck_assert_int_eq(error->code, PBSE_BADATVAL);
    ck_assert_msg(strstr(error->message, faulty[_i][1]), "%s", error->message);
}
END_TEST

static int gpu_flags(const char *spec, const char *default_mode)
{
    auto_job *job = job_new();

    job_set_field(job, JOB_RESOURCES, "nodes", spec, false);
    return node_spec_gpu_flags(job, default_mode);
}

START_TEST(gpu_flags_follow_the_mode_words)
{
    ck_assert_int_eq(gpu_flags("1:gpus=2", NULL), 1);
    ck_assert_int_eq(gpu_flags("1:gpus=2", "exclusive_process"), 3);
    ck_assert_int_eq(gpu_flags("1:gpus=2:shared", "exclusive_process"), 0);
    ck_assert_int_eq(gpu_flags("1:gpus=2:exclusive_process:reseterr", NULL), 1003);
    ck_assert_int_eq(gpu_flags("1:shared:gpus=2", NULL), 1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_exec_host_is_read_in_both_forms, 0, 2);
    tcase_add_test(tests, each_slot_gets_an_entry_and_a_port);
    tcase_add_test(tests, gathering_leaves_one_entry_and_one_port_a_node);
    tcase_add_loop_test(tests, a_node_spec_is_counted, 0, G_N_ELEMENTS(counted));
    tcase_add_loop_test(tests, a_faulty_node_spec_is_refused_with_its_cause, 0, G_N_ELEMENTS(faulty));
    tcase_add_test(tests, gpu_flags_follow_the_mode_words);
}
