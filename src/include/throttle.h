/* Decides which of the log lines that peers cause are written. It has no clock and no lock of its own.
 *
 * Each peer has its own allowance, so a noisy one hides nothing but its own lines. The number of peers is bounded, and
 * with it the memory used and the lines written. */
#pragma once

#include <stdbool.h>
#include <time.h>

enum { THROTTLE_SECONDS = 60, THROTTLE_MAX_PEERS = 1024, THROTTLE_MAX_CAUSES = 8 };

struct throttle;

struct throttle_verdict {
    bool write;
    unsigned long repeats; /* lines like this one that were left out since the last */
    unsigned long others;  /* lines left out that no later line like them will account for */
};

struct throttle *throttle_new(void);
void throttle_free(struct throttle *throttle); /* accepts NULL */

/* `now` is in seconds and never goes back. */
struct throttle_verdict throttle_judge(struct throttle *throttle, const char *peer, const char *cause, time_t now);
