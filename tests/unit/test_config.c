#include "config/access.h"
#include "config/rules.h"
#include "error.h"
#include "unit.h"

static struct store *store;
static struct config *config;
static enum privilege privilege;
static time_t now;
static const char *refusal;
static const char *next_job_number;

static void set_up(void)
{
    store = store_open(unit_path("store"), STORE_READ_WRITE, NULL);
    config = config_load(store, "head", NULL);
    privilege = PRIVILEGE_MANAGER;
    now = 1000;
    next_job_number = NULL;
}

static void tear_down(void)
{
    config_unref(config);
    store_close(store);
}

/* Reads `name[.resource][ OP value]`, several of them separated by `;`. */
static GPtrArray *attributes_from(const char *text)
{
    GPtrArray *attributes = attribute_list_new();
    g_auto(GStrv) items = g_strsplit(text, ";", -1);

    for (char **item = items; *item; item++) {
        g_auto(GStrv) words = g_strsplit(*item, " ", 3);
        g_auto(GStrv) name = g_strsplit(words[0], ".", 2);
        const char *op = words[1] ? words[1] : "=";

        attribute_list_add(attributes, name[0], name[1], words[1] ? words[2] : "",
                           *op == '+'   ? ATTRIBUTE_APPEND
                           : *op == '-' ? ATTRIBUTE_DECREASE
                                        : ATTRIBUTE_SET);
    }
    return attributes;
}

/* Makes a request on a queue, or on the server if that is NULL, and commits whatever it added to the batch. */
static int manage(enum batch_command command, const char *queue, const char *attributes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) list = attributes_from(attributes);
    struct batch_request request = {.type = BATCH_MANAGER,
                                    .command = command,
                                    .object = queue ? BATCH_QUEUE : BATCH_SERVER,
                                    .name = (char *)(queue ? queue : ""),
                                    .attributes = list};
    struct store_batch *batch = store_batch_new();
    struct config *changed = config_change(config, &request, privilege, now, batch, &error);

    ck_assert(store_commit(store, batch, NULL));
    store_batch_free(batch);
    if (!changed) {
        refusal = unit_keep(g_strdup(error->message));
        return error->code;
    }
    config_unref(config);
    config = changed;
    return PBSE_NONE;
}

static void must(enum batch_command command, const char *queue, const char *attributes)
{
    int code = manage(command, queue, attributes);

    ck_assert_msg(code == PBSE_NONE, "%s: %s", attributes, refusal);
}

static void set_server(const char *attributes)
{
    must(BATCH_SET, NULL, attributes);
}

#define NO_JOBS_COUNTS "Transit:0 Queued:0 Held:0 Waiting:0 Running:0 Exiting:0 Complete:0 "
#define NO_JOBS "total_jobs=0 state_count=" NO_JOBS_COUNTS

static void add_figures(void *data G_GNUC_UNUSED, const char *queue, GPtrArray *attributes)
{
    if (g_strcmp0(queue, "busy") == 0) {
        attribute_list_add(attributes, "resources_assigned", "nodect", "2", ATTRIBUTE_SET);
        attribute_list_add(attributes, "resources_assigned", "mem", "1gb", ATTRIBUTE_SET);
    }
    if (!queue && next_job_number)
        attribute_list_add(attributes, "next_job_number", NULL, next_job_number, ATTRIBUTE_SET);
    attribute_list_add(attributes, "state_count", NULL, NO_JOBS_COUNTS, ATTRIBUTE_SET);
    attribute_list_add(attributes, "total_jobs", NULL, "0", ATTRIBUTE_SET);
}

/* The reply as `object: name=value ...`, or the refusal. */
static const char *status(const char *queue, const char *wanted)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) list = attributes_from(wanted);
    g_autoptr(GString) reply = g_string_new(NULL);
    struct batch_request request = {.type = queue ? BATCH_STATUS_QUEUE : BATCH_STATUS_SERVER,
                                    .name = (char *)(queue ? queue : ""),
                                    .attributes = list};

    if (!config_write_status(config, &request, &(struct job_figures){add_figures, NULL}, reply, &error)) {
        ck_assert_uint_eq(reply->len, 0);
        return unit_keep(g_strdup(error->message));
    }

    GString *text = g_string_new(NULL);
    struct dis_reader in = dis_reader_of((struct span){reply->str, reply->len});
    for (uint32_t objects = batch_reply_read(&in).object_count; objects > 0; objects--) {
        struct batch_object_head head = batch_object_read(&in);

        g_string_append_printf(text, "%s%.*s:", text->len ? " " : "", SPAN_ARGS(head.name));
        for (uint32_t i = 0; i < head.attribute_count; i++) {
            struct attribute_view each = attribute_read(&in);
            g_string_append_printf(text, " %.*s%s%.*s=%.*s", SPAN_ARGS(each.name), each.resource.length ? "." : "",
                                   SPAN_ARGS(each.resource), SPAN_ARGS(each.value));
        }
    }
    ck_assert(in.result == DIS_OK && in.at == in.end);
    return unit_keep(g_string_free(text, false));
}

