#include "text_file.h"
#include "unit.h"

#include <sys/stat.h>
#include <unistd.h>

static void assert_unreadable(const char *name, const char *cause)
{
    g_autoptr(GError) error = NULL;

    ck_assert_ptr_null(text_file_read(unit_path(name), &error));
    ck_assert(g_str_has_prefix(error->message, unit_path(name)));
    ck_assert_msg(strstr(error->message, cause), "got: %s", error->message);
}

static unsigned count_files(void)
{
    g_autoptr(GDir) folder = g_dir_open(unit_path("."), 0, NULL);
    unsigned count = 0;

    while (g_dir_read_name(folder))
        count++;
    return count;
}

START_TEST(missing_file_reads_as_empty)
{
    ck_assert_pstr_eq(unit_keep(text_file_read(unit_path("absent"), NULL)), "");
}
END_TEST

START_TEST(what_is_not_text_is_refused)
{
    ck_assert(g_file_set_contents(unit_path("nul"), "a\nb\0c", 5, NULL));
    assert_unreadable("nul", ":2: a NUL");
    ck_assert(g_file_set_contents(unit_path("wide"), "\xff\xfen\0", 4, NULL));
    assert_unreadable("wide", "UTF-16");
    ck_assert_int_eq(mkfifo(unit_path("pipe"), 0600), 0);
    assert_unreadable("pipe", "not a regular file");
    ck_assert_int_eq(symlink("nowhere", unit_path("link")), 0);
    assert_unreadable("link", "link to a missing file");
    ck_assert_int_eq(truncate(unit_write("large", ""), TEXT_FILE_MAX_SIZE + 1), 0);
    assert_unreadable("large", "larger than 64 MiB");
}
END_TEST

START_TEST(lines_end_in_any_of_three_ways)
{
    struct text_lines lines = text_lines_of("\xef\xbb\xbfone\r\n\ntwo\r\rthree");
    g_autoptr(GString) seen = g_string_new(NULL);

    for (struct span line; text_lines_next(&lines, &line);)
        g_string_append_printf(seen, "%u:%.*s ", lines.number, SPAN_ARGS(line));
    ck_assert_str_eq(seen->str, "1:one 2: 3:two 4: 5:three ");
}
END_TEST

START_TEST(replacing_keeps_the_link_and_the_mode)
{
    struct stat status;

    ck_assert_int_eq(chmod(unit_write("real/file", "old"), 0640), 0);
    ck_assert_int_eq(symlink("real/file", unit_path("link")), 0);
    ck_assert(text_file_replace(unit_path("link"), "new", "old", NULL));
    ck_assert_pstr_eq(unit_read("real/file"), "new");
    ck_assert_int_eq(stat(unit_path("real/file"), &status), 0);
    ck_assert_uint_eq(status.st_mode & ALLPERMS, 0640);
    ck_assert(g_file_test(unit_path("link"), G_FILE_TEST_IS_SYMLINK));
}
END_TEST

START_TEST(file_changed_meanwhile_is_not_replaced)
{
    g_autoptr(GError) error = NULL;

    ck_assert(!text_file_replace(unit_write("file", "theirs"), "ours", "what we read", &error));
    ck_assert_ptr_nonnull(strstr(error->message, "changed by someone else"));
    ck_assert_pstr_eq(unit_read("file"), "theirs");
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

START_TEST(new_file_needs_its_folder)
{
    ck_assert(text_file_replace(unit_path("file"), "text", "", NULL));
    ck_assert_pstr_eq(unit_read("file"), "text");
    ck_assert(!text_file_replace(unit_path("absent/file"), "text", NULL, NULL));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, missing_file_reads_as_empty);
    tcase_add_test(tests, what_is_not_text_is_refused);
    tcase_add_test(tests, lines_end_in_any_of_three_ways);
    tcase_add_test(tests, replacing_keeps_the_link_and_the_mode);
    tcase_add_test(tests, file_changed_meanwhile_is_not_replaced);
    tcase_add_test(tests, new_file_needs_its_folder);
}
