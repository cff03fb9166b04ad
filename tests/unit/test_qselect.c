#include "../../src/cmds/qselect/criteria.h"
#include "unit.h"

/* The criteria as text, or "malformed". */
static const char *criteria_of(int option, const char *value)
{
    static const char *const signs[] = {"=", "!=", ">=", ">", "<=", "<"};
    g_autoptr(GPtrArray) criteria = attribute_list_new();

    if (!criteria_add(criteria, option, value, 0))
        return "malformed";

    GString *text = g_string_new(NULL);
    for (guint i = 0; i < criteria->len; i++) {
        const struct attribute *each = criteria->pdata[i];

        g_string_append_printf(text, "%s%s%s%s", i ? " " : "", each->resource ? each->resource : each->name,
                               signs[each->op - ATTRIBUTE_EQUAL], each->value);
    }
    return unit_keep(g_string_free(text, FALSE));
}

START_TEST(a_comparison_may_come_before_the_value)
{
    g_setenv("TZ", "UTC", TRUE);
    tzset();
    ck_assert_str_eq(criteria_of('p', "5"), "Priority=5");
    ck_assert_str_eq(criteria_of('p', ".le.-5"), "Priority<=-5");
    ck_assert_str_eq(criteria_of('s', ".ne.QW"), "job_state!=QW");
    ck_assert_str_eq(criteria_of('c', ".ge.c=5"), "Checkpoint>=c=5");
    ck_assert_str_eq(criteria_of('a', ".gt.197001020000"), "Execution_Time>86400");
    ck_assert_str_eq(criteria_of('N', ".gt.x"), "Job_Name=.gt.x");
}
END_TEST

START_TEST(each_resource_has_its_own_comparison)
{
    ck_assert_str_eq(criteria_of('l', "walltime.lt.1:00:00,arch.eq.x86.64"), "walltime<1:00:00 arch=x86.64");
}
END_TEST

START_TEST(a_malformed_value_selects_nothing)
{
    static const char *const cases[] = {"l",   "lmem", "lmem.eq.", "lmem.is.1", "lmem.eq.1,", "l.eq.1", "p.is.1", "p.",
                                        "sQX", "s",    "hnu",      "c.gt.u",    "cc=",        "ryes",   "a25",    "u"};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_msg(strcmp(criteria_of(cases[i][0], cases[i] + 1), "malformed") == 0, "-%s was taken", cases[i]);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_comparison_may_come_before_the_value);
    tcase_add_test(tests, each_resource_has_its_own_comparison);
    tcase_add_test(tests, a_malformed_value_selects_nothing);
}
