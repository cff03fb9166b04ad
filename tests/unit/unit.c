#include "unit.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char *scratch;
static GPtrArray *kept;

const char *unit_keep(char *text)
{
    g_ptr_array_add(kept, text);
    return text;
}

const char *unit_path(const char *name)
{
    return unit_keep(g_build_filename(scratch, name, NULL));
}

const char *unit_write(const char *name, const char *text)
{
    const char *path = unit_path(name);

    g_mkdir_with_parents(unit_keep(g_path_get_dirname(path)), 0700);
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
    return path;
}

const char *unit_read(const char *name)
{
    char *text = NULL;

    g_file_get_contents(unit_path(name), &text, NULL, NULL);
    return unit_keep(text);
}

static void set_up(void)
{
    scratch = g_dir_make_tmp("muster-unit-XXXXXX", NULL);
    kept = g_ptr_array_new_with_free_func(g_free);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void tear_down(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_ptr_array_unref(kept);
    g_free(scratch);
}

int main(void)
{
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("all");

    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    unit_add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
