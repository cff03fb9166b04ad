#include "job_options.h"
#include "unit.h"

#include <time.h>

/* What the option sets, or else "!" and the error. */
static const char *outcome(char letter, const char *value)
{
    g_autoptr(GError) error = NULL;
    GString *text = g_string_new(NULL);
    struct job_options options = {attribute_list_new(), attribute_list_new(), g_strdup("login"), g_strdup("/nowhere")};

    if (!job_options_apply(&options, letter, value, &error))
        g_string_printf(text, "!%s", error->message);

    g_autoptr(GPtrArray) list = job_options_list(&options);
    for (guint i = 0; i < list->len && !error; i++) {
        const struct attribute *each = list->pdata[i];
        g_string_append_printf(text, "%s%s=%s", i ? " | " : "", each->resource ? each->resource : each->name,
                               each->value);
    }
    job_options_clear(&options);
    return unit_keep(g_string_free(text, FALSE));
}

static const struct example {
    char letter;
    const char *value, *outcome;
} accepted[] =
    {
        {'l', "nodes=2:ppn=4+big, walltime = 1:00:00", "nodes=2:ppn=4+big | walltime=1:00:00"},
        {'l', "mem=1gb,other='a,b',mem=2gb", "other=a,b | mem=2gb"},
        {'l', "nodes=n[1,3],gpus=2", "nodes=n[1,3] | gres=gpus:2"},
        {'o', "out", "Output_Path=login:/nowhere/out"},
        {'o', "far:out", "Output_Path=far:out"},
        {'o', "${HOME}/r\xc3\xa9sultat", "Output_Path=login:${HOME}/r\xc3\xa9sultat"},
        {'e', "/tmp", "Error_Path=login:/tmp/"},
        {'e', "/logs/12:30", "Error_Path=login:/logs/12:30"},
        {'c', "enabled, interval=5", "Checkpoint=enabled, interval=5"},
        {'p', "+12", "Priority=+12"},
        {'S', "/bin/sh,/bin/zsh@n1", "Shell_Path_List=/bin/sh,/bin/zsh@n1"},
        {'W', "umask=022", "umask=18"},
        {'W', "depend=afterok:1:2,on:3,group_list=staff", "depend=afterok:1:2,on:3 | group_list=staff"},
        {'W', "stagein=a@h:/a,b@h:/b,stagein=c@h:/c", "stagein=a@h:/a,b@h:/b,c@h:/c"},
        {'W', "x=\"a=b,c=d\"", "x=a=b,c=d"},
        {'W', "advres:r1", "x=advres:r1"},
        {'W', "fault_tolerant=yes", "fault_tolerant=TRUE"},
},
  refused[] = {
      {'l', "", "resource=value"},
      {'l', "mem=1gb,", "resource=value"},
      {'l', "mem", "not \"mem\""},
      {'l', "a='b", "not closed"},
      {'o', "", "[host:]path"},
      {'o', "a\nb", "control"},
      {'c', "often", "periodic"},
      {'m', "an", "letters"},
      {'M', "a@", "user[@host]"},
      {'N', "a b", "without blanks"},
      {'p', "1024", "1023"},
      {'S', "sh", "/path"},
      {'u', "a,b", "one for each host"},
      {'W', "umask=08", "octal"},
      {'W', "depend=afterok:", "a job id"},
      {'W', "depend=soon:1", "\"soon\""},
      {'W', "depend=after:x", "\"x\""},
      {'W', "depend=after::1", "not a job id"},
      {'W', "stageout=a", "local_file@"},
      {'W', "job_radix=1", "from 2"},
      {'W', "a=", "attribute=value"},
      {'a', "2400", "hhmm"},
};

START_TEST(option_becomes_attributes)
{
    ck_assert_str_eq(outcome(accepted[_i].letter, accepted[_i].value), accepted[_i].outcome);
}
END_TEST

START_TEST(bad_value_is_refused_with_its_cause)
{
    const char *text = outcome(refused[_i].letter, refused[_i].value);

    ck_assert_msg(*text == '!' && strstr(text, refused[_i].outcome), "%s gave %s", refused[_i].value, text);
}
END_TEST

START_TEST(bare_job_numbers_get_the_server)
{
    const char *given = "afterok:1:2.far:3@far\\:15,on:2,afterokarray:4[][2]";

    ck_assert_str_eq(unit_keep(job_depend_complete(given, "head", NULL)),
                     "afterok:1.head:2.far:3.head@far\\:15,on:2,afterokarray:4[][2].head");
}
END_TEST

static const char *const dates[][2] = {
    {"1201", "2030-06-15 12:01:00"},
    {"1200", "2030-06-16 12:00:00"},
    {"140800.30", "2030-07-14 08:00:30"},
    {"05010000", "2031-05-01 00:00:00"},
    {"9912312359", "1999-12-31 23:59:00"},
    {"204002290000", "2040-02-29 00:00:00"},
    {"120", NULL},
    {"1200.5", NULL},
    {"13010000", NULL},
    {"1200x", NULL},
};

START_TEST(date_is_the_next_one_that_fits)
{
    time_t now = mktime(&(struct tm){.tm_year = 130, .tm_mon = 5, .tm_mday = 15, .tm_hour = 12, .tm_isdst = -1}), date;
    char text[32];

    ck_assert_int_eq(job_date_parse(dates[_i][0], now, &date), dates[_i][1] != NULL);
    if (!dates[_i][1])
        return;
    strftime(text, sizeof(text), "%F %T", localtime(&date));
    ck_assert_str_eq(text, dates[_i][1]);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, option_becomes_attributes, 0, G_N_ELEMENTS(accepted));
    tcase_add_loop_test(tests, bad_value_is_refused_with_its_cause, 0, G_N_ELEMENTS(refused));
    tcase_add_test(tests, bare_job_numbers_get_the_server);
    tcase_add_loop_test(tests, date_is_the_next_one_that_fits, 0, G_N_ELEMENTS(dates));
}
