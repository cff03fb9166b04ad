#include "client_output.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCK_SIZE = 60 << 10 }; /* with the object that fills it, about what a pipe holds */

void output_flush(GString *out)
{
    for (size_t done = 0; done < out->len;) {
        ssize_t count = write(STDOUT_FILENO, out->str + done, out->len - done);
        if (count < 0) {
            fprintf(stderr, "%s: cannot write to standard output: %s\n", program_invocation_name, strerror(errno));
            exit(EXIT_FAILURE);
        }
        done += (size_t)count;
    }
    g_string_truncate(out, 0);
}

void output_flush_if_full(GString *out)
{
    if (out->len >= BLOCK_SIZE)
        output_flush(out);
}

void output_and_exit(const char *text)
{
    GString *out = g_string_new(text);

    output_flush(out);
    g_string_free(out, TRUE);
    exit(EXIT_SUCCESS);
}

/* For one signed byte or a vector of them: those above ASCII are negative. */
#define NEEDS_CARE(byte)                                                                                               \
    (((byte) < ' ') | ((byte) == 0x7f) | ((byte) == '<') | ((byte) == '>') | ((byte) == '&') | ((byte) == '"') |       \
     ((byte) == '\''))

/* How many bytes at the start of `text` can be copied as they are. Listings spend most of their time here. */
static size_t count_plain(struct span text)
{
    size_t count = 0;

    for (; count + 16 <= text.length; count += 16) {
        union {
            int8_t __attribute__((vector_size(16))) bytes;
            uint64_t halves[2];
        } block;

        memcpy(&block, text.bytes + count, sizeof(block));
        block.bytes = NEEDS_CARE(block.bytes);
        if (block.halves[0] | block.halves[1])
            break;
    }
    while (count < text.length && !NEEDS_CARE((int8_t)text.bytes[count]))
        count++;
    return count;
}

/* The length of the character that `text` starts with, or 0 if it must not be printed. */
static size_t printable_length(struct span text, bool xml)
{
    gunichar character = g_utf8_get_char_validated(text.bytes, (gssize)text.length);

    if (!g_unichar_validate(character)) /* perhaps Latin-1, which only XML minds */
        return !xml && (uint8_t)text.bytes[0] >= 0xa0;
    if (character == '\t' || (xml && character == '\n'))
        return 1;
    if (g_unichar_iscntrl(character) || character == 0xfffe || character == 0xffff)
        return 0;
    return (size_t)g_unichar_to_utf8(character, NULL);
}

static const char *xml_entity(char byte)
{
    static const char special[] = "<>&\"'";
    static const char entities[][8] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};
    const char *found = memchr(special, byte, G_N_ELEMENTS(entities));

    return found ? entities[found - special] : NULL;
}

/* Returns how many bytes of `text` it took. */
static size_t append_character(GString *out, struct span text, bool xml)
{
    const char *entity = xml ? xml_entity(text.bytes[0]) : NULL;
    size_t length = printable_length(text, xml);

    if (entity)
        g_string_append(out, entity);
    else if (length > 0)
        span_append(out, (struct span){text.bytes, length});
    else
        g_string_append_printf(out, "\\x%02x", (uint8_t)text.bytes[0]);
    return MAX(length, 1);
}

static void append_escaped(GString *out, struct span text, bool xml)
{
    while (text.length > 0) {
        size_t taken = count_plain(text);

        if (taken > 0)
            span_append(out, (struct span){text.bytes, taken});
        else
            taken = append_character(out, text, xml);
        text = (struct span){text.bytes + taken, text.length - taken};
    }
}

void output_text(GString *out, struct span text)
{
    append_escaped(out, text, false);
}

void output_error_v(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_auto(GStrv) lines = g_strsplit(message, "\n", 0);
    g_autoptr(GString) out = g_string_new(NULL);

    for (char **line = lines; *line; line++) {
        output_text(out, span_of(*line));
        g_string_append(out, line[1] ? "\n" : "");
    }
    fputs(out->str, stderr);
}

void output_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    output_error_v(format, arguments);
    va_end(arguments);
}

void output_warning(const char *program, const char *text)
{
    struct span line;

    for (struct span rest = span_of(text); span_split(&rest, '\n', &line);)
        output_error("%s: warning: %.*s\n", program, SPAN_ARGS(line));
}

void output_padded(GString *out, struct span text, size_t width)
{
    size_t end = out->len + width;

    output_text(out, text);
    while (out->len < end)
        g_string_append_c(out, ' ');
}

static void append_element_name(GString *out, struct span name)
{
    if (name.length == 0 || !(g_ascii_isalpha(name.bytes[0]) || name.bytes[0] == '_'))
        g_string_append_c(out, '_');
    span_append(out, name);
    for (char *each = out->str + out->len - name.length; *each; each++)
        if (!g_ascii_isalnum(*each) && *each != '-' && *each != '.' && *each != ':')
            *each = '_';
}

void output_start_tag(GString *out, struct span name)
{
    span_append(out, SPAN("<"));
    append_element_name(out, name);
    span_append(out, SPAN(">"));
}

void output_end_tag(GString *out, struct span name)
{
    span_append(out, SPAN("</"));
    append_element_name(out, name);
    span_append(out, SPAN(">"));
}

void output_element(GString *out, struct span name, struct span text)
{
    output_start_tag(out, name);
    append_escaped(out, text, true);
    output_end_tag(out, name);
}
