/* One connection to a server, keyed if the mom has a key. It carries one report at a time. A keyed one also carries
 * batch requests and their replies, both ways and any number at once. */
#pragma once

#include "batch.h"
#include "mom.h"

struct channel;

/* They are called from the loop. Of a keyed channel's, only `broken` may close it. */
struct channel_handlers {
    void (*opened)(void *data);
    void (*acknowledged)(void *data);
    void (*requested)(void *data, uint32_t tag, const struct batch_request *request);
    void (*replied)(void *data, uint32_t tag, int code);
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

/* `protocol` is DIS_PROTOCOL_REQUEST or DIS_PROTOCOL_REPLY. After channel_send_last, this does nothing. */
void channel_send_tagged(struct channel *channel, enum dis_protocol protocol, uint32_t tag, const GString *message);

/* Sends a message that has no answer, and then nothing more. The channel breaks when the server has read it. False if
 * the channel has not opened yet. */
bool channel_send_last(struct channel *channel, const GString *message);
