#include "dis.h"

/* The largest value, 2^32 - 1, has ten. */
enum { MAX_DIGITS = 10 };

void dis_reject(struct dis_reader *in, const char *fault)
{
    if (in->result != DIS_OK)
        return;
    in->result = DIS_BAD;
    in->fault = fault;
}

bool dis_end_group(struct dis_reader *in, const char *start)
{
    if (in->result == DIS_SHORT)
        in->at = start;
    return in->result == DIS_OK;
}

static bool has_bytes(struct dis_reader *in, size_t count)
{
    if (in->result == DIS_OK && (size_t)(in->end - in->at) < count)
        in->result = DIS_SHORT;
    return in->result == DIS_OK;
}

static uint64_t read_digits(struct dis_reader *in, uint64_t count)
{
    uint64_t value = 0;

    for (; count > 0 && has_bytes(in, 1); count--, in->at++) {
        if (!g_ascii_isdigit(*in->at)) {
            dis_reject(in, "a character that does not belong in a number");
            break;
        }
        value = value * 10 + (uint64_t)(*in->at - '0');
    }
    return value;
}

static uint32_t read_magnitude(struct dis_reader *in, bool *negative)
{
    uint64_t digits = 1;

    /* "2" "10" "+4294967295" is the longest chain, and trqauthd may put a needless "1" first. */
    for (int counts = 0; has_bytes(in, 1) && *in->at != '+' && *in->at != '-'; counts++) {
        if (*in->at == '0')
            dis_reject(in, "a digit count that starts with 0");
        digits = read_digits(in, digits);
        if (digits > MAX_DIGITS || counts == 3)
            dis_reject(in, "a number with too many digits");
    }
    if (in->result != DIS_OK)
        return 0;
    *negative = *in->at++ == '-';

    uint64_t value = read_digits(in, digits);
    if (value > UINT32_MAX)
        dis_reject(in, "a number above 4294967295");
    return in->result == DIS_OK ? (uint32_t)value : 0;
}

int64_t dis_read_signed(struct dis_reader *in)
{
    bool negative = false;
    int64_t magnitude = read_magnitude(in, &negative);

    return negative ? -magnitude : magnitude;
}

uint32_t dis_read_unsigned(struct dis_reader *in)
{
    uint32_t value;
    bool negative = false;
    const char *after = in->result == DIS_OK ? dis_peek_small(in->at, in->end, &value) : NULL;

    if (after) {
        in->at = after;
        return value;
    }
    value = read_magnitude(in, &negative);
    if (negative)
        dis_reject(in, "a negative number where a count is due");
    return in->result == DIS_OK ? value : 0;
}

struct span dis_read_bytes(struct dis_reader *in)
{
    uint32_t length = dis_read_unsigned(in);

    if (length > DIS_MAX_STRING && !in->is_unlimited)
        dis_reject(in, "a string longer than 1 MiB");
    if (!has_bytes(in, length))
        return SPAN("");
    in->at += length;
    return (struct span){in->at - length, length};
}

struct span dis_read_string(struct dis_reader *in)
{
    struct span string = dis_read_bytes(in);

    if (!memchr(string.bytes, '\0', string.length))
        return string;
    dis_reject(in, "a NUL in a string");
    return SPAN("");
}

/* Builds the text backwards: the digits, the sign, then each count of digits before what it counts. */
char *dis_put_large(char *at, char sign, uint64_t magnitude)
{
    char text[DIS_MAX_NUMBER_BYTES];
    char *end = text + sizeof(text);
    size_t digits = span_of_number(end, magnitude).length;
    char *start = end - digits;

    *--start = sign;
    while (digits > 1) {
        digits = span_of_number(start, digits).length;
        start -= digits;
    }
    return mempcpy(at, start, (size_t)(end - start));
}

void dis_write_unsigned(GString *out, uint64_t value)
{
    text_end_at(out, dis_put_unsigned(text_make_room(out, DIS_MAX_NUMBER_BYTES), value));
}

void dis_write_signed(GString *out, int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;

    text_end_at(out, dis_put_large(text_make_room(out, DIS_MAX_NUMBER_BYTES), value < 0 ? '-' : '+', magnitude));
}

void dis_write_span(GString *out, struct span string)
{
    text_end_at(out, dis_put_span(text_make_room(out, DIS_MAX_NUMBER_BYTES + string.length), string));
}

void dis_write_string(GString *out, const char *string)
{
    dis_write_span(out, span_of(string));
}