static void restart(void)
{
    config_unref(config);
    config = config_load(store, "head", NULL);
}

START_TEST(a_new_server_has_torques_defaults)
{
    ck_assert_str_eq(status(NULL, ""),
                     "head: server_state=Idle " NO_JOBS " acl_hosts=head log_events=2047 mail_from=adm "
                     "node_check_rate=150 tcp_timeout=300 job_stat_rate=300 poll_jobs=True down_on_error=True "
                     "mom_job_sync=True pbs_version=6.1.3 keep_completed=300 moab_array_compatible=True nppcu=1 "
                     "timeout_for_job_delete=120 timeout_for_job_requeue=120 note_append_on_error=True");
    ck_assert_str_eq(status("", ""), "");
}
END_TEST

static const struct {
    const char *changes;
    const char *shown;
} normal_forms[] = {
    {"scheduling = t", "scheduling=True"},
    {"SCHEDULING = N", "scheduling=False"},
    {"poll_jobs -= true", "poll_jobs=False"},
    {"max_running = +007", "max_running=7"},
    {"keep_completed += 5;keep_completed -= 2", "keep_completed=303"},
    {"next_job_number = 5120", "next_job_number=5120"},
    {"comment = a b;comment += c", "comment=a b,c"},
    {"resources_max.walltime = 3700", "resources_max.walltime=01:01:40"},
    {"resources_max.walltime = 2:1:1:1.6", "resources_max.walltime=49:01:02"},
    {"resources_max.cput = 90:90;resources_max.cput += 30", "resources_max.cput=01:32:00"},
    {"resources_max.mem = 4G", "resources_max.mem=4gb"},
    {"resources_max.mem = 12", "resources_max.mem=12b"},
    {"resources_max.mem = 2KW", "resources_max.mem=2kw"},
    {"resources_max.mem = 4gb;resources_max.mem -= 1mb", "resources_max.mem=4095mb"},
    {"resources_max.mem = 1kw;resources_max.mem += 1kb", "resources_max.mem=9kb"},
    {"resources_max.nodes = 2:ppn=4+n1;resources_max.arch = x", "resources_max.nodes=2:ppn=4+n1 resources_max.arch=x"},
    {"submit_hosts = b, a,,c\n;submit_hosts += d;submit_hosts -= c,absent", "submit_hosts=b,a,d"},
    {"tokens = a\\,b,c'd", "tokens=a\\,b,c\\'d"},
    {"acl_hosts += b.x;acl_hosts += *.x,a.y,zz,-c.x", "acl_hosts=zz,a.y,-c.x,b.x,*.x,head"},
    {"managers = bob@*,alice@head,alice@*.x", "managers=alice@*.x,alice@head,bob@*"},
};

START_TEST(values_are_shown_in_torques_form)
{
    const char *shown = normal_forms[_i].shown;

    set_server(normal_forms[_i].changes);
    ck_assert_str_eq(status(NULL, unit_keep(g_strndup(shown, strcspn(shown, "=")))) + strlen("head: "), shown);
}
END_TEST

