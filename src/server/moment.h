/* The time, as it is handed to code that must not read a clock. */
#pragma once

#include <glib.h>
#include <time.h>

struct moment {
    time_t wall;       /* for people */
    int64_t steady_ms; /* for intervals: it does not jump when the clock is set, and is never 0 */
};

enum { MS_PER_SECOND = 1000 };

static inline struct moment moment_now(void)
{
    return (struct moment){time(NULL), g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND};
}
