#include "accounting/letter.h"
#include "accounting/sendmail.h"
#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static struct config *config;
static struct job *job;

static void set_up(void)
{
    struct store *store = store_open(unit_path("none"), STORE_READ_ONLY, NULL);

    config = config_load(store, "head", NULL);
    store_close(store);
    job = job_new();
    job_set_id(job, (struct job_key){7, JOB_PLAIN}, "head");
    job_set(job, JOB_NAME, "sim");
    job_set(job, JOB_OWNER, "ann@login");
    job_set(job, JOB_EUSER, "ann");
    job_set(job, JOB_OUTPUT_PATH, "h:/o");
    job_set(job, JOB_ERROR_PATH, "h:/e");
}

static void tear_down(void)
{
    config_unref(config);
    job_unref(job);
}

static void set(const char *name, const char *value)
{
    struct store_batch *batch = store_batch_new();
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    struct batch_request request = {.command = BATCH_SET, .object = BATCH_SERVER, .attributes = attributes};
    struct config *old = config;

    attribute_list_add(attributes, name, NULL, value, ATTRIBUTE_SET);
    config = config_change(old, &request, PRIVILEGE_MANAGER, 0, batch, NULL);
    ck_assert_ptr_nonnull(config);
    config_unref(old);
    store_batch_free(batch);
}

/* A letter for each event that is mailed, in the order of enum mail_event. */
static const char *mailed_with(const char *points)
{
    GString *events = g_string_new(NULL);

    job_set(job, JOB_MAIL_POINTS, points);
    for (int event = MAIL_BEGUN; event <= MAIL_STAGE_IN_FAILED; event++)
        if (letter_is_wanted(config, job, event))
            g_string_append_c(events, "beads"[event]);
    return unit_keep(g_string_free(events, FALSE));
}

static const char *recipients(void)
{
    g_auto(GStrv) list = letter_recipients(config, job);

    return unit_keep(g_strjoinv(" ", list));
}

static const char *program(const char *script)
{
    const char *path =
        unit_write("sendmail", unit_keep(g_strdup_printf("#!/bin/sh\ncd '%s'\n%s\n", unit_path(""), script)));

    ck_assert_int_eq(chmod(path, 0700), 0);
    return path;
}

static const char *failure_of(const char *path, int limit_ms)
{
    g_autoptr(GError) error = NULL;

    return sendmail_run(path, "adm", (char *[]){"a@x", "b", NULL}, "100%\n", limit_ms, &error)
               ? ""
               : unit_keep(g_strdup(error->message));
}

START_TEST(mail_points_choose_the_events)
{
    ck_assert_str_eq(mailed_with("be"), "beads");
    ck_assert_str_eq(mailed_with("n"), "ads");
    ck_assert_str_eq(mailed_with("p"), "");
    set("no_mail_force", "true");
    ck_assert_str_eq(mailed_with(NULL), "a");
    ck_assert_str_eq(mailed_with("n"), "");
    ck_assert_str_eq(mailed_with("bf"), "b");
    job_set(job, JOB_EXIT_STATUS, "3");
    ck_assert_str_eq(mailed_with("f"), "eads");
    set("mail_domain", "Never");
    ck_assert_str_eq(mailed_with("abe"), "");
}
END_TEST

START_TEST(only_plain_addresses_get_mail)
{
    ck_assert_str_eq(recipients(), "ann@login");
    set("mail_domain", "example.org");
    ck_assert_str_eq(recipients(), "ann@example.org");
    job_set(job, JOB_MAIL_USERS, "-Xlog, a+b@x ,|cat,/tmp/f,c\nBcc: d,,e");
    ck_assert_str_eq(recipients(), "a+b@x e");
}
END_TEST

