#include "nodefiles/hierarchy.h"
#include "unit.h"

/* "PATH.LEVEL:NAME:PORT ..." or the error. */
static const char *reading_of(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) places = hierarchy_parse("file", text, &error);
    GString *out = g_string_new(places ? "" : error->message);

    for (unsigned i = 0; places && i < places->len; i++) {
        const struct hierarchy_place *place = &g_array_index(places, struct hierarchy_place, i);
        g_string_append_printf(out, "%s%u.%u:%s:%u", i ? " " : "", place->path, place->level, place->name, place->port);
    }
    return unit_keep(g_string_free(out, FALSE));
}

static const char *const spellings[] = {
    "<path><level>a</level><level>B:7,c</level></path><path><level>d</level></path>",
    "\xef\xbb\xbf<?xml version=\"1.0\"?>\r\n<PATH>\r\n\t<Level> a </level>\r\n<level >B:7 ,\r\n "
    "c,</LEVEL>\r\n</path>\r\n"
    "<path>\r<level>d</level></path>\r\n\r\n",
    "# <path>\n<!-- caf\xe9 # <path> -->\n<path><level>a</level> # first\n<level>B:7,<!-- x, -->c</level></path>\n"
    "<path/><path><level/><level>d</level></path>",
};

START_TEST(every_spelling_gives_the_same_places)
{
    ck_assert_str_eq(reading_of(spellings[_i]), "0.0:a:0 0.1:B:7 0.1:c:0 1.0:d:0");
}
END_TEST

START_TEST(file_without_paths_is_empty)
{
    g_autoptr(GArray) places = hierarchy_load(unit_path("absent"), NULL);

    ck_assert_uint_eq(places->len, 0);
    ck_assert_str_eq(reading_of(" \n# none\n"), "");
    ck_assert_str_eq(reading_of("<!-- none -->\n"), "");
}
END_TEST

static const char *const refusals[][2] = {
    {"<path>\n<level>a</level>\n", "file:1: <path> is not closed"},
    {"\n<level>a</level>", "file:2: expected <path>, not the tag \"level\""},
    {"<path><level>a\n<level>", "file:2: expected node names or </level>"},
    {"<path>\na\n<level>b</level></path>", "file:2: \"a\" is outside any <level>"},
    {"<path><level>a,\nb/c,\nd\n</level></path>", "file:2: the node name \"b/c\""},
    {"<path><level>a:70000</level></path>", "file:1: \"a:70000\" needs a port"},
    {"<path id='1'></path>", "file:1: <path> takes no attribute"},
    {"<path><level>a\n</path>", "file:2: "},
    {"<path></path>\n<!-- open", "file:2: "},
    {"\na,b", "file:2: "},
};

START_TEST(fault_is_named_with_its_line)
{
    const char *message = reading_of(refusals[_i][0]);

    ck_assert_msg(g_str_has_prefix(message, refusals[_i][1]), "got: %s", message);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_spelling_gives_the_same_places, 0, G_N_ELEMENTS(spellings));
    tcase_add_test(tests, file_without_paths_is_empty);
    tcase_add_loop_test(tests, fault_is_named_with_its_line, 0, G_N_ELEMENTS(refusals));
}
