/* DIS, the encoding of every Torque message: integers and strings, with nothing between them. No I/O. */
#pragma once

#include "span.h"

#include <stdint.h>

/* The first integer of a message. */
enum dis_protocol {
    DIS_PROTOCOL_BATCH = 2,
    DIS_PROTOCOL_IS = 4,
    /* Ours. On a keyed connection both ends send batch requests, between the IS messages and any number at once. Each
     * follows DIS_PROTOCOL_REQUEST and a tag of the sender's choice; its reply follows DIS_PROTOCOL_REPLY and that tag.
     */
    DIS_PROTOCOL_REQUEST = 8,
    DIS_PROTOCOL_REPLY = 9,
};

enum dis_result {
    DIS_OK,
    DIS_SHORT, /* more bytes are needed */
    DIS_BAD,   /* `fault` says what is wrong */
};

enum { DIS_MAX_STRING = 1 << 20 };

/* A failed read returns 0 or an empty span, and so does every read after it: a decoder reads a group of values and
 * checks `result` once. */
struct dis_reader {
    const char *at;
    const char *end;
    enum dis_result result;
    const char *fault;
    bool is_unlimited; /* it reads the server's own words, whose strings may be longer than DIS_MAX_STRING */
};

static inline struct dis_reader dis_reader_of(struct span input)
{
    return (struct dis_reader){input.bytes, input.bytes + input.length, DIS_OK, NULL, false};
}

/* Marks the input as bad, unless a read has failed already. `fault` must be a constant. */
void dis_reject(struct dis_reader *in, const char *fault);

/* Ends a group of reads that began at `start`. If bytes were missing it goes back there, so that the group can be read
 * again when they have come. True if all were read. */
bool dis_end_group(struct dis_reader *in, const char *start);

/* Nearly every number is below 100: this reads one at `at` and returns its end. NULL means use dis_read_unsigned. */
static inline const char *dis_peek_small(const char *at, const char *end, uint32_t *value)
{
    if (end - at < 4)
        return NULL;

    uint32_t single = (uint32_t)(at[1] - '0'), tens = (uint32_t)(at[2] - '0'), units = (uint32_t)(at[3] - '0');
    if (at[0] == '2' && at[1] == '+' && tens < 10 && units < 10) {
        *value = tens * 10 + units;
        return at + 4;
    }
    *value = single;
    return at[0] == '+' && single < 10 ? at + 2 : NULL;
}

uint32_t dis_read_unsigned(struct dis_reader *in);
int64_t dis_read_signed(struct dis_reader *in);

/* Any bytes, at most DIS_MAX_STRING of them. The span points into the input. */
struct span dis_read_bytes(struct dis_reader *in);

/* The same, without a NUL among them. */
struct span dis_read_string(struct dis_reader *in);

/* For a writer that has made room itself: each returns the end of what it put at `at`. */
enum { DIS_MAX_NUMBER_BYTES = 24 };
char *dis_put_large(char *at, char sign, uint64_t magnitude);

static inline char *dis_put_unsigned(char *at, uint64_t value)
{
    if (value >= 100)
        return dis_put_large(at, '+', value);
    if (value >= 10)
        *at++ = '2';
    *at++ = '+';
    if (value >= 10)
        *at++ = (char)('0' + value / 10);
    *at++ = (char)('0' + value % 10);
    return at;
}

static inline char *dis_put_span(char *at, struct span string)
{
    at = dis_put_unsigned(at, string.length);
    return string.length ? (char *)memcpy(at, string.bytes, string.length) + string.length : at;
}

void dis_write_unsigned(GString *out, uint64_t value);
void dis_write_signed(GString *out, int64_t value);
void dis_write_span(GString *out, struct span string);
void dis_write_string(GString *out, const char *string); /* NULL is written as an empty string */
