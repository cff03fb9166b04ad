/* What the fuzzers share. */
#pragma once

#include "dis.h"

/* libFuzzer's entry point, which each fuzzer defines. */
int LLVMFuzzerTestOneInput(const char *data, size_t size);

/* Decodes as much of `in` as it can, resuming from `state`. */
typedef enum dis_result (*fuzz_decoder)(void *state, struct dis_reader *in);

/* Decodes `input` twice: at once into `whole`, and into `pieces` as if it arrived a little at a time. Aborts unless
 * both end alike. */
enum dis_result fuzz_decode_twice(struct span input, fuzz_decoder decode, void *whole, void *pieces);
