#include "config/settings.h"
#include "jobs/job_store.h"
#include "jobs/numbers.h"
#include "migrate/import.h"
#include "migrate/torque_job.h"
#include "unit.h"

#include <unistd.h>

#define assert_has(text, part) ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

enum { QUEUED = 110, HELD = 220, DEPENDENT = 222, RUNNING = 442, COMPLETE = 659 }; /* a state, then a substate */

static struct store *store;
static struct config *config;
static GPtrArray *jobs;

#define formatted(...) unit_keep(g_strdup_printf(__VA_ARGS__))

static void write_server(const char *attributes)
{
    unit_write("serverdb",
               formatted("<server_db><nextjobid>20</nextjobid><attributes>%s</attributes></server_db>", attributes));
}

static void set_up(void)
{
    store = store_open(unit_path("store"), STORE_READ_WRITE, NULL);
    write_server("<resources_default>\t<pmem>1gb</pmem>\n</resources_default>");
    unit_write("queues/work", "<queue><name>work</name><attributes><queue_type>Execution</queue_type>"
                              "<total_jobs>9</total_jobs><resources_default><walltime>90</walltime><nodes>2</nodes>"
                              "</resources_default><enabled>1</enabled></attributes></queue>");
}

static void tear_down(void)
{
    g_clear_pointer(&jobs, g_ptr_array_unref);
    g_clear_pointer(&config, config_unref);
    store_close(store);
}

static void write_job(const char *file, const char *id, int standing, const char *attributes)
{
    unit_write(formatted("jobs/%s", file),
               formatted("<?xml version=\"1.0\"?>\n<job><state>%d</state><substate>%d</substate>"
                         "<server_flags>1</server_flags><jobid>%s</jobid><queue>work</queue>"
                         "<mom_address>2130706434</mom_address><attributes><Job_Name>j</Job_Name>"
                         "<Job_Owner>ann@h</Job_Owner><euser>ann</euser><Output_Path>h:/o</Output_Path>"
                         "<Error_Path>/dev/null</Error_Path>%s</attributes></job>\n",
                         standing / 100, standing % 100, id, attributes));
}

static void write_array(int slot_limit, int last_made)
{
    unit_write("arrays/5.h.AR", formatted("<array><number_jobs>6</number_jobs><slot_limit>%d</slot_limit>"
                                          "<number_cloned>1</number_cloned><number_started>2</number_started>"
                                          "<number_successful>1</number_successful>"
                                          "<highest_id_created>%d</highest_id_created></array>",
                                          slot_limit, last_made));
    write_job("5.h.TA", "5[].h", QUEUED,
              "<job_array_request>8-9,1-4%2</job_array_request><Variable_List>A=1</Variable_List>"
              "<depend>afterok:1.h</depend>");
}

/* The notes, or "failed: " and the message. */
static const char *import(void)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    if (!import_torque_home(store, unit_path(""), "h", notes, &error))
        g_string_printf(notes, "failed: %s", error->message);
    g_clear_pointer(&jobs, g_ptr_array_unref);
    g_clear_pointer(&config, config_unref);
    jobs = job_store_load(store, NULL);
    config = config_load(store, "h", NULL);
    return unit_keep(g_strdup(notes->str));
}

static const struct job *job_at(guint place)
{
    ck_assert_uint_lt(place, jobs->len);
    return jobs->pdata[place];
}

static const char *listing(void)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < jobs->len; i++)
        g_string_append_printf(out, "%s=%s ", job_at(i)->id, phases[job_at(i)->phase].name);
    return unit_keep(g_string_free(out, FALSE));
}

START_TEST(settings_come_over_as_they_were)
{
    write_server("<pbs_version>4.2.10</pbs_version><scheduling>1</scheduling><comment>caf\xe9 &lt;\xc3\xa9</comment>"
                 "<resources_max><lic>2</lic></resources_max><extra_resc>lic</extra_resc>"
                 "<next_job_number>20</next_job_number>");
    assert_has(import(), "imported from Torque 4.2.10: 1 queues, 0 jobs");
    ck_assert_str_eq(config_text(config, "comment"), "caf\xe9 <\xc3\xa9");
    ck_assert(config_flag(config, "scheduling") && config_flag(config, "list_each_slot"));
    ck_assert_ptr_null(settings_get(config_server(config), "down_on_error", NULL));
    ck_assert_ptr_null(config_text(config, "next_job_number"));
    ck_assert_str_eq(settings_get(config_server(config), "resources_max", "lic"), "2");
    ck_assert_str_eq(settings_get(config_queue(config, "work"), "resources_default", "walltime"), "00:01:30");
}
END_TEST

