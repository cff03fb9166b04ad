#include "hostrange.h"

#include "error.h"

#include <stdint.h>

static bool take_number(struct span *text, unsigned *number, int *width, GError **error)
{
    *number = 0;
    for (*width = 0; text->length > 0 && g_ascii_isdigit(*text->bytes); text->bytes++, text->length--) {
        if (++*width > HOSTRANGE_MAX_DIGITS)
            return fail(error, "a number in a range has at most %d digits", HOSTRANGE_MAX_DIGITS);
        *number = *number * 10 + (unsigned)(*text->bytes - '0');
    }
    return *width > 0 || fail(error, "a range holds numbers, as in [01-16] or [1-3,7]");
}

static bool take_run(struct span *text, struct hostrange_run *run, GError **error)
{
    if (!take_number(text, &run->first, &run->width, error))
        return false;

    unsigned last = run->first;
    int last_width = 0;
    if (span_take(text, SPAN("-")) && !take_number(text, &last, &last_width, error))
        return false;
    run->count = last - run->first + 1;
    return last >= run->first || fail(error, "the range runs backwards, from %u to %u", run->first, last);
}

/* `text` starts after the opening bracket. */
static bool take_bracket(struct hostrange *range, struct span before, struct span *text, GError **error)
{
    if (range->bracket_count == HOSTRANGE_MAX_BRACKETS)
        return fail(error, "a name has at most %d ranges", HOSTRANGE_MAX_BRACKETS);

    struct hostrange_bracket bracket = {before, range->run_count, 0, 1};
    do {
        if (range->run_count == HOSTRANGE_MAX_RUNS)
            return fail(error, "the ranges of a name have at most %d parts", HOSTRANGE_MAX_RUNS);
        if (!take_run(text, &range->runs[range->run_count], error))
            return false;
        bracket.count += range->runs[range->run_count++].count;
        if ((uint64_t)bracket.count * range->count > HOSTRANGE_MAX_NAMES)
            return fail(error, "a range makes at most %d names", HOSTRANGE_MAX_NAMES);
    } while (span_take(text, SPAN(",")));

    for (unsigned i = 0; i < range->bracket_count; i++)
        range->brackets[i].stride *= bracket.count;
    range->brackets[range->bracket_count++] = bracket;
    range->count *= bracket.count;
    return span_take(text, SPAN("]")) || fail(error, "the range does not end with ] after its numbers");
}

bool hostrange_parse(struct hostrange *range, struct span pattern, GError **error)
{
    range->count = 1;
    range->bracket_count = range->run_count = 0;
    for (const char *open; (open = memchr(pattern.bytes, '[', pattern.length));) {
        struct span before = {pattern.bytes, (size_t)(open - pattern.bytes)};

        pattern = (struct span){open + 1, pattern.length - before.length - 1};
        if (!take_bracket(range, before, &pattern, error))
            return false;
    }
    range->tail = pattern;
    return true;
}

static void append_number(GString *out, unsigned number, int width)
{
    char digits[HOSTRANGE_MAX_DIGITS];
    size_t start = sizeof digits;

    for (; number > 0 || width > 0; number /= 10, width--)
        digits[--start] = (char)('0' + number % 10);
    span_append(out, (struct span){digits + start, sizeof digits - start});
}

/* Appends `count` of the numbers that start with `run`, leaving out the first `skip`. */
static void append_numbers(GString *out, const struct hostrange_run *run, unsigned skip, unsigned count)
{
    bool several = count > 1;

    for (; skip >= run->count; run++)
        skip -= run->count;
    if (several)
        g_string_append_c(out, '[');
    for (; count > 0; run++, skip = 0) {
        unsigned taken = MIN(count, run->count - skip);

        append_number(out, run->first + skip, run->width);
        if (taken > 1) {
            g_string_append_c(out, '-');
            append_number(out, run->first + skip + taken - 1, run->width);
        }
        count -= taken;
        if (several)
            g_string_append_c(out, count > 0 ? ',' : ']');
    }
}

unsigned hostrange_slice(const struct hostrange *range, unsigned index, unsigned count, GString *out)
{
    unsigned covered = 0;

    /* The first bracket that can advance by whole steps does; those before it are fixed, and those after it whole. */
    for (unsigned i = 0; i < range->bracket_count; i++) {
        const struct hostrange_bracket *bracket = &range->brackets[i];
        unsigned skip = index / bracket->stride % bracket->count;
        unsigned numbers = covered ? bracket->count : 1;

        if (!covered && index % bracket->stride == 0 && count >= bracket->stride) {
            numbers = MIN(count / bracket->stride, bracket->count - skip);
            covered = numbers * bracket->stride;
        }
        span_append(out, bracket->before);
        append_numbers(out, &range->runs[bracket->first_run], skip, numbers);
    }
    span_append(out, range->tail);
    return MAX(covered, 1);
}

void hostrange_name(const struct hostrange *range, unsigned index, GString *out)
{
    hostrange_slice(range, index, 1, out);
}
