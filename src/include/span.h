/* A view of bytes that someone else owns. It is not NUL-terminated. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

struct span {
    const char *bytes;
    size_t length;
};

#define SPAN(literal) ((struct span){"" literal, sizeof(literal) - 1})

/* The arguments for "%.*s". */
#define SPAN_ARGS(span) (int)(span).length, (span).bytes

/* NULL gives an empty span. */
static inline struct span span_of(const char *text)
{
    return (struct span){text ? text : "", text ? strlen(text) : 0};
}

static inline bool span_starts_with(struct span span, struct span prefix)
{
    return span.length >= prefix.length && memcmp(span.bytes, prefix.bytes, prefix.length) == 0;
}

static inline bool span_equal(struct span one, struct span other)
{
    return one.length == other.length && span_starts_with(one, other);
}

/* Drops `prefix` from the front of `span` if it is there. */
static inline bool span_take(struct span *span, struct span prefix)
{
    if (!span_starts_with(*span, prefix))
        return false;
    span->bytes += prefix.length;
    span->length -= prefix.length;
    return true;
}

/* Moves the text before the first `separator`, or else all of it, from `rest` to `piece`. False if `rest` is empty. */
static inline bool span_split(struct span *rest, char separator, struct span *piece)
{
    if (rest->length == 0)
        return false;

    const char *found = (const char *)memchr(rest->bytes, separator, rest->length);
    *piece = (struct span){rest->bytes, found ? (size_t)(found - rest->bytes) : rest->length};
    rest->bytes += piece->length + (found != NULL);
    rest->length -= piece->length + (found != NULL);
    return true;
}

static inline bool span_is_number(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] < '0' || text.bytes[i] > '9')
            return false;
    return text.length > 0;
}

/* `text` must pass span_is_number. Too large a value gives G_MAXUINT32. */
static inline guint32 span_number(struct span text)
{
    guint64 value = 0;

    for (size_t i = 0; i < text.length; i++)
        value = MIN(value * 10 + (guint64)(text.bytes[i] - '0'), G_MAXUINT32);
    return (guint32)value;
}

static inline char *span_copy(struct span span)
{
    return g_strndup(span.bytes, span.length);
}

/* Long listings are made of short pieces, for which a call into GLib costs more than the copy. So a writer makes room
 * for `most` bytes, writes at what is returned, and says where it ended. */
static inline char *text_make_room(GString *out, size_t most)
{
    size_t length = out->len;

    if (length + most >= out->allocated_len)
        g_string_set_size(out, length + most)->len = length;
    return out->str + length;
}

static inline void text_end_at(GString *out, char *end)
{
    *end = '\0';
    out->len = (size_t)(end - out->str);
}

static inline void span_append(GString *out, struct span span)
{
    char *at = text_make_room(out, span.length);

    if (span.length)
        memcpy(at, span.bytes, span.length);
    text_end_at(out, at + span.length);
}

/* Writes `value` in decimal so that it ends just before `end`, and returns it. */
static inline struct span span_of_number(char *end, guint64 value)
{
    char *start = end;

    do
        *--start = (char)('0' + value % 10);
    while (value /= 10);
    return (struct span){start, (size_t)(end - start)};
}

static inline void span_append_number(GString *out, guint64 value)
{
    char digits[20];

    span_append(out, span_of_number(digits + sizeof(digits), value));
}