START_TEST(a_refused_setting_is_a_note_unless_it_keeps_someone_out)
{
    write_server("<acl_hosts>a,-b*c*</acl_hosts>");
    assert_has(import(), "failed: ");
    assert_has(import(), "serverdb: acl_hosts = -b*c* is refused");
    write_server("<tcp_timeout>0</tcp_timeout><managers>nohost,bob@h</managers><cray_enabled>true</cray_enabled>");

    const char *notes = import();
    assert_has(notes, "tcp_timeout = 0 is left out");
    assert_has(notes, "managers = nohost is left out");
    assert_has(notes, "cray_enabled is stored but not enforced");
    ck_assert_str_eq(config_text(config, "managers"), "bob@h");
}
END_TEST

START_TEST(a_job_gets_back_what_torque_does_not_save)
{
    write_job("3/23.h.JB", "23.h", DEPENDENT,
              "<Hold_Types>5</Hold_Types><Rerunable>0</Rerunable><egroup flags=\"5\">lab</egroup>"
              "<depend>beforeok:9.h,afterok:1.h@h\\:15001:2.h@h,on:2</depend><odd>1</odd>"
              "<Variable_List>A=x,y &quot;z,B=1\n2</Variable_List><Resource_List><pmem>2gb</pmem></Resource_List>");
    assert_has(import(), "1 of the jobs, such as 23.h, had the attribute odd");

    const struct job *job = job_at(0);
    ck_assert_str_eq(job_get(job, JOB_HOLD_TYPES), "u");
    ck_assert_str_eq(job_get(job, JOB_DEPEND), "afterok:1.h:2.h,on:2");
    ck_assert_str_eq(job_get(job, JOB_RERUNABLE), "False");
    ck_assert_str_eq(job_get(job, JOB_VARIABLES), "A=x\\,y \\\"z,B=1\\\n2");
    ck_assert_str_eq(job_resource(job, "pmem"), "2gb");
    ck_assert_str_eq(job_resource(job, "nodect"), "2");
    ck_assert(job_find(job, JOB_RESOURCES, "walltime")->is_default && job_find(job, JOB_EGROUP, NULL)->is_default);

    struct numbers *numbers = numbers_load(store, NULL);
    ck_assert_uint_eq(numbers_next(numbers), 24);
    ck_assert(numbers_were_issued(numbers, 0) && !numbers_were_issued(numbers, 24));
    numbers_free(numbers);
}
END_TEST

START_TEST(each_of_torques_states_has_its_phase)
{
    static const int standings[] = {0, 1, 415, 440, RUNNING, 443, 552, 561, 655, COMPLETE};

    for (size_t i = 0; i < G_N_ELEMENTS(standings); i++)
        write_job(formatted("%zu.JB", i), formatted("%zu", i), standings[i], "<exec_host>a/0+a/1+b/0</exec_host>");
    assert_has(import(), "were still being submitted");
    ck_assert_str_eq(listing(),
                     "1=queued 2=queued 3=starting 4=running 5=suspended 6=exiting 7=queued 8=aborted 9=complete ");
    ck_assert_ptr_null(job_get(job_at(1), JOB_EXEC_HOST));
    ck_assert_str_eq(job_get(job_at(3), JOB_EXEC_HOST), "a/0-1+b/0");
    ck_assert_str_eq(job_get(job_at(3), JOB_MOM_ADDRESS), "127.0.0.2");
}
END_TEST

START_TEST(a_job_that_cannot_run_as_it_was_meant_to_is_held)
{
    write_job("1.JB", "1", HELD, "<Hold_Types>4</Hold_Types><depend>syncwith:2</depend>");
    write_job("2.JB", "2", RUNNING, "");
    write_job("3.JB", "3", QUEUED, "<Variable_List></Variable_List>");
    write_job("4.JB", "4", QUEUED, "<Resource_List><nodes>1:ppn=x</nodes></Resource_List>");
    assert_has(import(), "held until `qrls -h s`");
    ck_assert_str_eq(listing(), "1=held 2=held 3=held 4=held ");
}
END_TEST

START_TEST(an_array_gets_the_members_that_torque_had_yet_to_make)
{
    write_array(2, 1);
    write_job("5-9.h.JB", "5[9].h", RUNNING,
              "<exec_host>a/0</exec_host><Variable_List>PBS_ARRAYID=9,A=1</Variable_List>");
    write_job("5-1.h.JB", "5[1].h", HELD, "<Hold_Types>16</Hold_Types><Variable_List>B=2</Variable_List>");
    assert_has(import(), "5 jobs (1 on nodes, 0 completed), 1 arrays");
    ck_assert_str_eq(listing(), "5[].h=queued 5[1].h=queued 5[2].h=held 5[3].h=held 5[4].h=held 5[9].h=running ");
    ck_assert_int_eq(job_number(job_at(0), JOB_ARRAY_SUCCEEDED), 1);
    ck_assert_int_eq(job_number(job_at(0), JOB_ARRAY_FAILED), 0);
    ck_assert_str_eq(job_get(job_at(1), JOB_VARIABLES), "B=2");
    ck_assert_ptr_null(job_get(job_at(5), JOB_VARIABLES));
    ck_assert_str_eq(job_get(job_at(2), JOB_OUTPUT_PATH), "h:/o-2");
    ck_assert_str_eq(job_get(job_at(2), JOB_ERROR_PATH), "/dev/null");
    ck_assert(job_flag(job_at(2), JOB_SLOT_HELD) && !job_get(job_at(2), JOB_DEPEND));
}
END_TEST

