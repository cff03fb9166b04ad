/* A mom's message decodes alike at once and in pieces, and every text can be made from its reports. */
#include "attribute.h"
#include "fuzz.h"
#include "is.h"
#include "nodes/message.h"
#include "nodes/report_text.h"

static enum dis_result decode(void *message, struct dis_reader *in)
{
    return message_decode(message, in);
}

static void show_report(struct report *report, GString *out)
{
    const struct report_facts *facts = &report->facts;

    g_string_append_printf(out, "\n%u %u %u %u %u %u %u %d %d %d %u\n", facts->name_hash, facts->board, facts->ncpus,
                           facts->gpu_count, facts->mic_count, facts->state, facts->parts, facts->has_name,
                           facts->has_board, facts->first_update, facts->layout.threads);
    for (unsigned i = 0; i < facts->gpu_count; i++) {
        report->gpus[i].index = i;
        g_string_append_printf(out, "%" G_GUINT64_FORMAT " ", report->gpus[i].id_hash);
    }
    span_append(out, report_bytes(report));
    span_append(out, report_extent(report, facts->name));
    span_append(out, report_extent(report, facts->health_error));
    span_append(out, report_find(report, SPAN("uname=")));
    attribute_list_write(out, report->plugin_values);
    report_show_status(report, 0, out);
    report_show_gpus(report, NULL, out);
    report_show_mics(report, out);
}

static GString *show(const struct message *message)
{
    GString *out = g_string_new(NULL);

    g_string_printf(out, "%u %u %u %u", message->command, message->service_port, message->manager_port, message->state);
    for (unsigned i = 0; message->reports && i < message->reports->len; i++)
        show_report(message->reports->pdata[i], out);
    return out;
}

static void check_message(struct span input)
{
    struct message whole = {0}, pieces = {0};

    if (fuzz_decode_twice(input, decode, &whole, &pieces) == DIS_OK) {
        g_autoptr(GString) one = show(&whole);
        g_autoptr(GString) other = show(&pieces);
        g_assert_true(g_string_equal(one, other));
    }
    message_clear(&whole);
    message_clear(&pieces);
}

/* Most changes to a message break a length. So the input is also taken as lines, each a string of a well-formed one. */
int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autoptr(GString) framed = g_string_new(NULL);

    check_message((struct span){data, size});
    is_write_mom_header(framed, IS_STATUS, IS_SERVICE_PORT, IS_MANAGER_PORT);
    for (size_t start = 0, end = 0; end < size; end++)
        if (data[end] == '\n') {
            dis_write_span(framed, (struct span){data + start, end - start});
            start = end + 1;
        }
    dis_write_string(framed, IS_END);
    check_message((struct span){framed->str, framed->len});
    return 0;
}
