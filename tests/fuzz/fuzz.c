#include "fuzz.h"

enum { MAX_PIECE = 23 };

/* Each call gets a buffer of its own, of the exact size, so that a stale pointer or a read past the end is caught. */
static enum dis_result decode_in_pieces(struct span input, fuzz_decoder decode, void *state, size_t *used)
{
    enum dis_result result = DIS_SHORT;

    for (size_t arrived = 0; result == DIS_SHORT && arrived < input.length;) {
        arrived = MIN(arrived + 1 + ((unsigned char)input.bytes[arrived] + input.length) % MAX_PIECE, input.length);

        g_autofree char *buffer = g_memdup2(input.bytes + *used, arrived - *used);
        struct dis_reader in = dis_reader_of((struct span){buffer, arrived - *used});
        result = decode(state, &in);
        *used += (size_t)(in.at - buffer);
    }
    return result;
}

enum dis_result fuzz_decode_twice(struct span input, fuzz_decoder decode, void *whole, void *pieces)
{
    struct dis_reader in = dis_reader_of(input);
    enum dis_result result = decode(whole, &in);
    size_t used = 0;

    g_assert_cmpint(decode_in_pieces(input, decode, pieces, &used), ==, result);
    if (result == DIS_BAD)
        g_assert_nonnull(in.fault);
    else
        g_assert_cmpuint(used, ==, (size_t)(in.at - input.bytes));
    return result;
}
