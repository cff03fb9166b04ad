#include "../../src/mom/control.h"
#include "../../src/mom/environment.h"
#include "../../src/mom/resource_query.h"
#include "../../src/mom/transfer.h"
#include "unit.h"

#include <jansson.h>
#include <sys/socket.h>
#include <unistd.h>

static struct order *order;
static const struct account alice = {.name = "alice", .home = "/home/alice", .shell = "/bin/bash"};

static void set(const char *name, const char *value)
{
    attribute_list_add(order->attributes, name, NULL, value, ATTRIBUTE_SET);
}

static void begin_order(const char *id, const char *exec_host)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    g_clear_pointer(&order, order_free);
    order = order_new(id, attributes);
    set("exec_host", exec_host);
    attribute_list_add(order->settings, "home", NULL, unit_path(""), ATTRIBUTE_SET);
    attribute_list_add(order->settings, "node", NULL, "n1.a.org", ATTRIBUTE_SET);
}

/* Empty if the order is taken. */
static const char *refusal_of(const char *id, const char *exec_host)
{
    g_autoptr(GError) error = NULL;

    begin_order(id, exec_host);
    return order_check(order, &error) ? "" : unit_keep(g_strdup(error->message));
}

static const char *variable(const char *name)
{
    g_auto(GStrv) environment = environment_of_job(order, &alice);

    return unit_keep(g_strdup(g_environ_getenv(environment, name)));
}

static const char *seen_as(const char *remote)
{
    return unit_keep(transfer_local_path(order, remote));
}

START_TEST(slots_are_counted_in_ranges_and_one_by_one)
{
    begin_order("1.head", "n1/0-2,5");
    ck_assert_str_eq(variable("PBS_NP"), "4");
    begin_order("1.head", "n1/0+N1/1");
    ck_assert_str_eq(variable("PBS_NP"), "2");
}
END_TEST

START_TEST(an_order_that_cannot_be_run_is_refused_with_the_cause)
{
    ck_assert_str_eq(refusal_of("8[1].head.a-b.org", "n1/0"), "");
    ck_assert_ptr_nonnull(strstr(refusal_of("1.head", "n1/0+n2/0"), "one node only, and exec_host names n1 and n2"));
    ck_assert_ptr_nonnull(strstr(refusal_of("1.head", ""), "names no slot"));
    ck_assert_ptr_nonnull(strstr(refusal_of("1.head", "n1/3-1"), "bad slot numbers"));
    ck_assert_ptr_nonnull(strstr(refusal_of("1.head", "n1/0-60000,0-60000"), "more than 65536"));
    ck_assert_ptr_nonnull(strstr(refusal_of("1/../x", "n1/0"), "job id is malformed"));
    ck_assert_ptr_nonnull(strstr(refusal_of("1\"", "n1/0"), "job id is malformed"));
}
END_TEST

START_TEST(an_order_is_read_back_only_when_it_is_whole)
{
    g_autoptr(GString) bytes = g_string_new(NULL);

    begin_order("1.head", "n1/0");
    order_write(bytes, order);
    for (size_t length = 0; length < bytes->len; length++)
        ck_assert_ptr_null(order_read((struct span){bytes->str, length}));
    order_free(order);
    order = order_read((struct span){bytes->str, bytes->len});
    ck_assert_str_eq(order_attribute(order, "exec_host"), "n1/0");
    ck_assert_str_eq(order_setting(order, "node"), "n1.a.org");
}
END_TEST

START_TEST(variables_lose_their_escapes_and_cannot_replace_the_moms)
{
    unit_write("pbs_environment", "\xef\xbb\xbfPATH=/site\r\n# LANG=no\r\nTZ=UTC\r\n");
    begin_order("1.head", "n1/0");
    set("Variable_List", "A=x\\,y\\\\,TZ=CET,PBS_JOBID=2.head,HOME=/root,B==");
    set("exec_gpus", "n1-gpu/1+n1-gpu/0");
    ck_assert_str_eq(variable("A"), "x,y\\");
    ck_assert_str_eq(variable("B"), "=");
    ck_assert_str_eq(variable("PATH"), "/site");
    ck_assert_str_eq(variable("TZ"), "CET");
    ck_assert_str_eq(variable("PBS_JOBID"), "1.head");
    ck_assert_str_eq(variable("HOME"), "/home/alice");
    ck_assert_str_eq(variable("CUDA_VISIBLE_DEVICES"), "1,0");
}
END_TEST

START_TEST(the_shell_for_this_host_wins)
{
    begin_order("1.head", "n1/0");
    ck_assert_str_eq(variable("SHELL"), "/bin/bash");
    set("Shell_Path_List", "/bin/a@n10,/bin/b@n1,/bin/c");
    ck_assert_str_eq(variable("SHELL"), "/bin/b");
}
END_TEST

START_TEST(paths_expand_known_variables_and_nothing_else)
{
    char *environment[] = {"A=1", "B=$A", NULL};

    ck_assert_str_eq(unit_keep(environment_expand(environment, "$A.${A}x/$B $C ${A `id` $(id) $")),
                     "1.1x/$A $C ${A `id` $(id) $");
}
END_TEST

