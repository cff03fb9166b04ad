/* Runs a call that may block for ever, such as a name look-up or statfs, away from the loop. */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

struct worker;

typedef void worker_step(void *data);

/* `work` runs on a thread of its own, then `done` on the loop. Since a hung call cannot be stopped, a worker and its
 * `data` last as long as the process. */
struct worker *worker_new(struct event_base *base, worker_step *work, worker_step *done, void *data);

/* False if the last run has not ended. */
bool worker_start(struct worker *worker);
