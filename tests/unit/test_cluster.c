/* What depends on the clock or on the order of look-ups, which tests of the real daemon cannot choose. */
#include "nodefiles/hierarchy.h"
#include "nodes/state_text.h"
#include "nodes/view.h"
#include "reports.h"
#include "unit.h"

enum { CHECK_SECONDS = 150 };

static struct cluster *cluster;
static unsigned effects[EFFECT_ADDRESSES_DUE + 1];

static void count_effect(void *data G_GNUC_UNUSED, const struct effect *effect)
{
    effects[effect->kind]++;
}

static struct moment at(int seconds)
{
    return (struct moment){1000000 + seconds, (int64_t)(1 + seconds) * MS_PER_SECOND};
}

static struct address address_of(const char *text)
{
    struct address address;

    ck_assert(address_parse(text, &address));
    return address;
}

static void load(const char *nodes, int seconds)
{
    g_autoptr(GPtrArray) no_edits = g_ptr_array_new();

    unit_write("nodes", nodes);
    g_autoptr(GArray) entries = node_files_load(unit_path("."), no_edits, NULL);
    g_autoptr(GArray) hierarchy = hierarchy_parse("mom_hierarchy", "", NULL);
    cluster_define_all(cluster, entries, hierarchy, at(seconds));
}

static void resolve(const char *host, const char *address, int seconds)
{
    cluster_take_lookup(cluster, host, address ? address_list_of(address_of(address)) : NULL, "no such name",
                        at(seconds));
}

static void set_up(void)
{
    memset(effects, 0, sizeof(effects));
    cluster = cluster_new(count_effect, NULL, at(0));
    cluster_set_policy(cluster, &(struct cluster_policy){.check_seconds = CHECK_SECONDS, .down_on_error = true});
    load("n1\nn2\n", 0);
    resolve("n1", "10.0.0.1", 0);
}

static void tear_down(void)
{
    cluster_free(cluster);
}

static enum verdict offer(const char *source, const char *strings, int arrived, int now)
{
    struct sender sender = {.endpoint = {address_of(source), 1023}, .arrived_ms = at(arrived).steady_ms};
    struct message message = status_message(strings);
    enum verdict verdict = cluster_take_message(cluster, &sender, &message, at(now));

    message_clear(&message);
    return verdict;
}

static void report(const char *strings, int seconds)
{
    ck_assert_int_eq(offer("10.0.0.1", strings, seconds, seconds), VERDICT_DONE);
}

/* The state, then each reason's keyword and the second at which it began. */
static const char *describe(const char *node)
{
    struct selection *selection = selection_new(cluster, node);
    const struct node_view *view = selection_next(selection, VIEW_REASONS);
    GString *text = g_string_new(NULL);

    state_show(view->state, text);
    for (guint i = 0; i < view->reasons->len; i++) {
        const struct reason *reason = &g_array_index(view->reasons, struct reason, i);
        g_string_append_printf(text, " %s@%ld", reason_wording(reason->kind)->keyword, reason->since - at(0).wall);
    }
    selection_free(selection);
    return unit_keep(g_string_free(text, FALSE));
}

/* The hosts that the cluster addresses go to now. */
static const char *deliver(const char *failure, int seconds)
{
    GString *hosts = g_string_new(NULL);

    for (struct delivery delivery; cluster_next_delivery(cluster, &delivery);) {
        g_string_append(hosts, delivery.host);
        cluster_end_delivery(cluster, &delivery, failure, at(seconds));
    }
    return unit_keep(g_string_free(hosts, FALSE));
}

START_TEST(a_silent_node_goes_down_after_the_check_interval_and_recovers_unaided)
{
    report("node=n1|state=free", 10);
    cluster_tick(cluster, at(10 + CHECK_SECONDS));
    ck_assert_str_eq(describe("n1"), "free");
    cluster_tick(cluster, at(11 + CHECK_SECONDS));
    ck_assert_str_eq(describe("n1"), "down silent@10");
    report("node=n1|state=free", 500);
    ck_assert_str_eq(describe("n1"), "free");
}
END_TEST

START_TEST(setting_the_clock_takes_no_node_down)
{
    report("node=n1|state=free", 10);
    cluster_tick(cluster, (struct moment){at(100000).wall, at(11).steady_ms});
    ck_assert_str_eq(describe("n1"), "free");
}
END_TEST

START_TEST(a_health_error_keeps_the_time_at_which_it_began)
{
    report("node=n1|message=ERROR load 41|state=free", 10);
    report("node=n1|message=ERROR load 42|state=free", 55);
    ck_assert_str_eq(describe("n1"), "down health@10");
}
END_TEST

START_TEST(a_node_that_an_operator_freed_expires_again)
{
    cluster_change_state(cluster, "n1", &(struct state_change){.clear = NODE_DOWN, .author = "root@head"}, at(20));
    ck_assert_str_eq(describe("n1"), "free");
    cluster_tick(cluster, at(21 + CHECK_SECONDS));
    ck_assert_str_eq(describe("n1"), "down silent@20");
}
END_TEST

