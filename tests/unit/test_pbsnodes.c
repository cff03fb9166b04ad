#include "../../src/cmds/pbsnodes/listing.h"
#include "../../src/cmds/pbsnodes/why.h"
#include "unit.h"

/* `pairs` are names and values in turn. */
static void visit_object(client_visitor *visit, void *context, enum batch_object kind, const char *name,
                         const char *const *pairs)
{
    struct attribute_view attributes[8];
    size_t count = 0;

    for (; *pairs; pairs += 2)
        attributes[count++] = (struct attribute_view){span_of(pairs[0]), SPAN(""), span_of(pairs[1]), ATTRIBUTE_SET};
    visit(&(struct client_object){kind, span_of(name), attributes, count}, context);
}

#define PAIRS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *list(client_visitor *visit, const char *name, const char *const *pairs)
{
    struct listing listing = {.out = g_string_new(NULL), .with_notes = true};

    visit_object(visit, &listing, BATCH_NODE, name, pairs);
    return unit_keep(g_string_free(listing.out, FALSE));
}

static struct why ask_why(bool server_keeps_reasons)
{
    struct why why = {.out = g_string_new(NULL), .now = 100000};

    g_setenv("TZ", "CET-1", TRUE);
    tzset();
    if (server_keeps_reasons)
        why_visit(&(struct client_object){.kind = BATCH_SERVER}, &why);
    return why;
}

static const char *answer(struct why *why)
{
    why_conclude(why);
    why_clear(why);
    return unit_keep(g_string_free(why->out, FALSE));
}

START_TEST(the_full_listing_leaves_out_unknown_values)
{
    ck_assert_str_eq(list(list_in_full, "n1", PAIRS("np", "2", "note", "?")), "n1\n     np = 2\n\n");
    ck_assert_str_eq(list(list_as_xml, "n1", PAIRS("np", "2", "note", "?")),
                     "<Node><name>n1</name><np>2</np><note>?</note></Node>");
}
END_TEST

START_TEST(columns_are_padded_but_never_cut)
{
    ck_assert_str_eq(list(list_state, "n1", PAIRS("state", "down")), "n1                   down\n");
    ck_assert_str_eq(list(list_state, "n1", PAIRS("state", "down", "note", "a b")),
                     "n1                   down                       a b\n");
    ck_assert_str_eq(
        list(list_state, "n1.cluster.example.org", PAIRS("state", "down,offline,MOM-list-not-sent", "note", "a")),
        "n1.cluster.example.org down,offline,MOM-list-not-sent a\n");
}
END_TEST

START_TEST(state_words_choose_nodes)
{
    static const char *const states[] = {"free", "down", "offline,job-exclusive", "state-unknown", "busy"};
    static const char *const cases[][2] = {{"n1", "01110"},    {"ALL", "11111"},  {"up", "10001"},
                                           {"free", "10000"},  {"down", "01010"}, {"offline", "00100"},
                                           {"active", "00101"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(states); j++)
            ck_assert_msg(state_filter_takes(state_filter_find(cases[i][0]), span_of(states[j])) ==
                              (cases[i][1][j] == '1'),
                          "-l %s for %s", cases[i][0], states[j]);
}
END_TEST

START_TEST(why_gives_reasons_with_times_and_each_sender_once_at_the_end)
{
    struct why why = ask_why(true);

    for (int i = 0; i < 2; i++)
        visit_object(why_visit, &why, BATCH_REFUSED_SENDER, "10.0.0.9",
                     PAIRS("reason", "not \x1b[2Jknown", "since", "99995"));
    visit_object(why_visit, &why, BATCH_NODE, "n1",
                 PAIRS("state", "down", "note", "rack 5", "reason", "silent", "since", "92500", "remedy", "start it"));
    ck_assert_str_eq(answer(&why), "n1: down\n"
                                   "    note: rack 5\n"
                                   "    reason: silent\n"
                                   "      since: 1970-01-02 02:41:40 CET (2 h 5 min ago)\n"
                                   "      remedy: start it\n"
                                   "\n"
                                   "Refused senders:\n"
                                   "10.0.0.9\n"
                                   "    reason: not \\x1b[2Jknown\n"
                                   "      since: 1970-01-02 04:46:35 CET (5 s ago)\n");
}
END_TEST

START_TEST(why_says_when_nothing_is_wrong)
{
    struct why all = ask_why(true), one = ask_why(true);

    ck_assert_str_eq(answer(&all), "Nothing is wrong: no node is out of use, and no sender was refused.\n");
    one.nodes_named = true;
    visit_object(why_visit, &one, BATCH_NODE, "n1", PAIRS("state", "free"));
    ck_assert_str_eq(answer(&one), "n1: free\n    Nothing is wrong with this node.\n");
}
END_TEST

START_TEST(why_shows_what_torque_knows)
{
    struct why why = ask_why(false);

    visit_object(why_visit, &why, BATCH_NODE, "n1", PAIRS("state", "free"));
    visit_object(why_visit, &why, BATCH_NODE, "n2", PAIRS("state", "offline", "np", "2", "note", "disk"));
    ck_assert_str_eq(answer(&why), "n2: offline\n    note: disk\n\n"
                                   "This server keeps no reasons, so only states and notes are shown.\n");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, the_full_listing_leaves_out_unknown_values);
    tcase_add_test(tests, columns_are_padded_but_never_cut);
    tcase_add_test(tests, state_words_choose_nodes);
    tcase_add_test(tests, why_gives_reasons_with_times_and_each_sender_once_at_the_end);
    tcase_add_test(tests, why_says_when_nothing_is_wrong);
    tcase_add_test(tests, why_shows_what_torque_knows);
}
