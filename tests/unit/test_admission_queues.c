#include "admitting.h"

static enum routing route_at(time_t now)
{
    GError *error = NULL;
    enum routing outcome = admission_route(admitting.config, &admitting.job, &admitting.census, now, &error);

    ck_assert((outcome == ROUTING_NOWHERE) == (admit_code(error) != PBSE_NONE));
    return outcome;
}

static const char *routed(const char *attributes)
{
    assert_taken(admit_submit("in", attributes));
    ck_assert_int_eq(route_at(0), ROUTING_DONE);
    return job_get(admitting.job, JOB_QUEUE);
}

START_TEST(a_destination_is_a_queue_of_this_server)
{
    admit_configure("long", "");
    assert_taken(admit_submit("@alias", ""));
    assert_has(JOB_QUEUE, "batch");
    assert_has(JOB_QUEUE_TYPE, "E");
    assert_refused(admit_move("long@other"), PBSE_NOSUP, "another server");
    assert_taken(admit_move("long@head.lab.example:15001"));
    assert_has(JOB_QUEUE, "long");
    assert_has(JOB_VARIABLES, "PBS_O_QUEUE=batch,PBS_O_HOST=head");
    assert_refused(admit_submit("nosuch", ""), PBSE_UNKQUE, "Unknown queue MSG=requested queue not found");
    admit_configure(NULL, "default_queue =");
    ck_assert_int_eq(admit_submit("", ""), PBSE_QUENODFLT);
}
END_TEST

START_TEST(defaults_come_from_the_queue_then_the_server_and_never_from_a_maximum)
{
    admit_configure("batch", "resources_default.walltime = 3600;resources_default.nodes = 1;resources_max.vmem = 1tb");
    admit_configure(NULL, "resources_default.walltime = 60;resources_default.mem = 1gb;resources_default.ncpus = 1");
    assert_taken(admit_submit("", ""));
    ck_assert_str_eq(admit_resources(), "walltime=01:00:00* nodes=1* mem=1gb* nodect=1* neednodes=1*");
    assert_taken(admit_submit("", "l.nodes = 2"));
    ck_assert_str_eq(admit_resources(), "nodes=2 nodect=2 neednodes=2 walltime=01:00:00* mem=1gb*");
    assert_taken(admit_submit("", "l.procs = 2;l.mem = 1mb"));
    ck_assert_str_eq(admit_resources(), "procs=2 mem=1mb walltime=01:00:00*");
}
END_TEST

START_TEST(a_move_replaces_the_defaults)
{
    admit_configure("batch", "resources_default.walltime = 3600;resources_default.nodes = 4;features_required = big");
    admit_configure("short", "resources_default.walltime = 60;resources_max.walltime = 600;resources_max.nodect = 1");
    assert_taken(admit_submit("", "l.mem = 1gb"));
    ck_assert_str_eq(job_resource(admitting.job, "feature"), "big");
    assert_taken(admit_move("short"));
    ck_assert_str_eq(admit_resources(), "mem=1gb walltime=00:01:00*");
}
END_TEST

START_TEST(required_features_join_the_jobs_own_once)
{
    admit_configure("batch", "features_required = big");
    assert_taken(admit_submit("", "l.feature = fast"));
    assert_taken(admit_alter("l.mem = 1gb"));
    ck_assert_str_eq(job_resource(admitting.job, "feature"), "fast,big");
}
END_TEST

static const struct {
    const char *queue, *taken, *refused;
    int code;
    const char *words;
} gates[] = {
    {"resources_max.walltime = 600", "l.walltime = 10:00", "l.walltime = 601", PBSE_EXCQRESC,
     "MSG=cannot satisfy queue max walltime requirement"},
    {"resources_max.walltime = 600", "", "l.walltime = 0", PBSE_EXCQRESC, "max walltime"},
    {"resources_min.mem = 1gb", "l.mem = 1024mb", "l.mem = 1023mb", PBSE_EXCQRESC,
     "MSG=Cannot satisfy queue min mem requirement"},
    {"resources_max.nodes = 9:ppn=2", "l.nodes = 9", "l.nodes = 5+5", PBSE_EXCQRESC, "max nodes"},
    {"resources_min.nodect = 2", "l.nodes = n1+n2", "l.nodes = 1:ppn=8", PBSE_EXCQRESC, "min nodect"},
    {"resources_max.procct = 8", "l.nodes = 2:ppn=4", "l.nodes = 2:ppn=4;l.procs = 1", PBSE_EXCQRESC, "max procct"},
    {"resources_min.procct = 2", "l.procs = 2", "", PBSE_EXCQRESC, "min procct"},
    {"disallowed_types = interactive", "", "interactive = 1", PBSE_NOINTERACTIVE, "user nobody@head, queue batch"},
    {"disallowed_types = batch", "interactive = 1", "", PBSE_NOBATCH, "batch job"},
    {"disallowed_types = rerunable", "Rerunable = n", "", PBSE_NORERUNABLE, "rerunable"},
    {"disallowed_types = nonrerunable", "", "Rerunable = n", PBSE_NONONRERUNABLE, "only rerunable"},
    {"disallowed_types = fault_tolerant", "", "fault_tolerant = y", PBSE_NOFAULTTOLERANT, "fault_tolerant"},
    {"disallowed_types = fault_intolerant", "fault_tolerant = y", "", PBSE_NOFAULTINTOLERANT, "only fault"},
    {"disallowed_types = job_array", "", "job_array_request = 1-2", PBSE_NOJOBARRAYS, "arrays"},
};

