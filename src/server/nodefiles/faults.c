#include "nodefiles/faults.h"

#include "error.h"

void faults_add(struct faults *faults, const char *path, unsigned line, const char *format, ...)
{
    va_list arguments;

    if (++faults->count > FAULTS_MAX_SHOWN)
        return;
    faults->text = faults->text ? g_string_append_c(faults->text, '\n') : g_string_new(NULL);
    g_string_append_printf(faults->text, "%s:%u: ", path, line);
    va_start(arguments, format);
    g_string_append_vprintf(faults->text, format, arguments);
    va_end(arguments);
}

bool faults_check(const struct faults *faults, GError **error)
{
    if (faults->count > FAULTS_MAX_SHOWN)
        return fail(error, "%s\nand %u more", faults->text->str, faults->count - FAULTS_MAX_SHOWN);
    return faults->count == 0 || fail(error, "%s", faults->text->str);
}

void faults_clear(struct faults *faults)
{
    if (faults->text)
        g_string_free(faults->text, TRUE);
    *faults = (struct faults){0};
}

struct quoted quoted(struct span text)
{
    struct quoted shown = {"\""};
    const size_t most = (sizeof shown.text - sizeof "\"...\"") / strlen("\\xNN");
    char *end = shown.text + 1;

    for (size_t i = 0; i < MIN(text.length, most); i++)
        if (g_ascii_isprint(text.bytes[i]))
            *end++ = text.bytes[i];
        else
            end += g_snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)text.bytes[i]);
    g_stpcpy(end, text.length > most ? "...\"" : "\"");
    return shown;
}
