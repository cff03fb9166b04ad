/* One connection to a server, keyed if the mom has a key. It carries one report at a time. */
#pragma once

#include "mom.h"

struct channel;

/* They are called from the loop, and may close the channel. */
struct channel_handlers {
    void (*opened)(void *data);
    void (*acknowledged)(void *data);
    void (*broken)(void *data, const char *cause); /* it must close the channel */
};

/* NULL, with errno set, if the attempt fails at once. */
struct channel *channel_open(const struct mom *mom, struct endpoint server, const struct channel_handlers *handlers,
                             void *data);
void channel_close(struct channel *channel);

/* Open, with no report waiting for its answer. */
bool channel_is_ready(const struct channel *channel);

struct address channel_local_address(const struct channel *channel);

void channel_send_report(struct channel *channel, const GString *message);

/* Sends a message that has no answer, and then nothing more. The channel breaks when the server has read it. False if
 * the channel has not opened yet. */
bool channel_send_last(struct channel *channel, const GString *message);
