#include "admitting.h"

static int check_criteria(const GPtrArray *criteria)
{
    GError *error = NULL;

    admission_check_criteria(admitting.config, criteria, &error);
    return admit_code(error);
}

static const struct {
    const char *met, *missed;
} selections[] = {
    {"destination == batch@head", "destination == long"},
    {"destination == @head;job_state == RS", "destination == @head;job_state == RQ"},
    {"job_state != R", "job_state != S"},
    {"User_List == a,nobody", "User_List == nobody2,nobod"},
    {"User_List == nobody@h*", "User_List == nobody@login"},
    {"Hold_Types == un", "Hold_Types == uo"},
    {"Job_Name == run", "Job_Name == ru"},
    {"Account_Name != a", "Account_Name == a"},
    {"Rerunable == y", "Rerunable == FALSE"},
    {"Priority > 9", "Priority > 10"},
    {"Execution_Time < 5", "Execution_Time >= 5"},
    {"Checkpoint < s", "Checkpoint <= c"},
    {"l.walltime == 600", "l.walltime < 10:00"},
    {"l.mem >= 1024mb", "l.mem > 1048576kb"},
    {"l.nodect <= 2", "l.nodect >= 10"},
    {"l.nodes == 2:ppn=2", "l.nodes == 2"},
};

START_TEST(criteria_compare_by_type)
{
    g_autoptr(GPtrArray) met = admitting_attributes(selections[_i].met);
    g_autoptr(GPtrArray) missed = admitting_attributes(selections[_i].missed);

    admit_configure("long", "");
    assert_taken(admit_submit("", "Job_Name = run;Priority = 10;Hold_Types = u;Checkpoint = c=5;l.walltime = 600;"
                                  "l.mem = 1gb;l.nodes = 2:ppn=2"));
    admitting.job->phase = PHASE_SUSPENDED;
    assert_taken(check_criteria(met));
    assert_taken(check_criteria(missed));
    ck_assert(admission_matches(admitting.job, met));
    ck_assert(!admission_matches(admitting.job, missed));
}
END_TEST

static const struct {
    const char *criterion;
    int code;
} bad_criteria[] = {
    {"destination == nosuch", PBSE_UNKQUE},
    {"foo == 1", PBSE_NOATTR},
    {"muster_groups == lab", PBSE_NOATTR},
    {"Variable_List == A=1", PBSE_PERM},
    {"forward_x11 == cookie", PBSE_PERM},
    {"l.nosuch == 1", PBSE_UNKRESC},
    {"l == 1", PBSE_UNKRESC},
    {"Job_Name < a", PBSE_IVALREQ},
    {"l.walltime < soon", PBSE_BADATVAL},
    {"Hold_Types == x", PBSE_BADATVAL},
};

START_TEST(a_bad_or_prying_criterion_is_refused)
{
    g_autoptr(GPtrArray) criteria = admitting_attributes(bad_criteria[_i].criterion);

    ck_assert_int_eq(check_criteria(criteria), bad_criteria[_i].code);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, admitting_set_up, admitting_tear_down);
    tcase_add_loop_test(tests, criteria_compare_by_type, 0, G_N_ELEMENTS(selections));
    tcase_add_loop_test(tests, a_bad_or_prying_criterion_is_refused, 0, G_N_ELEMENTS(bad_criteria));
}
