#include "node_listing.h"
#include "unit.h"

#include <string.h>
#include <unistd.h>

static const char *listing_of(const char *text)
{
    unit_write("nodes", text);
    return listing_of_files(NULL);
}

static const struct node_definition *definition_of(const GArray *entries, const char *name)
{
    for (unsigned i = 0; i < entries->len; i++)
        if (strcmp(g_array_index(entries, struct node_entry, i).name, name) == 0)
            return g_array_index(entries, struct node_entry, i).definition;
    ck_abort_msg("no node %s", name);
}

static const char *const readings[][2] = {
    {"", ""},
    {"a x np=4 Y gpus=1 x y\n", "a np=4 gpus=1 properties=x,Y,y"},
    {"\xef\xbb\xbf a\tNP = 4\tx \r\n\r\n  # c\r\nb np =2 # np=3\r\nc np= 02", "a np=4 properties=x; b np=2; c np=2"},
    {"a:ts\nb[1-2]:TS np=2", "a; b1 np=2; b2 np=2"},
    {"127.1.0.[1-2] gpus=0 mics=0 num_node_boards=0", "127.1.0.1; 127.1.0.2"},
    {"a x,y, z properties=w,x", "a properties=x,y,z,w"},
    {"a aib iba ib b ib", "a properties=aib,iba,ib,b"},
    {"a acl=user==x#1:y requestid=7 #c", "a acl=user==x#1:y requestid=7"},
    {"a note=\"bad  # \\\"fan\\\" c:\\x\" state=Down,Offline # c", "a state=offline note=bad  # \"fan\" c:\\x"},
    {"a note=\"\" state=down TTL=0\nb state=free", "a; b"},
    {"a ttl=2001-02-03T04:05:06Z\nb TTL=2040-02-03T04:05:06-06",
     "a TTL=2001-02-03T04:05:06Z; b TTL=2040-02-03T04:05:06-06"},
    {"a mom_service_port=15002 mom_manager_port=65535", "a mom_manager_port=65535"},
    {"a np=2 num_node_boards=2\na-2\na-01", "a np=2 num_node_boards=2; a-2; a-01"},
};

START_TEST(file_is_read_as_it_was_meant)
{
    ck_assert_str_eq(listing_of(readings[_i][0]), readings[_i][1]);
}
END_TEST

static const char *const refusals[][2] = {
    {"a np=", "\"np=\" has no value"},
    {"a np= # c", "\"np=\" has no value"},
    {"a np= gpus=2", "\"np=\" has no value"},
    {"a np= fast", "np needs a whole number from 1 to 1048576, not \"fast\""},
    {"a note= fast", "\"fast\" could be the value of \"note=\" or a property"},
    {"a np=0", "not \"0\""},
    {"a np=-1", "not \"-1\""},
    {"a np=4294967297", "not \"4294967297\""},
    {"a gpus=257", "from 0 to 256"},
    {"a mom_service_port=65536", "from 1 to 65535"},
    {"a npp=4", "unknown key \"npp\""},
    {"a =4", "\"=4\" has no key"},
    {"a np=2 NP=4", "np is given twice"},
    {"a x/y", "the property \"x/y\" holds \"/\""},
    {"a x#c", "a comment needs a blank"},
    {"a note=\"x", "no closing quote"},
    {"a note=\"x\"y", "\"y\" follows the closing quote"},
    {"a state=busy", "not \"busy\""},
    {"a TTL=tomorrow", "not \"tomorrow\""},
    {"a numa_board_str=2,2", "numa_board_str needs num_node_boards"},
    {"a num_node_boards=1 numa_board_str=2,2", "has 2 numbers, but num_node_boards is 1"},
    {"a num_node_boards=2 numa_board_str=2,0", "not \"0\""},
    {"a np=2 num_node_boards=3", "np=2 leaves no slot"},
    {"np=4", "the node name \"np=4\" holds \"=\""},
    {"a\xc2\xa0np=4", "holds \"\\xc2\""},
    {"-a", "does not start with"},
    {"[1-2]", "is only digits"},
    {"a[2-1]", "\"a[2-1]\": the range runs backwards"},
    {"a[1-2,2]", "node \"a2\" is defined already at nodes:1"},
    {"a[1-1000] np=1000 num_node_boards=1000", "more than 1000000 nodes"},
};

START_TEST(bad_line_is_named_with_its_cause)
{
    const char *message = listing_of(refusals[_i][0]);

    ck_assert_msg(g_str_has_prefix(message, "nodes:1: ") && strstr(message, refusals[_i][1]), "got: %s", message);
}
END_TEST

START_TEST(every_bad_line_is_named_and_a_clash_names_both_places)
{
    unit_write("nodes.d/more.nodes", "\nN[1-3]\nbig-1\n");
    ck_assert_str_eq(listing_of("a np=\nn2\nbig np=2 num_node_boards=2\nb x=1\n"),
                     "nodes:1: \"np=\" has no value\n"
                     "nodes:4: unknown key \"x\"\n"
                     "nodes.d/more.nodes:2: node \"N2\" is defined already at nodes:2\n"
                     "nodes.d/more.nodes:3: node \"big-1\" has the name of a board of \"big\" at nodes:3");
}
END_TEST

