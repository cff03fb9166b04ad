/* A request decodes alike at once and in pieces, and again after it has been written. */
#include "batch.h"
#include "fuzz.h"

static enum dis_result decode(void *decoder, struct dis_reader *in)
{
    return batch_request_decode(decoder, in);
}

static void check_is_written_as(const struct batch_request *request, const GString *wanted)
{
    g_autoptr(GString) written = g_string_new(NULL);

    batch_request_write(written, request);
    g_assert_true(g_string_equal(written, wanted));
}

static void check_round_trip(const struct batch_request *whole, const struct batch_request *pieces)
{
    g_autoptr(GString) written = g_string_new(NULL);
    struct batch_decoder again = {0};

    batch_request_write(written, whole);
    check_is_written_as(pieces, written);

    struct dis_reader in = dis_reader_of((struct span){written->str, written->len});
    g_assert_cmpint(batch_request_decode(&again, &in), ==, DIS_OK);
    check_is_written_as(&again.request, written);
    batch_request_clear(&again.request);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    struct batch_decoder whole = {0}, pieces = {0};

    if (fuzz_decode_twice((struct span){data, size}, decode, &whole, &pieces) == DIS_OK)
        check_round_trip(&whole.request, &pieces.request);
    g_assert_true(whole.unknown_type == pieces.unknown_type);
    batch_request_clear(&whole.request);
    batch_request_clear(&pieces.request);
    return 0;
}