static const struct {
    const char *change;
    enum pbs_code code;
    const char *text;
} bad_changes[] = {
    {"no_such = 1", PBSE_NOATTR, "Undefined attribute  no_such"},
    {"total_jobs = 1", PBSE_ATTRRO, "Cannot set attribute, read only or insufficient permission  total_jobs"},
    {"keep_completed = abc", PBSE_BADATVAL, "Illegal attribute or resource value for keep_completed"},
    {"scheduling = yes", PBSE_BADATVAL, "* scheduling"},
    {"max_running = 99999999999999999999", PBSE_BADATVAL, "* max_running"},
    {"keep_completed += 9223372036854775807", PBSE_BADATVAL, "* keep_completed"},
    {"node_check_rate = 0", PBSE_BADATVAL, "* node_check_rate MSG=it must be at least 1"},
    {"tcp_timeout -= 300", PBSE_BADATVAL, "* tcp_timeout MSG=it must be at least 1"},
    {"tcp_incoming_timeout = 99999999999", PBSE_BADATVAL, "* MSG=it must be at most *"},
    {"next_job_number = 100000000", PBSE_EXLIMIT, "Resource limit exceeds allowable*"},
    {"comment = a\nset server managers = eve@*", PBSE_BADATVAL, "*control character"},
    {"comment -= a", PBSE_BADATVAL, "* comment"},
    {"resources_max = 1", PBSE_UNKRESC, "Unknown resource type  resources_max"},
    {"resources_max.nosuch = 1", PBSE_UNKRESC, "Unknown resource type  resources_max.nosuch"},
    {"resources_max.gpus = 1", PBSE_ATTRRO, "* resources_max.gpus"},
    {"resources_max.mem = 1.5gb", PBSE_BADATVAL, "* resources_max.mem"},
    {"resources_max.mem = 9000pb", PBSE_BADATVAL, "* resources_max.mem"},
    {"resources_max.mem -= 1", PBSE_BADATVAL, "* resources_max.mem"},
    {"resources_max.cput = 1:2:3:4:5", PBSE_BADATVAL, "* resources_max.cput"},
    {"resources_max.cput = 1h", PBSE_BADATVAL, "* resources_max.cput"},
    {"resources_max.cput = 9223372036854775807:0", PBSE_BADATVAL, "* resources_max.cput"},
    {"resources_max.nodes = 2:", PBSE_BADATVAL, "* resources_max.nodes"},
    {"acl_hosts += head", PBSE_DUPLIST, "Duplicate entry in list  acl_hosts"},
    {"acl_hosts += n[1", PBSE_BADACLHOST, "* MSG=n[1 is not a host name*"},
    {"managers = bob", PBSE_BADHOST, "* MSG=bob is not of the form user@host"},
    {"default_gpu_mode = fast", PBSE_ATTRTYPE, "Incompatible type*"},
    {"extra_resc = a=b", PBSE_BADATVAL, "*cannot name a resource"},
};

START_TEST(a_bad_change_is_refused_with_all_of_its_request)
{
    const char *before = status(NULL, "");

    ck_assert_int_eq(manage(BATCH_SET, NULL, unit_keep(g_strconcat("mail_from = x;", bad_changes[_i].change, NULL))),
                     bad_changes[_i].code);
    ck_assert_msg(g_pattern_match_simple(bad_changes[_i].text, refusal), "%s", refusal);
    ck_assert_str_eq(status(NULL, ""), before);
    restart();
    ck_assert_str_eq(status(NULL, ""), before);
}
END_TEST

START_TEST(an_unset_setting_is_not_shown_and_has_a_working_value)
{
    set_server("tcp_timeout = 5");
    must(BATCH_UNSET, NULL, "tcp_timeout;down_on_error");
    restart();
    ck_assert_str_eq(status(NULL, "tcp_timeout;down_on_error"), "head:");
    ck_assert_int_eq(config_number(config, "tcp_timeout"), 300);
    ck_assert_int_eq(config_number(config, "tcp_incoming_timeout"), 600);
    ck_assert(!config_flag(config, "down_on_error"));
    ck_assert_ptr_null(config_text(config, "comment"));
}
END_TEST

START_TEST(resources_are_unset_singly_or_all_together)
{
    set_server("resources_max.mem = 1;resources_max.cput = 1;resources_max.file = 1;resources_default.mem = 2");
    must(BATCH_UNSET, NULL, "resources_max.cput");
    ck_assert_str_eq(status(NULL, "resources_max"), "head: resources_max.mem=1b resources_max.file=1b");
    must(BATCH_UNSET, NULL, "resources_max");
    ck_assert_str_eq(status(NULL, "resources_max;resources_default"), "head: resources_default.mem=2b");
}
END_TEST

START_TEST(extra_resources_are_known_while_they_are_declared)
{
    set_server("extra_resc = licence");
    must(BATCH_CREATE, "batch", "resources_default.licence = Two");
    must(BATCH_UNSET, NULL, "extra_resc");
    ck_assert_int_eq(manage(BATCH_SET, "batch", "resources_max.licence = 1"), PBSE_UNKRESC);
    must(BATCH_UNSET, "batch", "resources_default.licence");
    ck_assert_str_eq(status("batch", "resources_default"), "batch:");
}
END_TEST

