#include "admitting.h"

#include <grp.h>
#include <pwd.h>

static const char *const login[] = {"login1.lab.example", "login1", NULL};

static void come_from_login(void)
{
    admitting.client.host_names = login;
    admitting.client.on_server_host = false;
}

static const char *login_group_of(const char *user)
{
    return unit_keep(g_strdup(getgrgid(getpwnam(user)->pw_gid)->gr_name));
}

START_TEST(a_client_that_sends_nothing_gets_all_that_a_mom_needs)
{
    assert_taken(admit_submit("", ""));
    assert_has(JOB_NAME, "none");
    assert_has(JOB_OWNER, "nobody@head");
    assert_has(JOB_EUSER, "nobody");
    assert_has(JOB_EGROUP, login_group_of("nobody"));
    ck_assert(job_find(admitting.job, JOB_EGROUP, NULL)->is_default);
    assert_has(JOB_OUTPUT_PATH, "head:none.o7");
    assert_has(JOB_ERROR_PATH, "head:none.e7");
    assert_has(JOB_HOLD_TYPES, "n");
    assert_has(JOB_RERUNABLE, "True");
    assert_has(JOB_VARIABLES, "PBS_O_QUEUE=batch,PBS_O_HOST=head");
}
END_TEST

static const struct {
    const char *given;
    enum job_attribute attribute;
    const char *kept;
} normal_forms[] = {
    {"rerunable = FALSE", JOB_RERUNABLE, "False"},
    {"interactive = 40000;Rerunable = TRUE", JOB_RERUNABLE, "False"},
    {"Priority = +05", JOB_PRIORITY, "5"},
    {"Job_Name = my job", JOB_NAME, "my_job"},
    {"Account_Name = big lab", JOB_ACCOUNT, "big lab"},
    {"submit_args = -v A=x\ny", JOB_SUBMIT_ARGS, "-v A=x y"},
    {"Mail_Users = a@x, b@y,", JOB_MAIL_USERS, "a@x,b@y"},
    {"stagein = in@store:/data/a b", JOB_STAGE_IN, "in@store:/data/a b"},
    {"x = FLAGS:ADVRES", JOB_EXTENSION, "FLAGS:ADVRES"},
    {"Job_Name = a/b;Variable_List = PBS_O_HOST=l1,PBS_O_WORKDIR=/w\\,x", JOB_OUTPUT_PATH, "l1:/w,x/b.o7"},
    {"Output_Path = l1:/logs/", JOB_OUTPUT_PATH, "l1:/logs/none.o7"},
    {"Error_Path = l1:;Variable_List = PBS_O_WORKDIR=/w", JOB_ERROR_PATH, "l1:/w/none.e7"},
    {"Error_Path = /logs/12:00", JOB_ERROR_PATH, "head:/logs/12:00"},
    {"Error_Path = :/logs/e", JOB_ERROR_PATH, "head:/logs/e"},
    {"Variable_List = PBS_O_HOST=h,PBS_O_QUEUE=old,F=a\\,b\\\nc,,G=\\", JOB_VARIABLES,
     "PBS_O_QUEUE=batch,PBS_O_HOST=h,F=a\\,b\\\nc,G=\\\\"},
    {"job_array_request = 1-2;Variable_List = PBS_ARRAYID=9", JOB_VARIABLES, "PBS_O_QUEUE=batch,PBS_O_HOST=head"},
};

START_TEST(values_are_kept_in_their_normal_form)
{
    assert_taken(admit_submit("", normal_forms[_i].given));
    assert_has(normal_forms[_i].attribute, normal_forms[_i].kept);
}
END_TEST

static const struct {
    const char *given;
    const char *kept;
} requests[] = {
    {"l.nodes = 2:ppn=2+n1;l.walltime = 90", "nodes=2:ppn=2+n1 walltime=00:01:30 nodect=3 neednodes=2:ppn=2+n1"},
    {"l.mem = 2GB;l.procs = 2", "mem=2gb procs=2"},
    {"l.ncpus = 2:gpus=1", "gpus=1 ncpus=2"},
    {"L_Request = -L tasks=1:lprocs=4:gpus=1;req_information = a\nb",
     "nodes=1:ppn=4:gpus=1 nodect=1 neednodes=1:ppn=4:gpus=1"},
    {"L_Request = -L tasks=4:memory=1mb", "procs=4 mem=4096kb"},
};

START_TEST(resources_keep_their_order_and_gain_what_follows_from_them)
{
    assert_taken(admit_submit("", requests[_i].given));
    ck_assert_str_eq(admit_resources(), requests[_i].kept);
}
END_TEST

