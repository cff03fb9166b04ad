#include "admitting.h"

static int hold(const char *holds, bool is_release, enum privilege privilege)
{
    GError *error = NULL;

    admission_hold(admitting.job, holds, is_release, privilege, &error);
    return admit_code(error);
}

START_TEST(a_new_node_request_brings_new_counts)
{
    admit_configure("batch", "resources_default.nodes = 1");
    assert_taken(admit_submit("", ""));
    assert_taken(admit_alter("l.procs = 4"));
    ck_assert_str_eq(admit_resources(), "procs=4");
    assert_taken(admit_alter("l.procs =;l.nodes = 3:ppn=2"));
    ck_assert_str_eq(admit_resources(), "nodes=3:ppn=2 nodect=3 neednodes=3:ppn=2");
    assert_taken(admit_alter("l.nodes ="));
    ck_assert_str_eq(admit_resources(), "nodes=1* nodect=1* neednodes=1*");
}
END_TEST

START_TEST(a_schedulers_neednodes_stays_until_it_is_unset)
{
    assert_taken(admit_submit("", "l.nodes = 2"));
    admitting.privilege = PRIVILEGE_MANAGER;
    assert_taken(admit_alter("l.neednodes = n1+n2;comment = placed\n;x = NACCESSPOLICY:SINGLEJOB"));
    assert_taken(admit_alter("l.mem = 1gb"));
    ck_assert_str_eq(admit_resources(), "nodes=2 nodect=2 neednodes=n1+n2 mem=1gb");
    assert_has(JOB_COMMENT, "placed ");
    assert_taken(admit_alter("l.neednodes ="));
    ck_assert_str_eq(job_resource(admitting.job, "neednodes"), "2");
}
END_TEST

START_TEST(only_an_operator_may_leave_the_queues_limits)
{
    admit_configure("batch", "resources_max.walltime = 600;disallowed_types = nonrerunable");
    assert_taken(admit_submit("", "l.walltime = 600"));
    ck_assert_int_eq(admit_alter("l.walltime += 1"), PBSE_EXCQRESC);
    ck_assert_int_eq(admit_alter("Rerunable = n"), PBSE_NONONRERUNABLE);
    admitting.privilege = PRIVILEGE_OPERATOR;
    assert_taken(admit_alter("l.walltime += 1"));
    admitting.privilege = PRIVILEGE_USER;
    assert_taken(admit_alter("Job_Name = other"));
    ck_assert_str_eq(admit_resources(), "walltime=00:10:01");
}
END_TEST

static const struct {
    enum job_phase phase;
    enum privilege privilege;
    const char *change;
    int code;
} rules[] = {
    {PHASE_HELD, PRIVILEGE_USER, "Account_Name = a;l.walltime = 601;depend = afterok:3", PBSE_NONE},
    {PHASE_QUEUED, PRIVILEGE_USER, "comment = a", PBSE_ATTRRO},
    {PHASE_QUEUED, PRIVILEGE_USER, "Job_Name = a\nb", PBSE_BADATVAL},
    {PHASE_QUEUED, PRIVILEGE_USER, "Variable_List = PBS_O_WORKDIR=/a\tb", PBSE_BADATVAL},
    {PHASE_QUEUED, PRIVILEGE_USER, "Hold_Types = o", PBSE_PERM},
    {PHASE_QUEUED, PRIVILEGE_MANAGER, "queue = other", PBSE_ATTRRO},
    {PHASE_QUEUED, PRIVILEGE_MANAGER, "proxy_user = root", PBSE_ATTRRO},
    {PHASE_QUEUED, PRIVILEGE_MANAGER, "User_List = daemon", PBSE_NOSUP},
    {PHASE_QUEUED, PRIVILEGE_MANAGER, "group_list = daemon", PBSE_NOSUP},
    {PHASE_RUNNING, PRIVILEGE_USER, "Job_Name = a;l.walltime = 599;l.cput = 10", PBSE_NONE},
    {PHASE_RUNNING, PRIVILEGE_USER, "l.walltime = 601", PBSE_PERM},
    {PHASE_RUNNING, PRIVILEGE_USER, "l.walltime = 0", PBSE_PERM},
    {PHASE_SUSPENDED, PRIVILEGE_USER, "l.walltime =", PBSE_PERM},
    {PHASE_RUNNING, PRIVILEGE_OPERATOR, "l.walltime = 601", PBSE_NONE},
    {PHASE_RUNNING, PRIVILEGE_OPERATOR, "l.gres = a", PBSE_PERM},
    {PHASE_STARTING, PRIVILEGE_MANAGER, "l.neednodes = 1", PBSE_NONE},
    {PHASE_RUNNING, PRIVILEGE_MANAGER, "l.nodes = 2", PBSE_MODATRRUN},
    {PHASE_RUNNING, PRIVILEGE_MANAGER, "Account_Name = a", PBSE_MODATRRUN},
    {PHASE_COMPLETE, PRIVILEGE_USER, "Job_Name = a", PBSE_BADSTATE},
    {PHASE_COMPLETE, PRIVILEGE_OPERATOR, "comment = started", PBSE_NONE},
};