START_TEST(an_operator_may_do_less_than_a_manager_and_a_user_nothing)
{
    privilege = PRIVILEGE_OPERATOR;
    set_server("scheduling = true");
    ck_assert_int_eq(manage(BATCH_SET, NULL, "managers += eve@head"), PBSE_ATTRRO);
    ck_assert_int_eq(manage(BATCH_SET, NULL, "accept_ordinary_ports = true"), PBSE_ATTRRO);
    ck_assert_int_eq(manage(BATCH_SET, NULL, "accept_unrouted_relays = true"), PBSE_ATTRRO);
    ck_assert_int_eq(manage(BATCH_SET, NULL, "resources_max.nodect = 1"), PBSE_ATTRRO);
    ck_assert_int_eq(manage(BATCH_UNSET, NULL, "acl_hosts"), PBSE_ATTRRO);
    ck_assert_int_eq(manage(BATCH_CREATE, "batch", ""), PBSE_PERM);
    ck_assert_str_eq(refusal, "Unauthorized Request  MSG=error in permissions (PERM_MANAGER)");

    privilege = PRIVILEGE_USER;
    ck_assert_int_eq(manage(BATCH_SET, NULL, "scheduling = false"), PBSE_PERM);
    ck_assert_str_eq(refusal, "Unauthorized Request  MSG=error in permissions (PERM_OPorMGR)");
    ck_assert_str_eq(status(NULL, "server_state"), "head: server_state=Active");
}
END_TEST

START_TEST(queues_survive_a_restart_in_order_with_the_time_of_their_last_change)
{
    must(BATCH_CREATE, "z", "enabled = 1;queue_type = e;req_information_max.memory = 4G");
    must(BATCH_CREATE, "gone", "");
    must(BATCH_CREATE, "a", "");
    must(BATCH_DELETE, "gone", "");
    now = 2000;
    must(BATCH_SET, "z", "priority = 3");
    restart();
    ck_assert_str_eq(status("", ""), "z: queue_type=Execution Priority=3 " NO_JOBS " mtime=2000 enabled=True "
                                     "req_information_max.memory=4gb a: " NO_JOBS " mtime=1000");
}
END_TEST

START_TEST(a_queues_name_must_be_new_short_and_plain)
{
    must(BATCH_CREATE, "batch", "");
    ck_assert_int_eq(manage(BATCH_CREATE, "batch", ""), PBSE_QUEEXIST);
    ck_assert_int_eq(manage(BATCH_CREATE, "sixteen_letters_", ""), PBSE_QUENBIG);
    ck_assert_int_eq(manage(BATCH_CREATE, "../x", ""), PBSE_IVALREQ);
    ck_assert_int_eq(manage(BATCH_SET, "nosuch", "started = 1"), PBSE_UNKQUE);
    ck_assert_int_eq(manage(BATCH_DELETE, "", ""), PBSE_UNKQUE);
    ck_assert_int_eq(manage(BATCH_DELETE, NULL, ""), PBSE_IVALREQ);
    ck_assert_str_eq(status("nosuch", ""), "Unknown queue MSG=cannot locate queue nosuch");
}
END_TEST

START_TEST(a_queues_attributes_must_suit_its_type)
{
    must(BATCH_CREATE, "feed", "");
    ck_assert_int_eq(manage(BATCH_SET, "feed", "enabled = true"), PBSE_QUENOEN);
    ck_assert_int_eq(manage(BATCH_SET, "feed", "queue_type = router"), PBSE_BADATVAL);
    ck_assert_int_eq(manage(BATCH_SET, "feed", "queue_type = R;enabled = true"), PBSE_QUENOEN);
    must(BATCH_SET, "feed", "queue_type = R;route_destinations = batch;enabled = true");
    ck_assert_int_eq(manage(BATCH_SET, "feed", "kill_delay = 3"), PBSE_ATTRTYPE);
    ck_assert_int_eq(manage(BATCH_SET, "feed", "disallowed_types = odd"), PBSE_BADDISALLOWTYPE);
    ck_assert_int_eq(manage(BATCH_SET, "feed", "disallowed_types = batch,batch"), PBSE_DUPLIST);
}
END_TEST