START_TEST(a_report_that_beats_its_look_up_waits_for_it)
{
    ck_assert_int_eq(offer("10.0.0.2", "node=n2|state=free", 1, 1), VERDICT_WAIT);
    ck_assert_int_eq(offer("10.0.0.2", "node=n2|state=free", 1, 2), VERDICT_WAIT);
    ck_assert_uint_eq(effects[EFFECT_LOOK_UP_NOW], 1);
    resolve("n2", "10.0.0.2", 0);
    ck_assert_int_eq(offer("10.0.0.2", "node=n2|state=free", 1, 3), VERDICT_DONE);
    ck_assert_str_eq(describe("n2"), "free");
}
END_TEST

START_TEST(a_report_from_a_new_address_is_judged_by_a_new_look_up)
{
    ck_assert_int_eq(offer("10.0.0.9", "node=n1|state=free", 5, 5), VERDICT_WAIT);
    resolve("n1", _i ? "10.0.0.9" : "10.0.0.1", 6);
    ck_assert_int_eq(offer("10.0.0.9", "node=n1|state=free", 5, 7), VERDICT_DONE);
    ck_assert_str_eq(describe("n1"), _i ? "free" : "down silent@0 unknown_sender@7");
}
END_TEST

START_TEST(a_known_address_outlasts_a_failure_of_dns)
{
    resolve("n1", NULL, 5);
    report("node=n1|state=free", 6);
    ck_assert_str_eq(describe("n1"), "free");
}
END_TEST

START_TEST(a_name_that_does_not_resolve_is_tried_again)
{
    resolve("n2", NULL, 1);
    ck_assert_str_eq(describe("n2"), "down silent@0 unresolved@1");
    effects[EFFECT_LOOK_UP] = 0;
    cluster_tick(cluster, at(20));
    ck_assert_uint_eq(effects[EFFECT_LOOK_UP], 0);
    cluster_tick(cluster, at(31));
    ck_assert_uint_eq(effects[EFFECT_LOOK_UP], 1);
}
END_TEST

START_TEST(changes_of_membership_are_gathered_into_paced_rounds)
{
    report("node=n1|state=free", 1);
    cluster_tick(cluster, at(5));
    ck_assert_str_eq(deliver(NULL, 5), "");

    load("n1\nn2\nn3\n", 10);
    load("n1\nn2\nn3\nn4\n", 11);
    cluster_tick(cluster, at(12));
    ck_assert_str_eq(deliver(NULL, 12), "n1");

    load("n1\nn2\n", 13);
    cluster_tick(cluster, at(21));
    ck_assert_str_eq(deliver(NULL, 21), "");
    cluster_tick(cluster, at(22));
    ck_assert_str_eq(deliver(NULL, 22), "n1");
}
END_TEST

START_TEST(a_mom_that_could_not_be_reached_is_tried_again_when_it_reports)
{
    report("node=n1|first_update=true|state=free", 1);
    ck_assert_str_eq(deliver("refused", 1), "n1");
    ck_assert_str_eq(describe("n1"), "free unreachable@1");
    report("node=n1|state=free", 46);
    ck_assert_str_eq(deliver(NULL, 46), "n1");
    ck_assert_str_eq(describe("n1"), "free");
}
END_TEST

START_TEST(a_listing_outlives_the_nodes_in_it)
{
    struct selection *selection = selection_new(cluster, "");

    load("n3\n", 1);
    ck_assert_str_eq(selection_next(selection, VIEW_REPORTS)->name.text, "n1");
    ck_assert_str_eq(selection_next(selection, VIEW_REPORTS)->name.text, "n2");
    ck_assert_ptr_null(selection_next(selection, VIEW_REPORTS));
    selection_free(selection);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_silent_node_goes_down_after_the_check_interval_and_recovers_unaided);
    tcase_add_test(tests, setting_the_clock_takes_no_node_down);
    tcase_add_test(tests, a_health_error_keeps_the_time_at_which_it_began);
    tcase_add_test(tests, a_node_that_an_operator_freed_expires_again);
    tcase_add_test(tests, a_report_that_beats_its_look_up_waits_for_it);
    tcase_add_loop_test(tests, a_report_from_a_new_address_is_judged_by_a_new_look_up, 0, 2);
    tcase_add_test(tests, a_known_address_outlasts_a_failure_of_dns);
    tcase_add_test(tests, a_name_that_does_not_resolve_is_tried_again);
    tcase_add_test(tests, changes_of_membership_are_gathered_into_paced_rounds);
    tcase_add_test(tests, a_mom_that_could_not_be_reached_is_tried_again_when_it_reports);
    tcase_add_test(tests, a_listing_outlives_the_nodes_in_it);
}
