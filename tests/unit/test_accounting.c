#include "accounting/accounting.h"
#include "unit.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOON = 1700049600, DAY = 24 * 60 * 60 };

#define TODAY "accounting/20231115"
#define STAMP "11/15/2023 12:00:00"
#define QUEUED STAMP ";Q;7.head;queue=batch\n"
#define DELETED STAMP ";D;7.head;requestor=bob@head\n"
#define START "user=ann group=lab jobname=sim queue=batch ctime=1 qtime=2 etime=3 start_count=1 start=4 owner=ann@head "

static struct store *store;
static struct accounting *accounting;
static struct job *job;

static void set_up(void)
{
    static const struct {
        enum job_attribute attribute;
        const char *value;
    } values[] = {{JOB_EUSER, "ann"},
                  {JOB_EGROUP, "lab"},
                  {JOB_NAME, "sim"},
                  {JOB_QUEUE, "batch"},
                  {JOB_CTIME, "1"},
                  {JOB_QTIME, "2"},
                  {JOB_ETIME, "3"},
                  {JOB_START_TIME, "4"},
                  {JOB_START_COUNT, "1"},
                  {JOB_OWNER, "ann@head"},
                  {JOB_EXEC_HOST, "n1/0-1+n2/3"}};

    setenv("TZ", "UTC", 1);
    tzset();
    store = store_open(unit_path("store"), STORE_READ_WRITE, NULL);
    accounting = accounting_open(store, unit_path("accounting"), NULL, NULL);
    job = job_new();
    job_set_id(job, (struct job_key){7, JOB_PLAIN}, "head");
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        job_set(job, values[i].attribute, values[i].value);
}

static void tear_down(void)
{
    accounting_close(accounting);
    store_close(store);
    job_unref(job);
}

static void record_at(time_t now, enum accounting_type type, const char *text, bool list_each_slot)
{
    struct store_batch *batch = store_batch_new();

    accounting_add(accounting, batch, type, job, text, list_each_slot, now);
    ck_assert(store_commit(store, batch, NULL));
    accounting_end_batch(accounting, true);
    store_batch_free(batch);
}

static void record(enum accounting_type type, const char *text)
{
    record_at(NOON, type, text, false);
}

static void settle(const char *keep_days)
{
    struct store_batch *batch = store_batch_new();
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    struct batch_request request = {.command = BATCH_SET, .object = BATCH_SERVER, .attributes = attributes};
    struct config *plain = config_load(store, "head", NULL);

    attribute_list_add(attributes, "accounting_keep_days", NULL, keep_days, ATTRIBUTE_SET);

    struct config *config = config_change(plain, &request, PRIVILEGE_MANAGER, NOON, batch, NULL);
    accounting_settle(accounting, config, NOON);
    config_unref(config);
    config_unref(plain);
    store_batch_free(batch);
}

static bool copy_record(void *batch, const char *name, const GPtrArray *attributes, GError **error G_GNUC_UNUSED)
{
    store_batch_put(batch, "accounting", name, attributes);
    return true;
}

/* Starts again with what the store holds now, and with `left` in the file. */
static void crash_leaving(const char *left, size_t length)
{
    struct store_batch *batch = store_batch_new();

    ck_assert(store_load(store, "accounting", copy_record, batch, NULL));
    accounting_close(accounting);
    ck_assert(store_commit(store, batch, NULL));
    store_batch_free(batch);
    ck_assert(g_file_set_contents(unit_path(TODAY), left, (gssize)length, NULL));
    accounting = accounting_open(store, unit_path("accounting"), NULL, NULL);
}

START_TEST(start_and_end_have_torques_form)
{
    job_set_field(job, JOB_RESOURCES, "walltime", "01:00:00", true);
    record(ACCOUNT_STARTED, NULL);
    job_set(job, JOB_SESSION_ID, "99");
    job_set(job, JOB_EXIT_STATUS, "271");
    job_set_field(job, JOB_RESOURCES_USED, "cput", "01:01:01", false);
    job_set_field(job, JOB_RESOURCES_USED, "walltime", "00:00:05", false);
    record_at(NOON, ACCOUNT_ENDED, NULL, true);
    ck_assert_str_eq(unit_read(TODAY),
                     STAMP ";S;7.head;" START "exec_host=n1/0-1+n2/3 Resource_List.walltime=01:00:00 \n" STAMP
                           ";E;7.head;" START "exec_host=n1/0+n1/1+n2/3 Resource_List.walltime=01:00:00 session=99 "
                           "total_execution_slots=3 unique_node_count=2 end=1700049600 Exit_status=271 "
                           "resources_used.cput=3661 resources_used.walltime=00:00:05\n");
}
END_TEST