static const struct {
    const char *given;
    int code;
    const char *words;
} refusals[] = {
    {"foo = bar", PBSE_NOATTR, "MSG=detected presence of an unknown attribute: foo"},
    {"muster_groups = wheel", PBSE_NOATTR, "unknown attribute"},
    {"a\nb = c", PBSE_NOATTR, "control character"},
    {"Job_Owner = root@head", PBSE_ATTRRO, "Job_Owner"},
    {"euser = root", PBSE_ATTRRO, "euser"},
    {"comment = mine", PBSE_ATTRRO, "comment"},
    {"l.neednodes = n1", PBSE_ATTRRO, "Resource_List.neednodes"},
    {"l.nosuch = 1", PBSE_UNKRESC, "Unknown resource type  Resource_List.nosuch"},
    {"l = 1", PBSE_UNKRESC, "Resource_List"},
    {"l.walltime = abc", PBSE_BADATVAL, "value for Resource_List.walltime"},
    {"l.walltime = 99999999999", PBSE_BADATVAL, "136 years"},
    {"l.procs = -1", PBSE_BADATVAL, "from 0 to"},
    {"l.nodes = 1:ppn=x", PBSE_BADATVAL, "ppn"},
    {"l.other = a Exit_status=0", PBSE_BADATVAL, "blank"},
    {"Account_Name = a\tb", PBSE_BADATVAL, "control character"},
    {"Job_Name = a\nb", PBSE_BADATVAL, "Job_Name MSG=it has a control character"},
    {"Output_Path = head:/a\rb", PBSE_BADATVAL, "control character"},
    {"Output_Path = -oOption:/a", PBSE_BADATVAL, "start with -"},
    {"Variable_List = PBS_O_WORKDIR=/a\\\nb", PBSE_BADATVAL, "PBS_O_WORKDIR"},
    {"Variable_List = PBS_O_HOST=-oOption", PBSE_BADATVAL, "PBS_O_HOST"},
    {"Variable_List = A\\\nB=1", PBSE_BADATVAL, "control character"},
    {"Mail_Users = a@x,-Cfile", PBSE_BADATVAL, "starts with -"},
    {"Mail_Points = z", PBSE_BADATVAL, "letters"},
    {"Join_Path = y", PBSE_BADATVAL, "oe"},
    {"Priority = 2000", PBSE_BADATVAL, "invalid job priority"},
    {"interactive = 70000", PBSE_BADATVAL, "port"},
    {"stageout = a@h:b,c", PBSE_BADATVAL, "local@host:remote"},
    {"Hold_Types = s", PBSE_PERM, "manager"},
    {"job_id = 5", PBSE_NOSUP, "next_job_number"},
    {"L_Request = -L tasks=2:lprocs=2", PBSE_NOSUP, "use -l nodes"},
    {"L_Request = -L tasks=1:place=socket", PBSE_NOSUP, "use -l nodes"},
    {"L_Request = -L tasks=2 -L tasks=1", PBSE_NOSUP, "use -l nodes"},
    {"req_information = req[0]", PBSE_NOSUP, "use -l nodes"},
    {"L_Request = -L tasks=1;l.nodes = 2", PBSE_NOSUP, "combined"},
    {"User_List = daemon", PBSE_BADUSER, "allow_proxy_user"},
    {"proxy_user = daemon", PBSE_BADUSER, "not a manager"},
    {"group_list = root", PBSE_BADGRP, "not a member"},
    {"group_list = no-such-group", PBSE_BADGRP, "cannot locate"},
};

START_TEST(a_bad_submission_gets_torques_code_and_the_cause)
{
    assert_refused(admit_submit("", refusals[_i].given), refusals[_i].code, refusals[_i].words);
}
END_TEST

START_TEST(input_past_a_limit_is_refused)
{
    g_autoptr(GString) lists = g_string_new("Variable_List = A=1");

    assert_taken(admit_submit("", unit_keep(g_strdup_printf("Job_Name = %0256d", 0))));
    assert_refused(admit_submit("", unit_keep(g_strdup_printf("Job_Name = %0257d", 0))), PBSE_BADATVAL, "256 bytes");
    for (int i = 0; i < 32; i++)
        g_string_append(lists, ";Variable_List = A=1");
    assert_refused(admit_submit("", lists->str), PBSE_IVALREQ, "32 times");
}
END_TEST

START_TEST(extra_resc_adds_resources)
{
    admit_configure(NULL, "extra_resc = licence");
    assert_taken(admit_submit("", "l.licence = cfd"));
    ck_assert_str_eq(admit_resources(), "licence=cfd");
}
END_TEST

static const char *const ways_in[] = {"submit_hosts = login[1-2]", "authorized_users = nobody@*.lab.example",
                                      "acl_user_hosts = nobody@login1"};

START_TEST(the_connections_host_must_be_one_that_may_submit)
{
    come_from_login();
    assert_refused(admit_submit("", "Variable_List = PBS_O_HOST=head"), PBSE_BADUSER, "submit_hosts");
    admit_configure(NULL, ways_in[_i]);
    assert_taken(admit_submit("", "Variable_List = PBS_O_HOST=head"));
    assert_has(JOB_OWNER, "nobody@login1.lab.example");
    admitting.privilege = PRIVILEGE_GUEST;
    assert_refused(admit_submit("", ""), PBSE_PERM, "may only read");
}
END_TEST

