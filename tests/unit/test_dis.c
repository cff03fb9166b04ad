#include "dis.h"
#include "unit.h"

static const struct {
    int64_t value;
    const char *bytes;
} integers[] = {
    {0, "+0"}, {-7, "-7"}, {64, "2+64"}, {15002, "5+15002"}, {999999999, "9+999999999"}, {UINT32_MAX, "210+4294967295"},
};

START_TEST(integers_are_written_and_read_as_torque_does)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct dis_reader in = dis_reader_of(span_of(integers[_i].bytes));

    dis_write_signed(out, integers[_i].value);
    ck_assert_str_eq(out->str, integers[_i].bytes);
    ck_assert_int_eq(dis_read_signed(&in), integers[_i].value);
    ck_assert_ptr_eq(in.at, in.end);
}
END_TEST

START_TEST(leading_zeros_and_a_needless_count_are_accepted)
{
    struct dis_reader in = dis_reader_of(SPAN("2+081+5alice"));

    ck_assert_uint_eq(dis_read_unsigned(&in), 8);
    ck_assert(span_equal(dis_read_string(&in), SPAN("alice")));
    ck_assert_int_eq(in.result, DIS_OK);
}
END_TEST

static const char *const bad_strings[] = {
    "x", "-0", "-3abc", "02+10", "2+1x", "211+", "210+4294967296", "7+1048577", "1111111111+1a",
};

START_TEST(a_bad_length_is_refused_without_waiting_for_more)
{
    struct dis_reader in = dis_reader_of(span_of(bad_strings[_i]));

    dis_read_string(&in);
    ck_assert_int_eq(in.result, DIS_BAD);
    ck_assert_ptr_nonnull(in.fault);
}
END_TEST

START_TEST(a_nul_is_refused_in_a_string_but_not_in_bytes)
{
    struct dis_reader as_string = dis_reader_of(SPAN("+3a\0b")), as_bytes = as_string;

    dis_read_string(&as_string);
    ck_assert_int_eq(as_string.result, DIS_BAD);
    ck_assert_uint_eq(dis_read_bytes(&as_bytes).length, 3);
}
END_TEST

START_TEST(every_prefix_of_a_group_is_short_and_can_be_read_again)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *text = g_strnfill(177, 'x');

    dis_write_unsigned(out, UINT32_MAX);
    dis_write_string(out, text);
    for (size_t length = 0; length < out->len; length++) {
        struct dis_reader in = dis_reader_of((struct span){out->str, length});
        dis_read_unsigned(&in);
        dis_read_string(&in);
        ck_assert(!dis_end_group(&in, out->str));
        ck_assert_int_eq(in.result, DIS_SHORT);
        ck_assert_ptr_eq(in.at, out->str);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, integers_are_written_and_read_as_torque_does, 0, G_N_ELEMENTS(integers));
    tcase_add_test(tests, leading_zeros_and_a_needless_count_are_accepted);
    tcase_add_loop_test(tests, a_bad_length_is_refused_without_waiting_for_more, 0, G_N_ELEMENTS(bad_strings));
    tcase_add_test(tests, a_nul_is_refused_in_a_string_but_not_in_bytes);
    tcase_add_test(tests, every_prefix_of_a_group_is_short_and_can_be_read_again);
}