START_TEST(text_cannot_forge_a_field_or_a_line)
{
    record(ACCOUNT_ABORTED, "a user=root\n;E\t\xe2\x80\xa8 caf\xc3\xa9\xff");
    record(ACCOUNT_RERUN, NULL);
    ck_assert_str_eq(unit_read(TODAY),
                     STAMP ";A;7.head;reason=a_user=root__E___caf\xc3\xa9\xff\n" STAMP ";R;7.head;\n");
}
END_TEST

START_TEST(a_batch_that_fails_leaves_no_record)
{
    struct store_batch *batch = store_batch_new();

    accounting_add(accounting, batch, ACCOUNT_DELETED, job, "bob@head", false, NOON);
    accounting_end_batch(accounting, false);
    store_batch_free(batch);
    record(ACCOUNT_QUEUED, NULL);
    crash_leaving("", 0);
    ck_assert_str_eq(unit_read(TODAY), QUEUED);
}
END_TEST

/* The first line is settled, and is the same as the next two. */
START_TEST(a_crash_in_any_line_leaves_each_record_once)
{
    static const char whole[] = QUEUED QUEUED QUEUED DELETED;

    for (size_t length = strlen(QUEUED); length < sizeof(whole); length += 3) {
        unit_write(TODAY, QUEUED);
        record(ACCOUNT_QUEUED, NULL);
        record(ACCOUNT_QUEUED, NULL);
        record(ACCOUNT_DELETED, "bob@head");
        crash_leaving(whole, length);
        ck_assert_str_eq(unit_read(TODAY), whole);
    }
}
END_TEST

START_TEST(a_record_that_was_written_whole_is_not_repeated)
{
    record(ACCOUNT_QUEUED, NULL);
    crash_leaving(QUEUED, strlen(QUEUED));
    ck_assert_str_eq(unit_read(TODAY), QUEUED);
}
END_TEST

START_TEST(a_hole_from_a_power_cut_is_filled)
{
    record(ACCOUNT_QUEUED, NULL);
    record(ACCOUNT_DELETED, "bob@head");
    crash_leaving("11/\0\0\0\n" DELETED, 7 + strlen(DELETED));
    ck_assert_str_eq(unit_read(TODAY), QUEUED DELETED);
}
END_TEST

START_TEST(a_line_that_someone_else_left_open_is_ended)
{
    unit_write(TODAY, "torn");
    record(ACCOUNT_QUEUED, NULL);
    crash_leaving("torn\n11/", 8);
    ck_assert_str_eq(unit_read(TODAY), "torn\n" QUEUED);
}
END_TEST

START_TEST(records_wait_while_their_file_cannot_be_written)
{
    ck_assert_int_eq(mkdir(unit_path(TODAY), 0700), 0);
    record(ACCOUNT_QUEUED, NULL);
    settle("0");
    record(ACCOUNT_DELETED, "bob@head");
    ck_assert_int_eq(rmdir(unit_path(TODAY)), 0);
    settle("0");
    ck_assert_str_eq(unit_read(TODAY), QUEUED DELETED);
    crash_leaving("", 0);
    ck_assert_str_eq(unit_read(TODAY), "");
}
END_TEST

START_TEST(each_day_has_its_file_until_it_is_too_old)
{
    unit_write("accounting/20231101.gz", "kept");
    record_at(NOON - 3 * DAY, ACCOUNT_QUEUED, NULL, false);
    record_at(NOON - 2 * DAY, ACCOUNT_QUEUED, NULL, false);
    settle("0");
    ck_assert_ptr_nonnull(unit_read("accounting/20231112"));
    settle("2");
    ck_assert_ptr_null(unit_read("accounting/20231112"));
    ck_assert_str_eq(unit_read("accounting/20231113"), "11/13/2023 12:00:00;Q;7.head;queue=batch\n");
    ck_assert_str_eq(unit_read("accounting/20231101.gz"), "kept");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, start_and_end_have_torques_form);
    tcase_add_test(tests, text_cannot_forge_a_field_or_a_line);
    tcase_add_test(tests, a_batch_that_fails_leaves_no_record);
    tcase_add_test(tests, a_crash_in_any_line_leaves_each_record_once);
    tcase_add_test(tests, a_record_that_was_written_whole_is_not_repeated);
    tcase_add_test(tests, a_hole_from_a_power_cut_is_filled);
    tcase_add_test(tests, a_line_that_someone_else_left_open_is_ended);
    tcase_add_test(tests, records_wait_while_their_file_cannot_be_written);
    tcase_add_test(tests, each_day_has_its_file_until_it_is_too_old);
}
