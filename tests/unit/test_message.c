#include "nodes/job_list.h"
#include "nodes/message.h"
#include "nodes/report_text.h"
#include "reports.h"
#include "unit.h"

static const char *status_of(const char *strings)
{
    struct message message = status_message(strings);
    GString *out = g_string_new(NULL);

    report_show_status(message.reports->pdata[0], 99, out);
    message_clear(&message);
    return unit_keep(g_string_free(out, FALSE));
}

START_TEST(status_keeps_the_order_sent_then_rectime_then_jobs)
{
    ck_assert_str_eq(status_of("node=n1|first_update=true|jobs= |a=1,2|message=ERROR x\n|<gpu_status>|gpuid=0|"
                               "</gpu_status>|a=3|statefile=/x|numactl=y|varattr= "),
                     "a=1,2,message=ERROR x ,a=3,statefile=/x,numactl=y,varattr= ,rectime=99,jobs=");
}
END_TEST

static const struct {
    const char *sent, *shown;
} job_lists[] = {
    {"7.head 8.head", "rectime=99,jobs=7.head,8.head"},
    {"7.head(cput=1,mem=2kb) 8.head", "rectime=99,jobs=7.head(cput=1,mem=2kb),8.head"},
    {"{\n \"9.head\" : {\"cput\" : \"0\"},\n \"10.head\" : null\n}\n", "rectime=99,jobs=10.head 9.head"},
    {"null\n", "rectime=99,jobs="},
    {"{}", "rectime=99,jobs="},
    {"{\"9.head\" : {\"cput\" : \"0\"}", "rectime=99"},
    {"{\"9.head\" : {},}", "rectime=99"},
    {"{\"a\":[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]}", "rectime=99"},
};

START_TEST(the_form_of_a_job_list_is_told_from_its_text)
{
    ck_assert_str_eq(status_of(unit_keep(g_strconcat("node=n1|jobs=", job_lists[_i].sent, NULL))), job_lists[_i].shown);
}
END_TEST

START_TEST(a_layout_counts_cores_and_their_threads)
{
    struct layout layout;

    ck_assert(layout_parse(SPAN("{\"node\":[{\"socket\":{\"numanodes\":[{\"numanode\":{\"cores\":\"0-3\",\"threads\":"
                                "\"8-11\"}},{\"numanode\":{\"cores\":\"4,5\",\"threads\":\"\"}}]}}]}"),
                           &layout));
    ck_assert_uint_eq(layout.sockets, 1);
    ck_assert_uint_eq(layout.numa_nodes, 2);
    ck_assert_uint_eq(layout.cores, 6);
    ck_assert_uint_eq(layout.threads, 10);
}
END_TEST

/* Feeds the bytes in random pieces, keeping only what the decoder has not used. */
static enum dis_result decode_in_pieces(struct message *message, const GString *bytes, GRand *random)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    enum dis_result result = DIS_SHORT;

    for (size_t sent = 0; result == DIS_SHORT && sent < bytes->len;) {
        size_t piece = MIN((size_t)g_rand_int_range(random, 1, 40), bytes->len - sent);
        g_string_append_len(kept, bytes->str + sent, (gssize)piece);
        sent += piece;
        struct dis_reader in = dis_reader_of((struct span){kept->str, kept->len});
        result = message_decode(message, &in);
        g_string_erase(kept, 0, in.at - kept->str);
    }
    return result;
}

START_TEST(a_message_in_pieces_decodes_as_it_does_whole)
{
    static const char *const pool[] = {"node=n1",       "node=n2",  "numa0",        "numa1",    "state=free",
                                       "<gpu_status>",  "gpuid=a",  "gpuid=b",      "ncpus=12", "</gpu_status>",
                                       "message=ERROR", "mic_id=1", "<mic_status>", "",         "loadave=1.00"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) strings = g_string_new("node=n0");

    for (int i = 0; i < 200; i++)
        g_string_append_printf(strings, "|%s", pool[g_rand_int_range(random, 0, G_N_ELEMENTS(pool))]);
    g_autoptr(GString) bytes = status_bytes(strings->str);
    struct message whole = status_message(strings->str), pieces = {0};

    ck_assert_int_eq(decode_in_pieces(&pieces, bytes, random), DIS_OK);
    ck_assert_uint_eq(pieces.reports->len, whole.reports->len);
    for (guint i = 0; i < whole.reports->len; i++) {
        const struct report *a = whole.reports->pdata[i], *b = pieces.reports->pdata[i];
        ck_assert(span_equal(report_bytes(a), report_bytes(b)));
        ck_assert(span_equal(report_extent(a, a->facts.health_error), report_extent(b, b->facts.health_error)));
        ck_assert_uint_eq(a->facts.gpu_count, b->facts.gpu_count);
        ck_assert_uint_eq(a->facts.parts, b->facts.parts);
        ck_assert_uint_eq(a->facts.board, b->facts.board);
    }
    message_clear(&whole);
    message_clear(&pieces);
}
END_TEST

static const struct {
    const char *opening, *repeated;
    int times;
    const char *fault;
} excesses[] = {
    {"node=n1|<gpu_status>", "|gpuid=1", 257, "256 GPUs"},
    {"node=n1", "|a=0123456789", 100000, "1 MiB for one node"},
    {"node=n1", "|node=n1", 70000, "65536 sections"},
};

START_TEST(a_message_past_a_limit_is_refused_before_its_end)
{
    g_autoptr(GString) strings = g_string_new(excesses[_i].opening);
    struct message message = {0};

    for (int i = 0; i < excesses[_i].times; i++)
        g_string_append(strings, excesses[_i].repeated);
    g_autoptr(GString) bytes = status_bytes(strings->str);
    struct dis_reader in = dis_reader_of((struct span){bytes->str, bytes->len - 1});

    ck_assert_int_eq(message_decode(&message, &in), DIS_BAD);
    ck_assert_ptr_nonnull(strstr(in.fault, excesses[_i].fault));
    message_clear(&message);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, status_keeps_the_order_sent_then_rectime_then_jobs);
    tcase_add_loop_test(tests, the_form_of_a_job_list_is_told_from_its_text, 0, G_N_ELEMENTS(job_lists));
    tcase_add_test(tests, a_layout_counts_cores_and_their_threads);
    tcase_add_loop_test(tests, a_message_in_pieces_decodes_as_it_does_whole, 0, 20);
    tcase_add_loop_test(tests, a_message_past_a_limit_is_refused_before_its_end, 0, G_N_ELEMENTS(excesses));
}