START_TEST(the_standard_letter_has_torques_words)
{
    job_set(job, JOB_EXEC_HOST, "n1/0");
    job_set(job, JOB_EXIT_STATUS, "0");
    job_set(job, JOB_JOIN_PATH, "oe");
    job_set_field(job, JOB_RESOURCES_USED, "mem", "4kb", false);
    ck_assert_str_eq(unit_keep(letter_compose(config, job, MAIL_ENDED, NULL)),
                     "To: ann@login\nSubject: PBS JOB 7.head\nPrecedence: bulk\n\nPBS Job Id: 7.head\nJob Name:   sim\n"
                     "Exec host:  n1/0\nExecution terminated\nExit_status=0\nresources_used.mem=4kb\n"
                     "Error_Path: h:/o\nOutput_Path: h:/o\n");
}
END_TEST

START_TEST(text_in_a_format_cannot_add_a_header_or_end_the_letter)
{
    set("mail_subject_fmt", "%j: %d %z%");
    set("mail_body_fmt", "%r\\n%d\\t%R\\");
    job_set_field(job, JOB_RESOURCES, "nodes", "2", false);
    ck_assert_str_eq(unit_keep(letter_compose(config, job, MAIL_DELETED, "%i\nBcc: x\n.\n")),
                     "To: ann@login\nSubject: sim: %i Bcc: x .  %z%\nPrecedence: bulk\n\n"
                     "job deleted\n%i\nBcc: x\n .\n\tResources Requested Summary\n\tnodes=2\n\\");
}
END_TEST

START_TEST(sendmail_gets_the_letter_and_nothing_of_the_server)
{
    const char *path = program("echo \"$*\" >seen; cat >>seen; test -e /proc/$$/fd/50 && exit 7; kill -USR1 $$");
    int file = open("/dev/null", O_RDONLY);
    sigset_t blocked;

    ck_assert_int_eq(dup2(file, 50), 50);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR1, SIG_IGN);
    ck_assert_ptr_nonnull(strstr(failure_of(path, 60000), "was ended by signal"));
    ck_assert_str_eq(unit_read("seen"), "-f adm a@x b\n100%\n");
    close(file);
    close(50);
}
END_TEST

START_TEST(a_sendmail_that_is_missing_fails_or_hangs_is_named)
{
    ck_assert_ptr_nonnull(strstr(failure_of(unit_path("none"), 60000), "none: No such file"));
    ck_assert_ptr_nonnull(strstr(failure_of(program("exit 75"), 60000), "sendmail exited with 75"));
    ck_assert_ptr_nonnull(strstr(failure_of(program("sleep 600"), 10), "was killed"));
}
END_TEST

START_TEST(a_deleted_array_costs_one_mail)
{
    static struct mailer *mailer;

    mailer = mailer_new();
    set("sendmail_path", program("grep Subject >>seen"));
    for (int index = 0; index <= 1000; index++) {
        struct job *draft = job_edit(job);
        job_set_id(draft, index < 1000 ? (struct job_key){8, index} : (struct job_key){9, JOB_PLAIN}, "head");

        auto_job *member = job_freeze(draft);
        mailer_notify(mailer, config, member, MAIL_DELETED, NULL);
    }
    while (!unit_read("seen") || !strstr(unit_read("seen"), "9.head") || !strstr(unit_read("seen"), "8[0]"))
        g_usleep(10000);
    ck_assert_uint_eq(strlen(unit_read("seen")), strlen("Subject: PBS JOB 8[0].head\nSubject: PBS JOB 9.head\n"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, mail_points_choose_the_events);
    tcase_add_test(tests, only_plain_addresses_get_mail);
    tcase_add_test(tests, the_standard_letter_has_torques_words);
    tcase_add_test(tests, text_in_a_format_cannot_add_a_header_or_end_the_letter);
    tcase_add_test(tests, sendmail_gets_the_letter_and_nothing_of_the_server);
    tcase_add_test(tests, a_sendmail_that_is_missing_fails_or_hangs_is_named);
    tcase_add_test(tests, a_deleted_array_costs_one_mail);
}
