#include "node_listing.h"
#include "unit.h"

#include <string.h>
#include <sys/stat.h>

/* Edits are joined by "|": "+NODE" creates, "-NODE" deletes, and "NODE KEY VALUE" sets, or with no value unsets. */
static GPtrArray *edits_from(const char *script)
{
    GPtrArray *edits = g_ptr_array_new_with_free_func(node_edit_free);
    g_auto(GStrv) steps = g_strsplit(script, "|", -1);

    for (char **step = steps; *step; step++) {
        g_auto(GStrv) words = g_strsplit(*step, " ", 3);
        if (words[1])
            g_ptr_array_add(edits, node_edit_new(NODE_EDIT_SET, words[0], words[1], words[2]));
        else
            g_ptr_array_add(edits,
                            node_edit_new(**step == '+' ? NODE_EDIT_CREATE : NODE_EDIT_DELETE, *step + 1, NULL, NULL));
    }
    return edits;
}

static bool edit(const char *script, GError **error)
{
    g_autoptr(GPtrArray) edits = edits_from(script);

    return node_files_edit(unit_path(""), edits, error);
}

static const struct {
    const char *before, *script, *after;
} cases[] = {
    /* Words */
    {" a  x NP = 4\ty  # c\r\n", "A np 8", " a  x NP = 8\ty  # c\r\n"},
    {"a np=04 state=down x,x\n", "a np 4|a state free|a properties x|a gpus 0", "a np=04 state=down x,x\n"},
    {"a x np=4 y\n", "a gpus 2", "a x np=4 gpus=2 y\n"},
    {"a:ts\tx # c\n", "a gpus 2", "a:ts\tgpus=2\tx # c\n"},
    {"a state=offline np=2 note=\"x y\" # c\n", "a state|a note", "a np=2 # c\n"},
    {"a\n", "a note say \"hi\" \\ #1|a acl u==x#1", "a acl=u==x#1 note=\"say \\\"hi\\\" \\\\ #1\"\n"},
    {"a note = x\n", "a note np=2", "a note = \"np=2\"\n"},
    {"a x  np=2   y  z gpus=1\n", "a properties w,x,z,v", "a w x  np=2  z v gpus=1\n"},
    {"a x,y properties=z\n", "a properties y,z,w", "a y properties=z w\n"},
    {"a x y\n", "a properties y,x", "a y x\n"},
    /* Ranges */
    {"n[01-16] np=4 # c\n", "n05 gpus 1|n06 gpus 1", "n[01-04] np=4 # c\nn[05-06] np=4 gpus=1\nn[07-16] np=4\n"},
    {"n[1-2,03-03] np=4\n", "n1 np 8|n2 np 8|n03 np 8", "n[1-2,03-03] np=8\n"},
    {"c[8-11]x\r\n", "-c9x", "c8x\r\nc[10-11]x\r\n"},
    {"  n[098-101]", "-n098|n101 np 2", "  n[099-100]\n  n101 np=2"},
    {"r[1-3]n[1-3]\n", "-r1n1", "r1n[2-3]\nr[2-3]n[1-3]\n"},
    /* Lines */
    {"\xef\xbb\xbfn\r\n  b np=2  # why\r\nc\r\n", "-n|-b", "\xef\xbb\xbf  # why\r\nc\r\n"},
    {"a\r\n", "+b|b properties x|b np 2|+c", "a\r\nb np=2 x\r\nc\r\n"},
    {"a\r\n# end", "+b", "a\r\n# end\r\nb"},
    {"", "+a", "a\n"},
    {"a np=2\nb\n", "-a|+a|a gpus 1", "b\na gpus=1\n"},
    {"a\n", "+b|-b|c np 2|-d", "a\n"},
    {"a\n", "b np 2|+b", "a\nb\n"},
    /* The administrator has been there since. */
    {"A np=2\n", "+a|a gpus 1", "A np=2 gpus=1\n"},
    {"a np=8 num_node_boards=4\n", "a np 2|a properties x", "a np=8 num_node_boards=4 x\n"},
    {"a np=8\na-1\n", "a num_node_boards 2", "a np=8\na-1\n"},
    {"a np=8 num_node_boards=2\n", "+a-1|+a-2", "a np=8 num_node_boards=2\na-2\n"},
    {"a np=\nb\n? x\n", "b np 2", "a np=\nb np=2\n? x\n"},
    {"n[1-3]\nn2\n", "n3 np 2", "n[1-2]\nn3 np=2\nn2\n"},
};

START_TEST(edit_changes_only_what_it_must_and_can_be_repeated)
{
    unit_write("nodes", cases[_i].before);
    for (int round = 0; round < 2; round++) {
        ck_assert(edit(cases[_i].script, NULL));
        ck_assert_pstr_eq(unit_read("nodes"), cases[_i].after);
    }
}
END_TEST

static const char *const doubts[][2] = {
    {"ok\na np=\n", "ok np 2|a np 2"}, {"ok\na\nA\n", "-a"}, {"ok\nn[1-4 np=2\n", "n2 np 4"}, {"ok\nn[1-4\n", "+n2"}};

START_TEST(edit_waits_while_a_bad_line_may_be_its_place)
{
    g_autoptr(GError) error = NULL;

    unit_write("nodes", doubts[_i][0]);
    ck_assert(!edit(doubts[_i][1], &error));
    ck_assert_msg(strstr(error->message, "nodes:2: "), "got: %s", error->message);
    ck_assert_pstr_eq(unit_read("nodes"), doubts[_i][0]);
}
END_TEST

static ino_t inode_of(const char *name)
{
    struct stat status;

    ck_assert_int_eq(stat(unit_path(name), &status), 0);
    return status.st_ino;
}

START_TEST(only_the_file_with_the_node_is_written)
{
    unit_write("nodes.d/a.nodes", "a\n");
    unit_write("nodes.d/b.nodes", "b\n");

    ino_t untouched = inode_of("nodes.d/a.nodes");
    ck_assert(edit("a np 1|b np 2", NULL));
    ck_assert_pstr_eq(unit_read("nodes.d/b.nodes"), "b np=2\n");
    ck_assert_uint_eq(inode_of("nodes.d/a.nodes"), untouched);
    ck_assert_ptr_null(unit_read("nodes"));
}
END_TEST

START_TEST(loading_with_edits_writes_nothing)
{
    g_autoptr(GPtrArray) edits = edits_from("+c|-a|b np 2");

    unit_write("nodes", "a\n");
    unit_write("nodes.d/b.nodes", "b\n");
    ck_assert_str_eq(listing_of_files(edits), "c; b np=2");
    ck_assert_str_eq(listing_of_files(NULL), "a; b");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, edit_changes_only_what_it_must_and_can_be_repeated, 0, G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, edit_waits_while_a_bad_line_may_be_its_place, 0, G_N_ELEMENTS(doubts));
    tcase_add_test(tests, only_the_file_with_the_node_is_written);
    tcase_add_test(tests, loading_with_edits_writes_nothing);
}