START_TEST(a_queue_takes_only_jobs_within_its_limits)
{
    admit_configure("batch", gates[_i].queue);
    assert_taken(admit_submit("", gates[_i].taken));
    assert_refused(admit_submit("", gates[_i].refused), gates[_i].code, gates[_i].words);
}
END_TEST

START_TEST(the_servers_maximum_holds_where_the_queue_has_none)
{
    admit_configure(NULL, "resources_max.walltime = 60");
    assert_refused(admit_submit("", "l.walltime = 61"), PBSE_EXCQRESC, "server max walltime");
    admit_configure("batch", "resources_max.walltime = 600");
    assert_taken(admit_submit("", "l.walltime = 61"));
}
END_TEST

#define BOTH "acl_user_enable = y;acl_group_enable = y;"

/* For a job of nobody@head in the group `staff`, whose user is also in `lab`. */
static const struct {
    const char *queue;
    int code;
} doors[] = {
    {"enabled = False", PBSE_QUNOENB},
    {"from_route_only = True", PBSE_QACESS},
    {"acl_users = other;acl_hosts = n1;acl_groups = other", PBSE_NONE},
    {"acl_user_enable = y", PBSE_PERM},
    {"acl_user_enable = y;acl_users = nobody@h*", PBSE_NONE},
    {"acl_user_enable = y;acl_users = nobody@*,-nobody@head", PBSE_PERM},
    {"acl_host_enable = y", PBSE_NONE},
    {"acl_host_enable = y;acl_hosts = login*", PBSE_BADHOST},
    {"acl_group_enable = y;acl_groups = staff", PBSE_NONE},
    {"acl_group_enable = y;acl_groups = lab", PBSE_PERM},
    {"acl_group_enable = y;acl_groups = lab;acl_group_sloppy = y", PBSE_NONE},
    {"acl_group_enable = y;acl_groups = lab,-staff;acl_group_sloppy = y", PBSE_PERM},
    {BOTH "acl_users = nobody", PBSE_PERM},
    {BOTH "acl_users = nobody;acl_logic_or = y", PBSE_NONE},
    {BOTH "acl_groups = staff;acl_logic_or = y", PBSE_NONE},
    {BOTH "acl_logic_or = y", PBSE_PERM},
    {"acl_user_enable = y;acl_logic_or = y", PBSE_PERM},
};

START_TEST(a_queues_door_stops_all_but_a_managers_move)
{
    admit_configure("guarded", doors[_i].queue);
    assert_taken(admit_submit("", ""));
    job_set(admitting.job, JOB_EGROUP, "staff");
    job_set(admitting.job, JOB_GROUPS, "audio,lab");
    admitting.privilege = PRIVILEGE_OPERATOR;
    ck_assert_int_eq(admit_move("guarded"), doors[_i].code);
    admitting.privilege = PRIVILEGE_MANAGER;
    assert_taken(admit_move("guarded"));
}
END_TEST

START_TEST(a_host_acl_judges_every_name_of_the_connections_host)
{
    admit_configure("batch", "acl_host_enable = y;acl_hosts = login1");
    ck_assert_int_eq(admit_submit("", "submit_host = login1;Variable_List = PBS_O_HOST=login1"), PBSE_BADHOST);
    admitting.client.host_names = (const char *[]){"login1.lab.example", "login1", NULL};
    assert_taken(admit_submit("", ""));
}
END_TEST

START_TEST(every_member_of_an_array_counts_against_the_queuable_limits)
{
    admit_configure("batch", "max_queuable = 10;max_user_queuable = 5");
    admitting.jobs_in_queue = 7;
    admitting.own_jobs_in_queue = 2;
    admitting.census.arriving = 3;
    assert_taken(admit_submit("", ""));
    admitting.own_jobs_in_queue++;
    ck_assert_int_eq(admit_submit("", ""), PBSE_MAXUSERQUED);
    admitting.jobs_in_queue++;
    ck_assert_int_eq(admit_submit("", ""), PBSE_MAXQUED);
}
END_TEST

START_TEST(the_servers_limit_for_a_user_stops_submissions_but_not_moves)
{
    admit_configure(NULL, "max_user_queuable = 1");
    admit_configure("long", "");
    assert_taken(admit_submit("", ""));
    admitting.own_jobs = 1;
    assert_refused(admit_submit("", ""), PBSE_MAXQUED, "global server limit of 1 jobs");
    assert_taken(admit_move("long"));
}
END_TEST

