#include "throttle.h"
#include "unit.h"

static struct throttle *throttle;

static void set_up(void)
{
    throttle = throttle_new();
}

static void tear_down(void)
{
    throttle_free(throttle);
}

static const char *numbered(int number)
{
    return unit_keep(g_strdup_printf("%d", number));
}

START_TEST(a_repeat_is_written_once_a_minute_with_the_number_left_out)
{
    ck_assert(throttle_judge(throttle, "n1", "garbled", 0).write);
    ck_assert(!throttle_judge(throttle, "n1", "garbled", 0).write);
    ck_assert(!throttle_judge(throttle, "n1", "garbled", THROTTLE_SECONDS - 1).write);

    struct throttle_verdict verdict = throttle_judge(throttle, "n1", "garbled", THROTTLE_SECONDS);
    ck_assert(verdict.write);
    ck_assert_uint_eq(verdict.repeats, 2);
    ck_assert_uint_eq(throttle_judge(throttle, "n1", "garbled", 2 * THROTTLE_SECONDS).repeats, 0);
}
END_TEST

START_TEST(a_peer_with_many_causes_hides_only_its_own_lines)
{
    int written = 0;

    for (int i = 0; i < 5000; i++)
        written += throttle_judge(throttle, "noisy", numbered(i), 100).write;
    ck_assert_int_eq(written, THROTTLE_MAX_CAUSES);

    struct throttle_verdict verdict = throttle_judge(throttle, "quiet", "garbled", 100);
    ck_assert(verdict.write);
    ck_assert_uint_eq(verdict.others, 5000 - THROTTLE_MAX_CAUSES);
    ck_assert(throttle_judge(throttle, "noisy", "another", 100 + THROTTLE_SECONDS).write);
}
END_TEST

START_TEST(a_flood_of_peers_is_capped_counted_and_then_forgotten)
{
    int written = 0;

    for (int i = 0; i < THROTTLE_MAX_PEERS + 10; i++)
        written += throttle_judge(throttle, numbered(i), "garbled", 100).write;
    ck_assert_int_eq(written, THROTTLE_MAX_PEERS);
    ck_assert(!throttle_judge(throttle, "0", "garbled", 101).write);

    struct throttle_verdict verdict = throttle_judge(throttle, "late", "garbled", 100 + THROTTLE_SECONDS);
    ck_assert(verdict.write);
    ck_assert_uint_eq(verdict.others, 11);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_repeat_is_written_once_a_minute_with_the_number_left_out);
    tcase_add_test(tests, a_peer_with_many_causes_hides_only_its_own_lines);
    tcase_add_test(tests, a_flood_of_peers_is_capped_counted_and_then_forgotten);
}
