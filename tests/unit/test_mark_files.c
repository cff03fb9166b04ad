#include "is.h"
#include "nodefiles/mark_files.h"
#include "unit.h"

static void assert_mark(const GArray *marks, unsigned index, const char *node, unsigned state, const char *note)
{
    const struct node_mark *mark = &g_array_index(marks, struct node_mark, index);

    ck_assert_str_eq(mark->node, node);
    ck_assert_uint_eq(mark->state, state);
    ck_assert_pstr_eq(mark->note, note);
}

static void add_mark(GArray *marks, const char *node, unsigned state, const char *note)
{
    g_array_append_vals(marks, &(struct node_mark){g_strdup(node), state, g_strdup(note)}, 1);
}

START_TEST(both_files_make_one_mark_a_node)
{
    unit_write("node_status", "\xef\xbb\xbfn1 1\r\n\r\n# c\r\n  n2\t 11 \r\n");
    unit_write("node_note", "N1  two  blanks # kept\r\nn3\t\"x\"");

    g_autoptr(GArray) marks = mark_files_load(unit_path(""), NULL);
    ck_assert_uint_eq(marks->len, 3);
    assert_mark(marks, 0, "n1", NODE_OFFLINE, " two  blanks # kept");
    assert_mark(marks, 1, "n2", NODE_OFFLINE | NODE_RESERVE, NULL);
    assert_mark(marks, 2, "n3", 0, "\"x\"");
}
END_TEST

START_TEST(each_bad_line_is_named)
{
    g_autoptr(GError) error = NULL;

    unit_write("node_status", "n1 offline\nn2 1\nn3\n");
    unit_write("node_note", "n1\xc2\xa0note\n");
    ck_assert_ptr_null(mark_files_load(unit_path(""), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "node_status:1: \"n1\" needs its state as a number"));
    ck_assert_ptr_nonnull(strstr(error->message, "node_status:3: \"n3\""));
    ck_assert_ptr_nonnull(strstr(error->message, "node_note:1: \"n1\\xc2\\xa0note\" is not a node name"));
}
END_TEST

START_TEST(marks_are_saved_in_torques_form)
{
    g_autoptr(GArray) marks = mark_list_new();

    add_mark(marks, "n1", NODE_OFFLINE | NODE_DOWN, "bad  fan");
    add_mark(marks, "n2", 0, "watch it");
    add_mark(marks, "n3", NODE_RESERVE, NULL);
    unit_write("node_status", "garbled\n");
    ck_assert(mark_files_save(unit_path(""), marks, NULL));
    ck_assert_pstr_eq(unit_read("node_status"), "n1 1\nn3 8\n");
    ck_assert_pstr_eq(unit_read("node_note"), "n1 bad  fan\nn2 watch it\n");
}
END_TEST

START_TEST(file_that_says_so_already_is_left_alone)
{
    g_autoptr(GArray) marks = mark_list_new();

    add_mark(marks, "n1", NODE_OFFLINE, NULL);
    unit_write("node_status", "n1\t1\r\n");
    ck_assert(mark_files_save(unit_path(""), marks, NULL));
    ck_assert_pstr_eq(unit_read("node_status"), "n1\t1\r\n");
    ck_assert_ptr_null(unit_read("node_note"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, both_files_make_one_mark_a_node);
    tcase_add_test(tests, each_bad_line_is_named);
    tcase_add_test(tests, marks_are_saved_in_torques_form);
    tcase_add_test(tests, file_that_says_so_already_is_left_alone);
}