START_TEST(a_job_is_routed_to_the_first_queue_that_takes_it)
{
    admit_configure("short", "resources_max.walltime = 600;from_route_only = y");
    admit_configure("in", "route_destinations = gone,q@other,short,batch@head");
    ck_assert_str_eq(routed("l.walltime = 600"), "short");
    ck_assert_str_eq(routed("l.walltime = 601"), "batch");
    assert_has(JOB_QUEUE_TYPE, "E");
    assert_has(JOB_VARIABLES, "PBS_O_QUEUE=in,PBS_O_HOST=head");
}
END_TEST

START_TEST(a_routing_queues_default_counts_against_a_minimum_only)
{
    admit_configure("long", "resources_min.walltime = 600");
    admit_configure("tiny", "resources_max.walltime = 10");
    admit_configure("in", "route_destinations = long,tiny,batch;resources_default.walltime = 60");
    ck_assert_str_eq(routed(""), "tiny");
    ck_assert_str_eq(admit_resources(), "");
}
END_TEST

START_TEST(a_job_waits_for_a_full_queue_only_if_it_would_fit_there)
{
    admit_configure("batch", "max_queuable = 0;resources_max.walltime = 600");
    admit_configure("in", "route_destinations = batch,gone");
    assert_taken(admit_submit("in", ""));
    ck_assert_int_eq(route_at(0), ROUTING_LATER);
    assert_has(JOB_QUEUE_TYPE, "R");
    assert_taken(admit_alter("l.walltime = 601"));
    ck_assert_int_eq(route_at(0), ROUTING_NOWHERE);
    ck_assert_pstr_eq(strstr(admitting.refusal, "MSG="),
                      "MSG=batch: cannot satisfy queue max walltime requirement; gone: requested queue not found");
}
END_TEST

static const struct {
    const char *queue;
    enum job_phase phase;
    enum routing outcome;
} departures[] = {
    {"started = False", PHASE_QUEUED, ROUTING_LATER},
    {"", PHASE_HELD, ROUTING_DONE},
    {"route_held_jobs = False", PHASE_DEPENDENT, ROUTING_LATER},
    {"", PHASE_WAITING, ROUTING_LATER},
    {"route_waiting_jobs = True", PHASE_WAITING, ROUTING_DONE},
    {"route_lifetime = 100", PHASE_QUEUED, ROUTING_DONE},
    {"route_lifetime = 99", PHASE_WAITING, ROUTING_NOWHERE},
};

START_TEST(a_routing_queue_says_when_jobs_leave)
{
    admit_configure("in", "route_destinations = batch");
    admit_configure("in", departures[_i].queue);
    assert_taken(admit_submit("in", ""));
    admitting.job->phase = departures[_i].phase;
    job_set_number(admitting.job, JOB_QTIME, 1000);
    ck_assert_int_eq(route_at(1100), departures[_i].outcome);
}
END_TEST

START_TEST(a_loop_of_routes_ends)
{
    admit_configure("in", "route_destinations = back");
    admit_configure("back", "route_destinations = in");
    assert_taken(admit_submit("in", ""));
    for (int hop = 0; hop < 10; hop++)
        ck_assert_int_eq(route_at(0), ROUTING_DONE);
    ck_assert_int_eq(route_at(0), ROUTING_NOWHERE);
    ck_assert_ptr_nonnull(strstr(admitting.refusal, "routed 10 times"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, admitting_set_up, admitting_tear_down);
    tcase_add_test(tests, a_destination_is_a_queue_of_this_server);
    tcase_add_test(tests, defaults_come_from_the_queue_then_the_server_and_never_from_a_maximum);
    tcase_add_test(tests, a_move_replaces_the_defaults);
    tcase_add_test(tests, required_features_join_the_jobs_own_once);
    tcase_add_loop_test(tests, a_queue_takes_only_jobs_within_its_limits, 0, G_N_ELEMENTS(gates));
    tcase_add_test(tests, the_servers_maximum_holds_where_the_queue_has_none);
    tcase_add_loop_test(tests, a_queues_door_stops_all_but_a_managers_move, 0, G_N_ELEMENTS(doors));
    tcase_add_test(tests, a_host_acl_judges_every_name_of_the_connections_host);
    tcase_add_test(tests, every_member_of_an_array_counts_against_the_queuable_limits);
    tcase_add_test(tests, the_servers_limit_for_a_user_stops_submissions_but_not_moves);
    tcase_add_test(tests, a_job_is_routed_to_the_first_queue_that_takes_it);
    tcase_add_test(tests, a_routing_queues_default_counts_against_a_minimum_only);
    tcase_add_test(tests, a_job_waits_for_a_full_queue_only_if_it_would_fit_there);
    tcase_add_loop_test(tests, a_routing_queue_says_when_jobs_leave, 0, G_N_ELEMENTS(departures));
    tcase_add_test(tests, a_loop_of_routes_ends);
}