START_TEST(list_of_faults_is_capped)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (int i = 0; i < 250; i++)
        g_string_append(text, "?\n");
    ck_assert(g_str_has_suffix(listing_of(text->str), "\nand 50 more"));
}
END_TEST

START_TEST(folder_is_read_in_name_order_without_editor_files)
{
    static const char *const ignored[] = {".#a.nodes", "#a.nodes#", "a.nodes~", ".a.nodes.swp", "a.nodes.bak"};

    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        unit_write(unit_keep(g_strconcat("nodes.d/", ignored[i], NULL)), "?");
    unit_write("nodes.d/b.nodes", "b");
    unit_write("nodes.d/a.nodes", "a");
    ck_assert_str_eq(listing_of_files(NULL), "a; b");
    ck_assert_str_eq(listing_of("z"), "z; a; b");
}
END_TEST

START_TEST(folder_on_a_lost_mount_is_not_taken_for_empty)
{
    ck_assert_int_eq(symlink("lost", unit_path("nodes.d")), 0);
    ck_assert_str_eq(listing_of("a"), "nodes.d: a symbolic link to a missing file");
}
END_TEST

START_TEST(alike_lines_share_a_definition)
{
    unit_write("nodes", "a np=4 x # one\n\nb np=4 x\n");

    g_autoptr(GArray) entries = node_files_load(unit_path(""), NULL, NULL);
    ck_assert_ptr_eq(definition_of(entries, "a"), definition_of(entries, "b"));
}
END_TEST

START_TEST(boards_share_as_in_torque)
{
    unit_write("nodes", "even np=11 gpus=5 num_node_boards=2\n"
                        "listed num_node_boards=3 numa_board_str=8,4 numa_gpu_node_str=0,2\n");

    g_autoptr(GArray) entries = node_files_load(unit_path(""), NULL, NULL);
    ck_assert_uint_eq(node_definition_board_slots(definition_of(entries, "even"), 1), 5);
    ck_assert_uint_eq(node_definition_board_gpus(definition_of(entries, "even"), 1), 2);
    ck_assert_uint_eq(node_definition_board_slots(definition_of(entries, "listed"), 0), 8);
    ck_assert_uint_eq(node_definition_board_slots(definition_of(entries, "listed"), 2), 4);
    ck_assert_uint_eq(node_definition_board_gpus(definition_of(entries, "listed"), 0), 0);
    ck_assert_uint_eq(node_definition_board_gpus(definition_of(entries, "listed"), 2), 2);
}
END_TEST

START_TEST(value_that_could_not_be_read_back_is_refused_and_changes_nothing)
{
    static const char *const settings[][2] = {
        {"properties", "a=b"}, {"properties", "a b"}, {"properties", "#a"}, {"properties", "a\nb"},
        {"note", "a\nb"},      {"acl", "a\rb"},       {"np", ""},           {"colour", "red"}};
    struct node_definition *definition = node_definition_new();

    ck_assert(node_definition_set(definition, "Properties", "x, y,x", NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        ck_assert(!node_definition_set(definition, settings[i][0], settings[i][1], NULL));
    ck_assert(!node_definition_set(definition, "note", unit_keep(g_strnfill(NODE_MAX_NOTE + 1, 'x')), NULL));
    ck_assert(!node_name_check(unit_keep(g_strnfill(NODE_MAX_NAME + 1, 'x')), NULL));
    ck_assert_str_eq(listing_of_node("a", definition), "a properties=x,y");
    node_definition_unref(definition);
}
END_TEST

/* The tests run from the top of the source tree. */
START_TEST(examples_mean_what_their_comments_say)
{
    g_autoptr(GArray) entries = node_files_load(".", NULL, NULL);

    ck_assert_ptr_nonnull(entries);
    ck_assert_uint_eq(entries->len, 36);
    ck_assert_uint_eq(definition_of(entries, "node16")->np, 32);
    ck_assert_str_eq(definition_of(entries, "r3n4")->properties, "ib,bigmem");
    ck_assert(definition_of(entries, "spare1")->offline);
    ck_assert_uint_eq(definition_of(entries, "gpu04")->gpus, 4);
    ck_assert_uint_eq(definition_of(entries, "phi2")->mics, 2);
    ck_assert_uint_eq(node_definition_board_slots(definition_of(entries, "smp1"), 3), 24);
    ck_assert_uint_eq(node_definition_board_gpus(definition_of(entries, "smp1"), 3), 1);
    ck_assert_uint_eq(node_definition_board_slots(definition_of(entries, "smp2"), 1), 16);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, file_is_read_as_it_was_meant, 0, G_N_ELEMENTS(readings));
    tcase_add_loop_test(tests, bad_line_is_named_with_its_cause, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, every_bad_line_is_named_and_a_clash_names_both_places);
    tcase_add_test(tests, list_of_faults_is_capped);
    tcase_add_test(tests, folder_is_read_in_name_order_without_editor_files);
    tcase_add_test(tests, folder_on_a_lost_mount_is_not_taken_for_empty);
    tcase_add_test(tests, alike_lines_share_a_definition);
    tcase_add_test(tests, boards_share_as_in_torque);
    tcase_add_test(tests, value_that_could_not_be_read_back_is_refused_and_changes_nothing);
    tcase_add_test(tests, examples_mean_what_their_comments_say);
}