START_TEST(a_change_to_all_queues_reaches_all_or_none)
{
    must(BATCH_CREATE, "ready", "queue_type = e");
    must(BATCH_CREATE, "bare", "");
    must(BATCH_SET, "@head", "started = true");
    ck_assert_int_eq(manage(BATCH_SET, "", "enabled = true"), PBSE_QUENOEN);
    restart();
    ck_assert_str_eq(status("", "started;enabled"), "ready: started=True bare: started=True");
}
END_TEST

START_TEST(a_config_that_somebody_holds_never_changes)
{
    struct config *held = config_ref(config);

    set_server("node_check_rate = 5");
    ck_assert_int_eq(config_number(held, "node_check_rate"), 150);
    ck_assert_int_eq(config_number(config, "node_check_rate"), 5);
    config_unref(held);
}
END_TEST

START_TEST(wanted_attributes_come_once_each_in_the_order_asked)
{
    ck_assert_str_eq(status(NULL, "nppcu;total_jobs;NPPCU"), "head: nppcu=1 total_jobs=0");
    ck_assert_str_eq(status(NULL, "nppcu;no_such"), "Undefined attribute  no_such");
}
END_TEST

START_TEST(lists_and_texts_are_bounded)
{
    g_autoptr(GString) hosts = g_string_new("submit_hosts = ");

    for (int i = 0; i < RULES_MAX_ENTRIES; i++)
        g_string_append_printf(hosts, "n%d,", i);
    set_server(hosts->str);
    ck_assert_int_eq(manage(BATCH_SET, NULL, "submit_hosts += more"), PBSE_BADATVAL);

    const char *text = unit_keep(g_strnfill(RULES_MAX_TEXT_BYTES, 'x'));
    set_server(unit_keep(g_strconcat("comment = ", text, NULL)));
    ck_assert_int_eq(manage(BATCH_SET, NULL, "comment += x"), PBSE_BADATVAL);
}
END_TEST

START_TEST(the_number_of_queues_is_bounded)
{
    struct store_batch *batch = store_batch_new();

    for (int i = 1; i < RULES_MAX_QUEUES; i++)
        store_batch_put(batch, "queue", unit_keep(g_strdup_printf("q%d", i)), NULL);
    ck_assert(store_commit(store, batch, NULL));
    store_batch_free(batch);
    restart();
    must(BATCH_CREATE, "last", "");
    ck_assert_int_eq(manage(BATCH_CREATE, "more", ""), PBSE_EXLIMIT);
}
END_TEST

START_TEST(a_stored_setting_that_is_unknown_stops_the_load)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) attributes = attributes_from("newer = 1");
    struct store_batch *batch = store_batch_new();

    store_batch_put(batch, "queue", "batch", attributes);
    ck_assert(store_commit(store, batch, NULL));
    store_batch_free(batch);
    ck_assert_ptr_null(config_load(store, "head", &error));
    ck_assert_ptr_nonnull(strstr(error->message, "newer"));
}
END_TEST

