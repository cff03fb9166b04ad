#include "cell.h"
#include "client_output.h"
#include "options.h"

static struct span cut(struct span text, size_t width)
{
    return (struct span){text.bytes, MIN(text.length, width)};
}

void cell_left_whole(GString *out, struct span text, size_t width)
{
    output_padded(out, text, width);
    g_string_append_c(out, ' ');
}

void cell_right_whole(GString *out, struct span text, size_t width)
{
    for (size_t length = text.length; length < width; length++)
        g_string_append_c(out, ' ');
    cell_left_whole(out, text, 0);
}

void cell_left(GString *out, struct span text, size_t width)
{
    cell_left_whole(out, cut(text, width), width);
}

void cell_right(GString *out, struct span text, size_t width)
{
    cell_right_whole(out, cut(text, width), width);
}

void cell_end_row(GString *out)
{
    out->str[out->len - 1] = '\n';
}

struct span text_before(struct span text, char separator)
{
    struct span piece = SPAN("");

    span_split(&text, separator, &piece);
    return piece;
}

gint64 text_take_number(struct span *text)
{
    const gint64 limit = (gint64)1 << 50;
    bool is_negative = span_take(text, SPAN("-"));
    gint64 number = 0;

    for (; text->length > 0 && g_ascii_isdigit(*text->bytes); text->bytes++, text->length--)
        number = MIN(number * 10 + (*text->bytes - '0'), limit);
    return is_negative ? -number : number;
}

struct span figure_printf(struct figure *figure, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(figure->text, sizeof(figure->text), format, arguments);
    va_end(arguments);
    return span_of(figure->text);
}

/* The power of two that is the bytes in `kb`, `mw` or their like. */
static int unit_exponent(struct span unit)
{
    static const char prefixes[] = "kmgtpe";
    const char *prefix = unit.length ? memchr(prefixes, g_ascii_tolower(*unit.bytes), sizeof(prefixes) - 1) : NULL;
    bool is_words = unit.length && g_ascii_tolower(unit.bytes[unit.length - 1]) == 'w';

    return (prefix ? 10 * (int)(prefix - prefixes + 1) : 0) + (is_words ? 3 : 0);
}

struct span figure_size(struct figure *figure, struct span size, unsigned wide)
{
    if (!(wide & (WIDE_GIGABYTES | WIDE_MEGAWORDS)))
        return size;

    const char *wanted = wide & WIDE_GIGABYTES ? "gb" : "mw";
    guint64 count = (guint64)text_take_number(&size);
    int shift = unit_exponent(size) - unit_exponent(span_of(wanted));

    count = shift >= 0 ? count << shift : (count + (1UL << -shift) - 1) >> -shift;
    return figure_printf(figure, "%" G_GUINT64_FORMAT "%s", count, wanted);
}
