#include "config/value.h"

#include <errno.h>
#include <stdlib.h>

static const char size_prefixes[] = "kmgtpe";

enum { BYTES_A_WORD = 8, MAX_DURATION_FIELDS = 4 };

long value_number(const char *value)
{
    return value ? strtol(value, NULL, 10) : 0;
}

bool value_flag(const char *value)
{
    return g_strcmp0(value, "True") == 0;
}

static bool combine(long old, enum attribute_op op, long *number)
{
    if (op == ATTRIBUTE_SET)
        return true;
    return op == ATTRIBUTE_DECREASE ? !__builtin_sub_overflow(old, *number, number)
                                    : !__builtin_add_overflow(old, *number, number);
}

static bool read_digits(const char **at, long *number)
{
    if (!g_ascii_isdigit(**at))
        return false;
    errno = 0;
    *number = strtol(*at, (char **)at, 10);
    return errno == 0;
}

/* qmgr prints a text with commas as one `=` and a `+=` for each further part. */
static char *change_text(const char *old, enum attribute_op op, const char *given)
{
    if (op == ATTRIBUTE_DECREASE)
        return NULL;
    return op != ATTRIBUTE_SET && old ? g_strconcat(old, ",", given, NULL) : g_strdup(given);
}

static bool parse_flag(const char *text, long *flag)
{
    static const char *const words[] = {"false", "true", "f", "t", "n", "y", "0", "1"};

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *flag = (long)(i % 2);
            return true;
        }
    }
    return false;
}

static char *change_flag(const char *old, enum attribute_op op, const char *given)
{
    long flag;

    if (!parse_flag(given, &flag))
        return NULL;
    if (op != ATTRIBUTE_SET)
        flag = op == ATTRIBUTE_DECREASE ? value_flag(old) && !flag : value_flag(old) || flag;
    return g_strdup(flag ? "True" : "False");
}

static bool parse_number(const char *text, long *number)
{
    return g_ascii_string_to_signed(text, 10, LONG_MIN, LONG_MAX, number, NULL);
}

static char *change_number(const char *old, enum attribute_op op, const char *given)
{
    long number;

    if (!parse_number(given, &number) || !combine(value_number(old), op, &number))
        return NULL;
    return g_strdup_printf("%ld", number);
}

/* [[[DD:]HH:]MM:]SS[.fraction], rounded to seconds. */
static bool parse_duration(const char *text, long *seconds)
{
    static const long weights[MAX_DURATION_FIELDS] = {1, 60, 60 * 60, 24 * 60 * 60};
    long fields[MAX_DURATION_FIELDS];
    int count = 0;

    for (;; text++) {
        if (count == MAX_DURATION_FIELDS || !read_digits(&text, &fields[count++]))
            return false;
        if (*text != ':')
            break;
    }
    *seconds = text[0] == '.' && text[1] >= '5';
    if (text[0] == '.')
        text += 1 + strspn(text + 1, "0123456789");
    for (int i = 0; i < count; i++) {
        long part;
        if (__builtin_mul_overflow(fields[count - 1 - i], weights[i], &part) ||
            __builtin_add_overflow(*seconds, part, seconds))
            return false;
    }
    return *text == '\0';
}

static char *change_duration(const char *old, enum attribute_op op, const char *given)
{
    long before = 0, seconds;

    if ((old && !parse_duration(old, &before)) || !parse_duration(given, &seconds) || !combine(before, op, &seconds) ||
        seconds < 0)
        return NULL;
    return g_strdup_printf("%02ld:%02ld:%02ld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

/* A size is shown in the unit in which it was given. */
struct size {
    long bytes;
    int power; /* of 1024 */
    bool in_words;
};

/* N[kmgtpe][b|w], below 8 EiB. */
static bool parse_size(const char *text, struct size *size)
{
    long count;

    if (!read_digits(&text, &count))
        return false;

    const char *prefix = *text ? strchr(size_prefixes, g_ascii_tolower(*text)) : NULL;
    const char *unit = prefix ? text + 1 : text;
    size->power = prefix ? (int)(prefix - size_prefixes) + 1 : 0;
    size->in_words = g_ascii_strcasecmp(unit, "w") == 0;
    if (*unit && !size->in_words && g_ascii_strcasecmp(unit, "b") != 0)
        return false;
    return !__builtin_mul_overflow(count, 1L << (10 * size->power), &count) &&
           !__builtin_mul_overflow(count, size->in_words ? BYTES_A_WORD : 1, &size->bytes);
}

static char *change_size(const char *old, enum attribute_op op, const char *given)
{
    struct size size, before;

    if (!parse_size(given, &size))
        return NULL;
    before = (struct size){0, size.power, size.in_words};
    if (old && op != ATTRIBUTE_SET && !parse_size(old, &before))
        return NULL;
    if (!combine(before.bytes, op, &size.bytes) || size.bytes < 0)
        return NULL;

    size.power = MIN(size.power, before.power);
    size.in_words = size.in_words && before.in_words;
    long count = (size.bytes >> (10 * size.power)) / (size.in_words ? BYTES_A_WORD : 1);
    return g_strdup_printf("%ld%.*s%c", count, size.power > 0, size_prefixes + MAX(size.power - 1, 0),
                           size.in_words ? 'w' : 'b');
}

char *value_change(enum catalog_type type, const char *old, enum attribute_op op, const char *given)
{
    switch (type) {
    case CATALOG_FLAG:
        return change_flag(old, op, given);
    case CATALOG_NUMBER:
        return change_number(old, op, given);
    case CATALOG_DURATION:
        return change_duration(old, op, given);
    case CATALOG_SIZE:
        return change_size(old, op, given);
    default:
        return change_text(old, op, given);
    }
}

bool value_parse(enum catalog_type type, const char *text, long *amount)
{
    struct size size;

    switch (type) {
    case CATALOG_FLAG:
        return parse_flag(text, amount);
    case CATALOG_NUMBER:
        return parse_number(text, amount);
    case CATALOG_DURATION:
        return parse_duration(text, amount);
    case CATALOG_SIZE:
        if (!parse_size(text, &size))
            return false;
        *amount = size.bytes;
        return true;
    default:
        return false;
    }
}

int value_compare(enum catalog_type type, const char *one, const char *other)
{
    long first, second;

    if (!value_parse(type, one, &first) || !value_parse(type, other, &second))
        return strcmp(one, other);
    return (first > second) - (first < second);
}
