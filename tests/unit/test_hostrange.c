#include "hostrange.h"
#include "unit.h"

static struct hostrange parsed(const char *pattern)
{
    struct hostrange range;

    ck_assert_msg(hostrange_parse(&range, span_of(pattern), NULL), "%s was refused", pattern);
    return range;
}

static void append_names(GString *out, const struct hostrange *range, unsigned first, unsigned end)
{
    for (unsigned i = first; i < end; i++)
        hostrange_name(range, i, g_string_append(out, out->len ? " " : ""));
}

static const char *const expansions[][2] = {
    {"plain", "plain"},
    {"n[08-11]", "n08 n09 n10 n11"},
    {"c[8-11]", "c8 c9 c10 c11"},
    {"n[098-100].ib", "n098.ib n099.ib n100.ib"},
    {"n[0-1,7,009-10]", "n0 n1 n7 n009 n010"},
    {"r[1-2]n[01-02]x", "r1n01x r1n02x r2n01x r2n02x"},
    {"[999999999]a", "999999999a"},
};

START_TEST(numbers_are_padded_like_the_first_of_their_run)
{
    struct hostrange range = parsed(expansions[_i][0]);
    g_autoptr(GString) names = g_string_new(NULL);

    append_names(names, &range, 0, range.count);
    ck_assert_str_eq(names->str, expansions[_i][1]);
}
END_TEST

static const char *const refusals[][2] = {
    {"n[1-2", "does not end with ]"},
    {"n[]", "holds numbers"},
    {"n[a-c]", "holds numbers"},
    {"n[1,]", "holds numbers"},
    {"n[1-2-3]", "does not end with ]"},
    {"n[9-1]", "backwards"},
    {"n[1-4294967297]", "at most 9 digits"},
    {"n[0-1000000]", "at most 1000000 names"},
    {"n[1-65536]x[1-65536]", "at most 1000000 names"},
    {"n[1][1][1][1][1][1][1][1][1]", "at most 8 ranges"},
};

START_TEST(bad_pattern_is_refused_with_its_cause)
{
    g_autoptr(GError) error = NULL;
    struct hostrange range;

    ck_assert(!hostrange_parse(&range, span_of(refusals[_i][0]), &error));
    ck_assert_msg(strstr(error->message, refusals[_i][1]), "got: %s", error->message);
}
END_TEST

START_TEST(list_has_a_limit)
{
    g_autoptr(GString) pattern = g_string_new("n[0");
    struct hostrange range;

    for (int i = 1; i < HOSTRANGE_MAX_RUNS; i++)
        g_string_append_printf(pattern, ",%d", i);
    ck_assert_uint_eq(parsed(unit_keep(g_strconcat(pattern->str, "]", NULL))).count, HOSTRANGE_MAX_RUNS);
    ck_assert(!hostrange_parse(&range, span_of(g_string_append(pattern, ",999]")->str), NULL));
}
END_TEST

START_TEST(slices_give_back_every_stretch_of_names)
{
    struct hostrange range = parsed("r[9-10]b[1,3]n[08-10,5]x");

    for (unsigned first = 0; first < range.count; first++)
        for (unsigned end = first + 1; end <= range.count; end++) {
            g_autoptr(GString) wanted = g_string_new(NULL);
            g_autoptr(GString) got = g_string_new(NULL);

            append_names(wanted, &range, first, end);
            for (unsigned next = first; next < end;) {
                g_autoptr(GString) pattern = g_string_new(NULL);
                next += hostrange_slice(&range, next, end - next, pattern);
                struct hostrange slice = parsed(pattern->str);
                append_names(got, &slice, 0, slice.count);
            }
            ck_assert_str_eq(got->str, wanted->str);
        }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, numbers_are_padded_like_the_first_of_their_run, 0, G_N_ELEMENTS(expansions));
    tcase_add_loop_test(tests, bad_pattern_is_refused_with_its_cause, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, list_has_a_limit);
    tcase_add_test(tests, slices_give_back_every_stretch_of_names);
}