/* Each case is alice on login7.lab.example, which is also called login7. */
static const struct {
    const char *settings;
    const char *hosts_equiv;
    enum privilege privilege;
} remote_cases[] = {
    {"", NULL, PRIVILEGE_GUEST},
    {"submit_hosts = LOGIN7", NULL, PRIVILEGE_USER},
    {"submit_hosts = login,login77,ogin7", NULL, PRIVILEGE_GUEST},
    {"acl_hosts += *.Lab.example", NULL, PRIVILEGE_USER},
    {"acl_hosts += *.lab.example,-login7.lab.example", NULL, PRIVILEGE_GUEST},
    {"acl_hosts += login[1-7]", NULL, PRIVILEGE_USER},
    {"acl_hosts += login[1-6],login[8-70].lab.example", NULL, PRIVILEGE_GUEST},
    {"managers = alice@login7", NULL, PRIVILEGE_MANAGER},
    {"managers = alice@*", NULL, PRIVILEGE_MANAGER},
    {"managers = alice@log*.example", NULL, PRIVILEGE_MANAGER},
    {"managers = alice@*.other.example", NULL, PRIVILEGE_GUEST},
    {"managers = Alice@login7,alic@login7,alice2@login7,*@login7", NULL, PRIVILEGE_USER},
    {"managers = alice@*,-alice@login7", NULL, PRIVILEGE_USER},
    {"managers = -bob@login7", NULL, PRIVILEGE_GUEST},
    {"operators = alice@login7", NULL, PRIVILEGE_OPERATOR},
    {"operators = alice@login7;managers = alice@login7", NULL, PRIVILEGE_MANAGER},
    {"acl_host_enable = true", NULL, PRIVILEGE_NONE},
    {"acl_host_enable = true;acl_hosts += login7", NULL, PRIVILEGE_USER},
    {"acl_host_enable = true;acl_hosts += +", NULL, PRIVILEGE_USER},
    {"acl_host_enable = true;submit_hosts = login7", NULL, PRIVILEGE_USER},
    {"acl_host_enable = true;submit_hosts = login7;acl_hosts += -login7", NULL, PRIVILEGE_NONE},
    {"acl_host_enable = true;managers = alice@*", NULL, PRIVILEGE_NONE},
    {"acl_host_enable = true;managers = alice@*;acl_hosts += login7", NULL, PRIVILEGE_MANAGER},
    {"", "\xef\xbb\xbfLogin7\r\n", PRIVILEGE_USER},
    {"", "# login7\n\n\tlogin7\talice # why\n", PRIVILEGE_USER},
    {"", "login7 bob\n", PRIVILEGE_GUEST},
    {"", "login7 -alice\nlogin7\n", PRIVILEGE_GUEST},
    {"", "-login7\nlogin7\n", PRIVILEGE_GUEST},
    {"", "+\n+@all\n", PRIVILEGE_GUEST},
};

START_TEST(a_remote_client_gets_what_its_host_and_name_are_listed_for)
{
    struct client_identity client = {.user = "alice",
                                     .host_names = (const char *[]){"login7.lab.example", "login7", NULL},
                                     .hosts_equiv = remote_cases[_i].hosts_equiv};

    set_server(remote_cases[_i].settings);
    ck_assert_int_eq(access_privilege(config, &client), remote_cases[_i].privilege);
}
END_TEST

START_TEST(root_is_a_manager_on_the_servers_host_alone)
{
    struct client_identity root = {.user = "root", .host_names = (const char *[]){"n1", NULL}, .is_server_user = true};

    ck_assert_int_eq(access_privilege(config, &root), PRIVILEGE_GUEST);
    set_server("acl_host_enable = true;acl_hosts = -n1;managers = -root@n1");
    root.on_node = true;
    ck_assert_int_eq(access_privilege(config, &root), PRIVILEGE_USER);
    root.on_node = false;
    root.on_server_host = true;
    ck_assert_int_eq(access_privilege(config, &root), PRIVILEGE_MANAGER);
    root.is_server_user = false;
    ck_assert_int_eq(access_privilege(config, &root), PRIVILEGE_USER);
}
END_TEST

START_TEST(a_refused_host_is_told_which_setting_would_let_it_in)
{
    privilege = PRIVILEGE_GUEST;
    ck_assert_int_eq(manage(BATCH_SET, NULL, "comment = x"), PBSE_PERM);
    ck_assert_ptr_nonnull(strstr(refusal, "submit_hosts"));
    privilege = PRIVILEGE_NONE;
    ck_assert_int_eq(manage(BATCH_SET, NULL, "comment = x"), PBSE_BADHOST);
    ck_assert_ptr_nonnull(strstr(refusal, "acl_hosts"));
}
END_TEST

START_TEST(the_jobs_figures_take_their_places_in_the_listing)
{
    must(BATCH_CREATE, "busy", "max_running = 1;Priority = 2;kill_delay = 3");
    ck_assert_str_eq(status("busy", ""), "busy: Priority=2 " NO_JOBS " max_running=1 mtime=1000 "
                                         "resources_assigned.nodect=2 resources_assigned.mem=1gb kill_delay=3");
    set_server("next_job_number = 5");
    next_job_number = "9";
    ck_assert_str_eq(status(NULL, "next_job_number"), "head: next_job_number=9");
}
END_TEST

START_TEST(a_queue_is_found_only_by_its_name)
{
    must(BATCH_CREATE, "batch", "Priority = 2");
    ck_assert_str_eq(settings_get(config_queue(config, "batch"), "Priority", NULL), "2");
    ck_assert_ptr_null(config_queue(config, "bat"));
    ck_assert_ptr_null(config_queue(config, ""));
}
END_TEST

