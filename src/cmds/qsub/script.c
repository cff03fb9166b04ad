#include "script.h"
#include "error.h"

#include <errno.h>
#include <unistd.h>

GString *script_read(int fd, GError **error)
{
    g_autoptr(GString) script = g_string_new(NULL);
    char block[65536];

    for (ssize_t count; (count = read(fd, block, sizeof(block))) != 0;) {
        if (count < 0 && errno != EINTR) {
            fail(error, "%s", strerror(errno));
            return NULL;
        }
        g_string_append_len(script, block, MAX(count, 0));
        if (script->len > SCRIPT_MAX_SIZE) {
            fail(error, "it is larger than %d MiB", SCRIPT_MAX_SIZE >> 20);
            return NULL;
        }
    }
    return g_steal_pointer(&script);
}

static struct span all_of(const GString *text)
{
    return (struct span){text->str, text->len};
}

/* Text may ring the bell and change colours. */
static bool is_binary(struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\033'))
            return true;
    }
    return false;
}

static bool ends_with(struct span text, char last)
{
    return text.length > 0 && text.bytes[text.length - 1] == last;
}

/* A payload follows lines that all end alike. If they end in LF, every CR in the file is data. */
static size_t length_before_payload(const GString *script)
{
    struct span rest = all_of(script), line;
    size_t length = 0;

    if (!is_binary(rest))
        return script->len;
    while (span_split(&rest, '\n', &line) && ends_with(line, '\r') && !is_binary(line) &&
           (memchr(line.bytes, '#', line.length) || g_utf8_validate_len(line.bytes, line.length, NULL)))
        length = script->len - rest.length;
    return length;
}

static void end_lines_with_lf(GString *script, size_t length)
{
    bool has_lf = memchr(script->str, '\n', length);
    size_t kept = 0;

    for (size_t i = 0; i < length; i++) {
        if (script->str[i] == '\r' && !has_lf)
            script->str[kept++] = '\n';
        else if (script->str[i] != '\r' || (i + 1 < length && script->str[i + 1] != '\n'))
            script->str[kept++] = script->str[i];
    }
    g_string_erase(script, (gssize)kept, (gssize)(length - kept));
}

static bool is_utf16(struct span text)
{
    return span_starts_with(text, SPAN("\xff\xfe")) || span_starts_with(text, SPAN("\xfe\xff")) ||
           (text.length >= 2 && !text.bytes[0] != !text.bytes[1]);
}

bool script_clean(GString *script, GError **error)
{
    static const struct span bom = {"\xef\xbb\xbf", 3};
    struct span rest = all_of(script), first_line;

    if (is_utf16(rest))
        return fail(error, "the script is saved as UTF-16, which no shell can run; save it as UTF-8");
    if (span_split(&rest, '\n', &first_line) && is_binary(first_line))
        return fail(error, "file must be an ascii script; to run a program, submit a script that calls it");
    if (span_starts_with(all_of(script), bom))
        g_string_erase(script, 0, (gssize)bom.length);
    end_lines_with_lf(script, length_before_payload(script));
    return true;
}

static struct span without_indent(struct span line)
{
    while (line.length > 0 && g_ascii_isspace(*line.bytes))
        line = (struct span){line.bytes + 1, line.length - 1};
    return line;
}

/* A first line of `:` is the old way to ask for sh. */
static bool is_command(struct span line)
{
    struct span text = without_indent(line);

    return text.length > 0 && *text.bytes != '#' && *line.bytes != ':';
}

static bool resembles_directive(struct span text, const char *prefix)
{
    size_t length = strlen(prefix);

    return length > 0 && text.length > length && g_ascii_strncasecmp(text.bytes, prefix, length) == 0 &&
           span_starts_with(without_indent((struct span){text.bytes + length, text.length - length}), SPAN("-"));
}

/* Appends `line`, and those in `rest` that continue it. Returns how many of those there were. */
static unsigned append_continued(GString *out, struct span line, struct span *rest)
{
    unsigned count = 0;

    for (; ends_with(line, '\\') && rest->length > 0; count++) {
        span_append(out, (struct span){line.bytes, line.length - 1});
        span_split(rest, '\n', &line);
    }
    span_append(out, line);
    return count;
}

bool script_visit_directives(GString *script, const char *prefix, directive_visitor *visit, void *context)
{
    g_autoptr(GString) head = g_string_new(NULL);
    struct span rest = all_of(script), line;
    size_t used = 0;

    for (unsigned number = 1; span_split(&rest, '\n', &line); number++) {
        struct span words = without_indent(line);

        if (*prefix && span_take(&words, span_of(prefix))) {
            size_t start = head->len + (size_t)(words.bytes - line.bytes);
            unsigned more_lines = append_continued(head, line, &rest);

            if (!visit(head->str + MIN(start, head->len), number, context))
                return false;
            number += more_lines;
        } else if (is_command(line)) {
            break;
        } else {
            if (resembles_directive(words, prefix) && !visit(NULL, number, context))
                return false;
            span_append(head, line);
        }
        used = script->len - rest.length;
        if (script->str[used - 1] == '\n')
            g_string_append_c(head, '\n');
    }
    memcpy(script->str, head->str, head->len);
    g_string_erase(script, (gssize)head->len, (gssize)(used - head->len));
    return true;
}