START_TEST(hosts_equiv_lets_a_host_submit)
{
    come_from_login();
    admitting.client.hosts_equiv = "login1\n";
    assert_taken(admit_submit("", ""));
}
END_TEST

START_TEST(nodes_submit_only_when_allowed_and_not_excepted)
{
    come_from_login();
    admitting.client.on_node = true;
    assert_refused(admit_submit("", ""), PBSE_BADUSER, "allow_node_submit");
    admit_configure(NULL, "allow_node_submit = True");
    assert_taken(admit_submit("", ""));
    admit_configure(NULL, "node_submit_exceptions = login1");
    ck_assert_int_eq(admit_submit("", ""), PBSE_BADUSER);
}
END_TEST

START_TEST(the_servers_acl_users_holds_once_enabled)
{
    admit_configure(NULL, "acl_users = daemon");
    assert_taken(admit_submit("", ""));
    admit_configure(NULL, "acl_user_enable = True");
    assert_refused(admit_submit("", ""), PBSE_PERM, "acl_users");
    admit_configure(NULL, "acl_users += nobody@head");
    assert_taken(admit_submit("", ""));
}
END_TEST

START_TEST(root_needs_acl_roots)
{
    admitting.client.user = "root";
    admitting.privilege = PRIVILEGE_MANAGER;
    admit_configure(NULL, "disable_server_id_check = True");
    assert_refused(admit_submit("", ""), PBSE_BADUSER, "acl_roots");
    admit_configure(NULL, "acl_roots = root@head");
    assert_taken(admit_submit("", ""));
}
END_TEST

START_TEST(a_manager_may_submit_for_another_but_not_for_root)
{
    admitting.privilege = PRIVILEGE_MANAGER;
    assert_taken(admit_submit("", "proxy_user = daemon"));
    assert_has(JOB_OWNER, "daemon@head");
    assert_has(JOB_EUSER, "daemon");
    assert_refused(admit_submit("", "proxy_user = root"), PBSE_BADUSER, "acl_roots");
}
END_TEST

START_TEST(running_as_another_needs_allow_proxy_user_and_a_submit_host)
{
    assert_taken(admit_submit("", "User_List = daemon@elsewhere,nobody"));
    assert_has(JOB_EUSER, "nobody");
    admit_configure(NULL, "allow_proxy_user = True;disable_server_id_check = True");
    ck_assert_int_eq(admit_submit("", "User_List = daemon"), PBSE_BADUSER);
    admit_configure(NULL, "submit_hosts = head");
    assert_taken(admit_submit("", "User_List = daemon@head,nobody"));
    assert_has(JOB_OWNER, "nobody@head");
    assert_has(JOB_EUSER, "daemon");
    assert_refused(admit_submit("", "User_List = root"), PBSE_BADUSER, "acl_roots");
}
END_TEST

START_TEST(an_unknown_user_needs_disable_server_id_check)
{
    admitting.client.user = "no-such-user";
    assert_refused(admit_submit("", ""), PBSE_BADUSER, "does not exist");
    admit_configure(NULL, "disable_server_id_check = True");
    assert_taken(admit_submit("", "group_list = no-such-group"));
    assert_has(JOB_EGROUP, "no-such-group");
    admitting.client.user = "a b";
    assert_refused(admit_submit("", ""), PBSE_BADUSER, "a user's name");
}
END_TEST

START_TEST(a_chosen_group_is_not_a_default)
{
    assert_taken(admit_submit("", unit_keep(g_strconcat("group_list = ", login_group_of("nobody"), NULL))));
    ck_assert(!job_find(admitting.job, JOB_EGROUP, NULL)->is_default);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, admitting_set_up, admitting_tear_down);
    tcase_add_test(tests, a_client_that_sends_nothing_gets_all_that_a_mom_needs);
    tcase_add_loop_test(tests, values_are_kept_in_their_normal_form, 0, G_N_ELEMENTS(normal_forms));
    tcase_add_loop_test(tests, resources_keep_their_order_and_gain_what_follows_from_them, 0, G_N_ELEMENTS(requests));
    tcase_add_loop_test(tests, a_bad_submission_gets_torques_code_and_the_cause, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, input_past_a_limit_is_refused);
    tcase_add_test(tests, extra_resc_adds_resources);
    tcase_add_loop_test(tests, the_connections_host_must_be_one_that_may_submit, 0, G_N_ELEMENTS(ways_in));
    tcase_add_test(tests, hosts_equiv_lets_a_host_submit);
    tcase_add_test(tests, nodes_submit_only_when_allowed_and_not_excepted);
    tcase_add_test(tests, the_servers_acl_users_holds_once_enabled);
    tcase_add_test(tests, root_needs_acl_roots);
    tcase_add_test(tests, a_manager_may_submit_for_another_but_not_for_root);
    tcase_add_test(tests, running_as_another_needs_allow_proxy_user_and_a_submit_host);
    tcase_add_test(tests, an_unknown_user_needs_disable_server_id_check);
    tcase_add_test(tests, a_chosen_group_is_not_a_default);
}