START_TEST(what_may_change_depends_on_the_phase_and_on_who_asks)
{
    assert_taken(admit_submit("", "l.walltime = 600"));
    admitting.job->phase = rules[_i].phase;
    admitting.privilege = rules[_i].privilege;
    ck_assert_int_eq(admit_alter(rules[_i].change), rules[_i].code);
}
END_TEST

START_TEST(variables_change_by_name)
{
    assert_taken(admit_submit("", "Variable_List = PBS_O_HOST=h,A=1,AB=x\\,A=2"));
    assert_taken(admit_alter("Variable_List = A=3,C=4"));
    assert_has(JOB_VARIABLES, "PBS_O_QUEUE=batch,PBS_O_HOST=h,AB=x\\,A=2,A=3,C=4");
    assert_taken(admit_alter("Variable_List -= AB,C=5"));
    assert_has(JOB_VARIABLES, "PBS_O_QUEUE=batch,PBS_O_HOST=h,A=3");
}
END_TEST

START_TEST(a_member_shares_its_arrays_variables_until_they_are_altered)
{
    assert_taken(admit_submit("", "Variable_List = PBS_O_HOST=h"));
    auto_job *array = job_freeze(admitting.job);
    admitting.job = job_edit(array);
    job_set_id(admitting.job, (struct job_key){7, 3}, "head");
    job_unset(admitting.job, JOB_VARIABLES);
    job_join_array(admitting.job, array);

    assert_taken(admit_move("batch"));
    assert_taken(admit_alter("Output_Path = /logs/"));
    assert_has(JOB_OUTPUT_PATH, "h:/logs/none.o7-3");
    assert_has(JOB_VARIABLES, NULL);
    assert_taken(admit_alter("Variable_List = A=1"));
    assert_has(JOB_VARIABLES, "PBS_ARRAYID=3,PBS_O_QUEUE=batch,PBS_O_HOST=h,A=1");
}
END_TEST

START_TEST(each_hold_needs_its_privilege)
{
    assert_taken(admit_submit("", "Hold_Types = u"));
    ck_assert_int_eq(hold("o", false, PRIVILEGE_USER), PBSE_PERM);
    ck_assert_int_eq(hold("s", false, PRIVILEGE_OPERATOR), PBSE_PERM);
    ck_assert_int_eq(hold("x", false, PRIVILEGE_MANAGER), PBSE_BADATVAL);
    assert_taken(hold("os", false, PRIVILEGE_MANAGER));
    assert_has(JOB_HOLD_TYPES, "sou");
    ck_assert_int_eq(admit_alter("Hold_Types = n"), PBSE_PERM);
    ck_assert_int_eq(admit_alter("Hold_Types ="), PBSE_PERM);
    ck_assert_int_eq(hold("uo", true, PRIVILEGE_USER), PBSE_PERM);
    assert_taken(hold("u", true, PRIVILEGE_USER));
    assert_has(JOB_HOLD_TYPES, "so");
    assert_taken(hold("sou", true, PRIVILEGE_MANAGER));
    assert_has(JOB_HOLD_TYPES, "n");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, admitting_set_up, admitting_tear_down);
    tcase_add_test(tests, a_new_node_request_brings_new_counts);
    tcase_add_test(tests, a_schedulers_neednodes_stays_until_it_is_unset);
    tcase_add_test(tests, only_an_operator_may_leave_the_queues_limits);
    tcase_add_loop_test(tests, what_may_change_depends_on_the_phase_and_on_who_asks, 0, G_N_ELEMENTS(rules));
    tcase_add_test(tests, variables_change_by_name);
    tcase_add_test(tests, a_member_shares_its_arrays_variables_until_they_are_altered);
    tcase_add_test(tests, each_hold_needs_its_privilege);
}
