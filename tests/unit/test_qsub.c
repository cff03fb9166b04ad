#include "../../src/cmds/qsub/script.h"
#include "../../src/cmds/qsub/submission.h"
#include "../../src/cmds/qsub/task_request.h"
#include "../../src/cmds/qsub/variables.h"
#include "unit.h"

#define BYTES(literal)                                                                                                 \
    {                                                                                                                  \
        literal, sizeof(literal) - 1                                                                                   \
    }

static const struct span cleanings[][2] = {
    {BYTES("\xef\xbb\xbf#!/bin/sh\r\necho \xc3\xa9\r\n"), BYTES("#!/bin/sh\necho \xc3\xa9\n")},
    {BYTES("#!/bin/sh\n#PBS -N a\r\nprintf 'a\rb'\r"), BYTES("#!/bin/sh\n#PBS -N a\nprintf 'a\rb'")},
    {BYTES("#!/bin/sh\recho\r"), BYTES("#!/bin/sh\necho\n")},
    {BYTES("exit\n%PDF\r\n\0\r\n"), BYTES("exit\n%PDF\r\n\0\r\n")},
    {BYTES("# caf\xe9\r\nexit\r\n\x89PNG\r\n\x1a\n\0\r\n"), BYTES("# caf\xe9\nexit\n\x89PNG\r\n\x1a\n\0\r\n")},
    {BYTES(""), BYTES("")},
};

START_TEST(line_endings_are_mended_but_not_in_a_payload)
{
    g_autoptr(GString) script = g_string_new_len(cleanings[_i][0].bytes, (gssize)cleanings[_i][0].length);

    ck_assert(script_clean(script, NULL));
    ck_assert_uint_eq(script->len, cleanings[_i][1].length);
    ck_assert_mem_eq(script->str, cleanings[_i][1].bytes, script->len);
}
END_TEST

static const struct span non_scripts[][2] = {
    {BYTES("\xff\xfe#\0!\0"), BYTES("UTF-16")},
    {BYTES("\0#\0!"), BYTES("UTF-16")},
    {BYTES("\177ELF\2\1\1\0"), BYTES("submit a script that calls it")},
};

START_TEST(what_is_no_script_is_refused)
{
    g_autoptr(GString) script = g_string_new_len(non_scripts[_i][0].bytes, (gssize)non_scripts[_i][0].length);
    g_autoptr(GError) error = NULL;

    ck_assert(!script_clean(script, &error));
    ck_assert_ptr_nonnull(strstr(error->message, non_scripts[_i][1].bytes));
}
END_TEST

/* The job's name after these directives, followed by the warnings; or the error. */
static const char *name_from(GString *script)
{
    g_autoptr(GString) warnings = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct submission job;

    submission_init(&job, &(struct site){0}, (char *[]){NULL});
    job_options_put(job.options.attributes, "Job_Name", "none");

    char *text = submission_apply_script(&job, script, "f", warnings, &error)
                     ? g_strconcat(submission_get(&job, "Job_Name"), warnings->str, NULL)
                     : g_strdup(error->message);
    submission_clear(&job);
    return unit_keep(text);
}

static const char *const directives[][2] = {
    {"#!/bin/sh\n\n# text\n \t#PBS\t-N a\n##PBS -N b\ncd\n#PBS -N c\n", "a"},
    {":\n#PBS -h -Na", "a"},
    {"#PBS -N 'a'\"b\"\\#c\n", "ab#c"},
    {"#PBS -N #1 # it's not -N b\n", "#1"},
    {"#PBS_O_WORKDIR=/x -N a\n", "none"},
    {"#PBS -N my job\n", "myf:1: warning: \"job\" is not an option, and is ignored\n"},
    {"#pbs -N a\n", "nonef:1: warning: this is a comment, since a directive starts with #PBS\n"},
    {"#PBS -h \\\n -f\n#PBS -N 'a\n", "f:3: unmatched '"},
    {"\n#PBS -y\n", "bad directive\nf:2: invalid option -- 'y'"},
    {"#PBS -r maybe\n", "illegal -r value\nf:1: -r maybe: expected y or n"},
};

START_TEST(directives_are_read_up_to_the_first_command)
{
    g_autoptr(GString) script = g_string_new(directives[_i][0]);

    ck_assert_str_eq(name_from(script), directives[_i][1]);
}
END_TEST

START_TEST(continued_directive_is_not_left_for_the_shell)
{
    g_autoptr(GString) script = g_string_new("#PBS -h \\\n -N a\\\nb\necho \\\nc");

    ck_assert_str_eq(name_from(script), "ab");
    ck_assert_str_eq(script->str, "#PBS -h  -N ab\necho \\\nc");
}
END_TEST