START_TEST(the_only_scheduler_to_name_is_builtin)
{
    ck_assert_int_eq(manage(BATCH_SET, NULL, "scheduler = maui"), PBSE_BADATVAL);
    set_server("scheduler = builtin");
    privilege = PRIVILEGE_OPERATOR;
    ck_assert_int_eq(manage(BATCH_UNSET, NULL, "scheduler"), PBSE_ATTRRO);
}
END_TEST

START_TEST(unset_job_settings_act_as_their_defaults)
{
    must(BATCH_UNSET, NULL, "keep_completed;job_stat_rate");
    ck_assert_int_eq(config_number(config, "keep_completed"), 300);
    ck_assert_int_eq(config_number(config, "job_stat_rate"), 300);
    ck_assert_int_eq(config_number(config, "job_lost_timeout"), 3600);
}
END_TEST

static const struct {
    enum batch_command command;
    enum batch_object object;
    const char *attributes, *warning;
} warnings[] = {
    {BATCH_SET, BATCH_SERVER, "moab_array_compatible = True;nppcu = 1;log_level = 3;job_nanny = f;comment = a", NULL},
    {BATCH_SET, BATCH_SERVER, "Job_Nanny = True", "job_nanny is stored but not enforced"},
    {BATCH_UNSET, BATCH_SERVER, "job_nanny = True", NULL},
    {BATCH_SET, BATCH_SERVER, "nppcu = 0;tokens = a:1;tokens += b:1", "nppcu, tokens are stored but not enforced"},
    {BATCH_SET, BATCH_QUEUE, "resources_max.walltime = 60;resources_default.nodes = 1", NULL},
    {BATCH_CREATE, BATCH_QUEUE, "resources_default.qos = high;is_transit = y",
     "is_transit is stored but not enforced; resources_default.qos is stored, but only an outside scheduler acts on "
     "it"},
};

START_TEST(a_setting_that_is_not_enforced_says_so)
{
    g_autoptr(GPtrArray) list = attributes_from(warnings[_i].attributes);
    g_autofree char *warning = config_warning(
        &(struct batch_request){.command = warnings[_i].command, .object = warnings[_i].object, .attributes = list});

    ck_assert_pstr_eq(warning, warnings[_i].warning);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_new_server_has_torques_defaults);
    tcase_add_loop_test(tests, values_are_shown_in_torques_form, 0, G_N_ELEMENTS(normal_forms));
    tcase_add_loop_test(tests, a_bad_change_is_refused_with_all_of_its_request, 0, G_N_ELEMENTS(bad_changes));
    tcase_add_test(tests, an_unset_setting_is_not_shown_and_has_a_working_value);
    tcase_add_test(tests, resources_are_unset_singly_or_all_together);
    tcase_add_test(tests, extra_resources_are_known_while_they_are_declared);
    tcase_add_test(tests, an_operator_may_do_less_than_a_manager_and_a_user_nothing);
    tcase_add_test(tests, queues_survive_a_restart_in_order_with_the_time_of_their_last_change);
    tcase_add_test(tests, a_queues_name_must_be_new_short_and_plain);
    tcase_add_test(tests, a_queues_attributes_must_suit_its_type);
    tcase_add_test(tests, a_change_to_all_queues_reaches_all_or_none);
    tcase_add_test(tests, a_config_that_somebody_holds_never_changes);
    tcase_add_test(tests, wanted_attributes_come_once_each_in_the_order_asked);
    tcase_add_test(tests, lists_and_texts_are_bounded);
    tcase_add_test(tests, the_number_of_queues_is_bounded);
    tcase_add_test(tests, a_stored_setting_that_is_unknown_stops_the_load);
    tcase_add_loop_test(tests, a_remote_client_gets_what_its_host_and_name_are_listed_for, 0,
                        G_N_ELEMENTS(remote_cases));
    tcase_add_test(tests, root_is_a_manager_on_the_servers_host_alone);
    tcase_add_test(tests, a_refused_host_is_told_which_setting_would_let_it_in);
    tcase_add_test(tests, the_jobs_figures_take_their_places_in_the_listing);
    tcase_add_test(tests, a_queue_is_found_only_by_its_name);
    tcase_add_test(tests, the_only_scheduler_to_name_is_builtin);
    tcase_add_test(tests, unset_job_settings_act_as_their_defaults);
    tcase_add_loop_test(tests, a_setting_that_is_not_enforced_says_so, 0, G_N_ELEMENTS(warnings));
}