START_TEST(every_bad_file_is_named_and_nothing_is_imported)
{
    write_job("1.h.JB", "1.h", QUEUED, "");
    write_job("1/1.h.JB", "1.h", QUEUED, "");
    write_job("2.h.JB", "2.h", QUEUED, "<ctime>soon</ctime>");
    write_job("6-1.h.JB", "6[1].h", QUEUED, "");
    unit_write("jobs/3.h.JB", "");
    unit_write("jobs/4.h.JB", "<job><state>1</sta");
    write_array(0, 1);
    unlink(unit_path("arrays/5.h.AR"));

    const char *message = import();
    assert_has(message, "1/1.h.JB: ");
    assert_has(message, "2.h.JB: its ctime");
    assert_has(message, "3.h.JB: the file is empty");
    assert_has(message, "4.h.JB: ");
    assert_has(message, "5.h.AR: cannot read");
    assert_has(message, "6-1.h.JB: the .TA file");
    ck_assert_uint_eq(jobs->len, 0);
    ck_assert_ptr_null(config_queue(config, "work"));
}
END_TEST

START_TEST(queues_without_a_serverdb_stop_the_start)
{
    unlink(unit_path("serverdb"));
    assert_has(import(), "serverdb: missing");
}
END_TEST

START_TEST(a_rewritten_job_file_shows_that_torque_has_run)
{
    write_job("1.h.JB", "1.h", QUEUED, "<mtime>1</mtime>");
    import();
    ck_assert_str_eq(import(), "");
    write_job("1.h.JB", "1.h", QUEUED, "<mtime>2</mtime>");
    assert_has(import(), "Torque has run in this home");
    unlink(unit_path("serverdb"));
    ck_assert_str_eq(import(), "");
}
END_TEST

static void add_image(GByteArray *image, const char *name, const char *value)
{
    guint name_size = (guint)strlen(name) + 1, value_size = (guint)strlen(value) + 1;
    int32_t head[22] = {[16] = *name ? (int32_t)(sizeof(head) + name_size + value_size) : -711,
                        (int32_t)name_size,
                        0,
                        (int32_t)value_size};

    g_byte_array_append(image, (const guint8 *)head, sizeof(head));
    if (*name)
        g_byte_array_append(g_byte_array_append(image, (const guint8 *)name, name_size), (const guint8 *)value,
                            value_size);
}

START_TEST(a_job_of_torque_4_is_read_only_if_it_is_whole)
{
    int32_t head[560] = {0x20302, 5, 52, 32, [557] = 3};
    g_autoptr(GByteArray) image = g_byte_array_new();
    struct torque_job job;

    g_stpcpy((char *)head + 40, "7.h");
    g_stpcpy((char *)head + 1149, "work");
    g_byte_array_append(image, (const guint8 *)head, sizeof(head));
    for (const char *const *name =
             (const char *const[]){"Job_Name", "Job_Owner", "Output_Path", "Error_Path", "exec_host", NULL};
         *name; name++)
        add_image(image, *name, "n/0");
    add_image(image, "Variable_List", "A=1\\\n2\nB=x\\,y\n");
    add_image(image, "", "");
    for (guint length = 0; length < image->len; length++)
        ck_assert_ptr_null(torque_file_parse((struct span){(const char *)image->data, length}, "job", NULL));

    g_autoptr(TorqueFile) file = torque_file_parse((struct span){(const char *)image->data, image->len}, "job", NULL);
    ck_assert(torque_job_convert(&job, file, false, NULL));
    ck_assert(job.has_script && job.draft->phase == PHASE_EXITING && job_flag(job.draft, JOB_MOM_IS_OLD));
    ck_assert_str_eq(job_get(job.draft, JOB_EXIT_STATUS), "3");
    ck_assert_str_eq(job_get(job.draft, JOB_VARIABLES), "A=1\\\n2,B=x\\,y");
    torque_job_clear(&job);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, settings_come_over_as_they_were);
    tcase_add_test(tests, a_refused_setting_is_a_note_unless_it_keeps_someone_out);
    tcase_add_test(tests, a_job_gets_back_what_torque_does_not_save);
    tcase_add_test(tests, each_of_torques_states_has_its_phase);
    tcase_add_test(tests, a_job_that_cannot_run_as_it_was_meant_to_is_held);
    tcase_add_test(tests, an_array_gets_the_members_that_torque_had_yet_to_make);
    tcase_add_test(tests, every_bad_file_is_named_and_nothing_is_imported);
    tcase_add_test(tests, queues_without_a_serverdb_stop_the_start);
    tcase_add_test(tests, a_rewritten_job_file_shows_that_torque_has_run);
    tcase_add_test(tests, a_job_of_torque_4_is_read_only_if_it_is_whole);
}
