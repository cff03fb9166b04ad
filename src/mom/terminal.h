/* An interactive job's terminal: a pty, joined to the qsub that waits for it. */
#pragma once

#include "account.h"

#include <event2/event.h>

struct terminal;

/* Calls qsub on `host` and learns about its terminal; this blocks for a bounded time. If qsub goes away later,
 * `hung_up` is called from the loop. */
struct terminal *terminal_open(struct event_base *base, const struct order *order, const struct account *account,
                               const char *host, void (*hung_up)(void *data), void *data, GError **error);

/* Passes on the last output first. */
void terminal_close(struct terminal *terminal);

const char *terminal_type(const struct terminal *terminal);
const char *terminal_device(const struct terminal *terminal);

/* Makes it the controlling terminal, and descriptors 0 to 2, of a process that leads a new session. */
bool terminal_attach(const struct terminal *terminal, GError **error);

void terminal_add_line(const struct terminal *terminal, const char *line);
