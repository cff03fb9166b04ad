/* Whatever is read can be written and read again, and every integer and string survives a round trip. */
#include "fuzz.h"

static void check_integer(int64_t value)
{
    g_autoptr(GString) out = g_string_new(NULL);

    dis_write_signed(out, value);
    dis_write_unsigned(out, (uint64_t)ABS(value));

    struct dis_reader in = dis_reader_of((struct span){out->str, out->len});
    g_assert_cmpint(dis_read_signed(&in), ==, value);
    g_assert_cmpint(dis_read_unsigned(&in), ==, ABS(value));
    g_assert_true(in.result == DIS_OK && in.at == in.end);
}

static void check_bytes(struct span bytes)
{
    g_autoptr(GString) out = g_string_new(NULL);

    dis_write_span(out, bytes);

    struct dis_reader in = dis_reader_of((struct span){out->str, out->len});
    struct dis_reader cut = dis_reader_of((struct span){out->str, out->len - 1});
    g_assert_true(span_equal(dis_read_bytes(&in), bytes) && in.at == in.end);
    dis_read_bytes(&cut);
    g_assert_cmpint(cut.result, ==, DIS_SHORT);
}

/* The unsigned reader has a fast path of its own, which must agree with the signed one. */
static void check_next_integer(struct dis_reader *in)
{
    struct dis_reader other = *in;
    int64_t value = dis_read_signed(in);
    uint32_t count = dis_read_unsigned(&other);

    check_integer(value);
    if (other.result == DIS_OK || value > 0)
        g_assert_true(in->result == other.result && in->at == other.at && value == count);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    struct span input = {data, MIN(size, DIS_MAX_STRING)};

    check_bytes(input);
    for (struct dis_reader in = dis_reader_of(input); in.result == DIS_OK;)
        check_next_integer(&in);
    for (struct dis_reader in = dis_reader_of(input); in.result == DIS_OK;) {
        struct span string = dis_read_string(&in);
        g_assert_null(memchr(string.bytes, '\0', string.length));
        check_bytes(string);
    }
    return 0;
}
