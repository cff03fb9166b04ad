#include "support.h"

#include <errno.h>

enum { POLL_MICROSECONDS = 10000 };

static GSList *kept;

void give_up(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = keep(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    harness_fail_test(message);
}

int must(long result, const char *what)
{
    if (result < 0)
        give_up("%s: %s", what, g_strerror(errno));
    return (int)result;
}

const char *keep(char *text)
{
    kept = g_slist_prepend(kept, text);
    return text;
}

void release_kept(void)
{
    g_slist_free_full(g_steal_pointer(&kept), g_free);
}

bool harness_poll(bool (*condition)(const void *context), const void *context)
{
    gint64 deadline = g_get_monotonic_time() + PATIENCE_MS * G_TIME_SPAN_MILLISECOND;

    while (!condition(context)) {
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}
