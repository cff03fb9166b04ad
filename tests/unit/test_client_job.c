#include "client_job.h"
#include "error.h"
#include "unit.h"

static const char *parsed(bool (*parse)(const char *, struct operand *), const char *text)
{
    struct operand operand;

    if (!parse(text, &operand))
        return "malformed";

    char *result = g_strdup_printf("%s|%s", operand.name, operand.server);
    operand_clear(&operand);
    return unit_keep(result);
}

START_TEST(a_job_may_name_its_server)
{
    ck_assert_str_eq(parsed(operand_parse_job, "7"), "7|");
    ck_assert_str_eq(parsed(operand_parse_job, " 8[]"), "8[]|");
    ck_assert_str_eq(parsed(operand_parse_job, "8[2].head.example.org"), "8[2].head.example.org|");
    ck_assert_str_eq(parsed(operand_parse_job, "7.head@other:15051"), "7.head|other:15051");
    ck_assert_str_eq(parsed(operand_parse_job, "7@other"), "7|other");
    ck_assert_str_eq(parsed(operand_parse_job, "ALL"), "ALL|");
}
END_TEST

START_TEST(anything_else_is_no_job)
{
    static const char *const cases[] = {"",      "batch", "@head",           "[]", "7x", "7.", "7@", "7.@head",
                                        "7.a b", "7@a@b", "1234567890123456"};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_msg(strcmp(parsed(operand_parse_job, cases[i]), "malformed") == 0, "'%s' was taken", cases[i]);
}
END_TEST

START_TEST(either_half_of_a_destination_may_be_missing)
{
    ck_assert_str_eq(parsed(operand_parse_destination, "batch@head"), "batch|head");
    ck_assert_str_eq(parsed(operand_parse_destination, "batch"), "batch|");
    ck_assert_str_eq(parsed(operand_parse_destination, "@head"), "|head");
    ck_assert_str_eq(parsed(operand_parse_destination, "batch@"), "malformed");
    ck_assert_str_eq(parsed(operand_parse_destination, "a b"), "malformed");
    ck_assert_str_eq(parsed(operand_parse_destination, "sixteen_letters_"), "malformed");
}
END_TEST

START_TEST(a_refusal_never_exits_with_zero)
{
    ck_assert_int_eq(synopsis_status(&(struct synopsis){0}, &(GError){.code = PBSE_UNKJOBID}), 153);
    ck_assert_int_eq(synopsis_status(&(struct synopsis){0}, &(GError){.code = 59 * 256}), 1);
    ck_assert_int_eq(synopsis_status(&(struct synopsis){.is_for_operators = true}, &(GError){.code = PBSE_PERM}), 2);
}
END_TEST

START_TEST(the_default_host_is_the_first_without_its_port)
{
    g_setenv("PBS_DEFAULT", "head:15051,spare", TRUE);
    ck_assert_str_eq(unit_keep(servers_host("")), "head");
    ck_assert_str_eq(unit_keep(servers_host("other:1")), "other");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_may_name_its_server);
    tcase_add_test(tests, anything_else_is_no_job);
    tcase_add_test(tests, either_half_of_a_destination_may_be_missing);
    tcase_add_test(tests, a_refusal_never_exits_with_zero);
    tcase_add_test(tests, the_default_host_is_the_first_without_its_port);
}