START_TEST(directives_have_a_limit)
{
    g_autoptr(GString) script = g_string_new(NULL);

    for (int i = 0; i < 300; i++)
        g_string_append_printf(script, "#PBS -A %01020d\n", i);
    ck_assert_str_eq(name_from(script), "f:257: the directives are longer than 256 KiB in all");
}
END_TEST

static const char *const variable_lists[][2] = {
    {"A=1,HERE,ABSENT,B=", "A=1,HERE=a\\,\\\"\\'\\\\\\\nb,ABSENT=,B="},
    {"A='1,2',B=3\\,4", "A=1\\,2,B=3\\,4"},
    {"A=\"1\",B=a\\b=c", "A=\\\"1\\\",B=a\\\\b=c"},
    {"A=1, B=2,A=3", "B=2,A=3"},
};

START_TEST(variables_are_escaped_for_the_mom)
{
    g_autoptr(GPtrArray) variables = attribute_list_new();

    g_setenv("HERE", "a,\"'\\\nb", TRUE);
    ck_assert(variables_add_listed(variables, variable_lists[_i][0], NULL));
    ck_assert_str_eq(unit_keep(variables_encode(variables)), variable_lists[_i][1]);
}
END_TEST

START_TEST(whole_environment_yields_to_what_was_named)
{
    g_autoptr(GPtrArray) variables = attribute_list_new();

    variables_add_listed(variables, "A=named", NULL);
    variables_add_all(variables, (char *[]){"A=inherited", "PBS_O_INITDIR=/parent", "junk", "B=2", NULL});
    ck_assert_str_eq(unit_keep(variables_encode(variables)), "A=named,B=2");
}
END_TEST

START_TEST(site_file_reads_as_people_write_it)
{
    const char *path =
        unit_write("torque.cfg", "\xef\xbb\xbf# SUBMITFILTER /old\r\nsubmitfilter\t/bin/cat # new\r\n\r\n"
                                 "VALIDATEPATH = False\r\nINTERACTIVE_PORT_RANGE=2000-2010\r\nOTHER 1");
    struct site site;

    ck_assert(site_load(&site, path, NULL));
    ck_assert_str_eq(site.filter, "/bin/cat");
    ck_assert(!site.validates_paths && site.is_rerunnable && site.first_port == 2000 && site.last_port == 2010);
    site_clear(&site);
}
END_TEST

START_TEST(bad_site_setting_names_its_line)
{
    g_autoptr(GError) error = NULL;
    struct site site;

    ck_assert(!site_load(&site, unit_write("torque.cfg", "\nQSUBSLEEP soon\n"), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "torque.cfg:2: \"soon\" is not a number"));
    site_clear(&site);
}
END_TEST

START_TEST(task_request_is_described_as_torque_reads_it)
{
    g_autoptr(GString) out = g_string_new(NULL);

    ck_assert(task_request_describe(out, "tasks=2:lprocs=4:memory=1.5gb:place=core", 1, NULL));
    ck_assert_str_eq(out->str, "    req[1]\n      task count: 2\n      lprocs: 4\n      total_mem: 3145728kb\n"
                               "      mem: 1572864kb\n      core: 4\n      thread usage policy: usecores\n"
                               "      placement type: core\n");
    ck_assert(!task_request_describe(out, "tasks=1:gpus=1:gpus=2", 0, NULL));
    ck_assert(!task_request_describe(out, "tasks=0:memory=x", 0, NULL));
    ck_assert(!task_request_describe(out, "tasks=1:lprocs=all", 0, NULL));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, line_endings_are_mended_but_not_in_a_payload, 0, G_N_ELEMENTS(cleanings));
    tcase_add_loop_test(tests, what_is_no_script_is_refused, 0, G_N_ELEMENTS(non_scripts));
    tcase_add_loop_test(tests, directives_are_read_up_to_the_first_command, 0, G_N_ELEMENTS(directives));
    tcase_add_test(tests, continued_directive_is_not_left_for_the_shell);
    tcase_add_test(tests, directives_have_a_limit);
    tcase_add_loop_test(tests, variables_are_escaped_for_the_mom, 0, G_N_ELEMENTS(variable_lists));
    tcase_add_test(tests, whole_environment_yields_to_what_was_named);
    tcase_add_test(tests, site_file_reads_as_people_write_it);
    tcase_add_test(tests, bad_site_setting_names_its_line);
    tcase_add_test(tests, task_request_is_described_as_torque_reads_it);
}