START_TEST(usecp_matches_whole_folders_on_matching_hosts)
{
    begin_order("1.head", "n1/0");
    attribute_list_add(order->settings, "usecp", "*.a.org:/export/", "/mnt", ATTRIBUTE_SET);
    ck_assert_str_eq(seen_as("Login.A.org:/export/x:y"), "/mnt/x:y");
    ck_assert_ptr_null(seen_as("login.a.org:/exported/x"));
    ck_assert_ptr_null(seen_as("login.b.org:/export/x"));
    ck_assert_str_eq(seen_as("n1:/x"), "/x");
    ck_assert_ptr_null(seen_as("n1.b.org:/x"));
    ck_assert_str_eq(seen_as("/x:y"), "/x:y");
}
END_TEST

START_TEST(a_usecp_without_its_parts_names_its_line)
{
    g_autoptr(GError) error = NULL;

    ck_assert_ptr_null(mom_config_read(unit_write("config", "\n$usecp /home /home\n"), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "config:2: $usecp needs HOST:/FOLDER"));
}
END_TEST

START_TEST(a_file_staged_onto_itself_is_neither_emptied_nor_removed)
{
    const char *path = unit_write("data", "precious");

    begin_order("1.head", "n1/0");
    ck_assert(transfer_copy(order, &alice, path, unit_path(""), true, NULL));
    transfer_remove(order, path, unit_keep(g_strconcat("far:", path, NULL)));
    ck_assert_pstr_eq(unit_read("data"), "precious");
    transfer_remove(order, path, "far:/elsewhere");
    ck_assert_ptr_null(unit_read("data"));
}
END_TEST

START_TEST(the_last_news_arrives_although_commands_went_unread)
{
    struct news news = {.usage.vmem = 1ULL << 40, .ended = true, .exit_status = JOB_OVER_WALLTIME}, heard;
    int ends[2];

    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    ck_assert(control_send_command(ends[0], &(struct command){.kind = COMMAND_SUSPEND}));
    ck_assert(control_send_news(ends[1], &news));
    close(ends[1]);
    ck_assert(control_receive_news(ends[0], &heard));
    ck_assert_int_eq(heard.exit_status, -11);
    ck_assert_uint_eq(heard.usage.vmem, 1ULL << 40);
    ck_assert(!control_receive_news(ends[0], &heard));
}
END_TEST

START_TEST(a_result_that_was_cut_short_is_no_result)
{
    struct news news = {.ended = true, .exit_status = 3}, loaded = {0};

    control_save_result(unit_path(""), &news);
    ck_assert(control_load_result(unit_path(""), &loaded));
    ck_assert_int_eq(loaded.exit_status, 3);
    ck_assert_int_eq(truncate(unit_path("result"), 20), 0);
    ck_assert(!control_load_result(unit_path(""), &loaded));
}
END_TEST

START_TEST(the_job_list_is_json_or_else_a_blank)
{
    g_autoptr(GString) list = g_string_new(NULL);

    mom_usage_end_list(list);
    ck_assert_str_eq(list->str, " ");
    mom_usage_list_job(g_string_truncate(list, 0), "1.head", &(struct mom_usage){0});
    mom_usage_list_job(list, "2[3].head", &(struct mom_usage){.session = 7, .cput = 61, .mem = 5});
    mom_usage_end_list(list);

    json_auto_t *jobs = json_loads(list->str, 0, NULL);
    const char *cput, *mem, *session;
    ck_assert_int_eq(json_unpack(jobs, "{s{ssssss}}", "2[3].head", "cput", &cput, "mem", &mem, "session_id", &session),
                     0);
    ck_assert_str_eq(unit_keep(g_strjoin(" ", cput, mem, session, NULL)), "61 5kb 7");
}
END_TEST

START_TEST(a_resource_query_is_answered_once_it_is_whole)
{
    struct mom_config *config = mom_config_read(unit_write("config", "ncpus 7\n$max_load 2.5\n"), NULL);
    struct span query = SPAN("+1+2+3+2+5ncpus+8max_load+1x");
    struct dis_reader part = dis_reader_of((struct span){query.bytes, query.length - 1}), all = dis_reader_of(query);
    g_autoptr(GString) answer = g_string_new(NULL);

    resource_query_answer(config, &part, answer);
    ck_assert_int_eq(part.result, DIS_SHORT);
    resource_query_answer(config, &all, answer);
    ck_assert_str_eq(answer->str, "3+100+7ncpus=72+12max_load=2.5+9x=? 15201");
    mom_config_free(config);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, slots_are_counted_in_ranges_and_one_by_one);
    tcase_add_test(tests, an_order_that_cannot_be_run_is_refused_with_the_cause);
    tcase_add_test(tests, an_order_is_read_back_only_when_it_is_whole);
    tcase_add_test(tests, variables_lose_their_escapes_and_cannot_replace_the_moms);
    tcase_add_test(tests, the_shell_for_this_host_wins);
    tcase_add_test(tests, paths_expand_known_variables_and_nothing_else);
    tcase_add_test(tests, usecp_matches_whole_folders_on_matching_hosts);
    tcase_add_test(tests, a_usecp_without_its_parts_names_its_line);
    tcase_add_test(tests, a_file_staged_onto_itself_is_neither_emptied_nor_removed);
    tcase_add_test(tests, the_last_news_arrives_although_commands_went_unread);
    tcase_add_test(tests, a_result_that_was_cut_short_is_no_result);
    tcase_add_test(tests, the_job_list_is_json_or_else_a_blank);
    tcase_add_test(tests, a_resource_query_is_answered_once_it_is_whole);
}
