#include "channel.h"
#include "is.h"
#include "transport.h"

#include <errno.h>
#include <netinet/tcp.h>

enum { CONNECT_SECONDS = 5, ANSWER_SECONDS = 30 };

/* Between reports, these notice a server whose host has died. */
enum { KEEPALIVE_IDLE_SECONDS = 10, KEEPALIVE_INTERVAL_SECONDS = 5, KEEPALIVE_PROBES = 3 };

enum phase { CONNECTING, SHAKING_HANDS, READY, AWAITING_ANSWER, ENDING };

struct channel {
    const struct mom *mom;
    const struct channel_handlers *handlers;
    void *data;
    struct transport transport;
    enum phase phase;
    struct event *readable, *writable, *deadline;
    GString *unsent, *received;
    bool in_request; /* the next two hold its start */
    uint32_t tag;
    struct batch_decoder decoder;
};

static void enter(struct channel *channel, enum phase phase)
{
    channel->phase = phase;
    if (phase == READY)
        evtimer_del(channel->deadline);
    else
        evtimer_add(channel->deadline,
                    &(struct timeval){.tv_sec = phase == CONNECTING ? CONNECT_SECONDS : ANSWER_SECONDS});
}

static void report_break(struct channel *channel, const char *cause)
{
    channel->handlers->broken(channel->data, cause);
}

static void on_deadline(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    report_break(data, "the server does not answer");
}

static void become_ready(struct channel *channel, void (*handler)(void *))
{
    enter(channel, READY);
    handler(channel->data);
}

static void read_request(struct channel *channel, struct dis_reader *in)
{
    if (batch_request_decode(&channel->decoder, in) != DIS_OK)
        return;
    if (channel->phase != ENDING)
        channel->handlers->requested(channel->data, channel->tag, &channel->decoder.request);
    batch_request_clear(&channel->decoder.request);
    channel->decoder = (struct batch_decoder){0};
    channel->in_request = false;
}

static void read_reply(struct channel *channel, struct dis_reader *in)
{
    uint32_t tag = dis_read_unsigned(in);
    struct batch_reply reply = batch_reply_read(in);

    if (in->result == DIS_OK)
        channel->handlers->replied(channel->data, tag, reply.code);
}

/* The rest of IS_STATUS_ACCEPTED. */
static bool read_acceptance(const struct channel *channel, struct dis_reader *in)
{
    static const uint32_t rest[] = {IS_VERSION, IS_STATUS, 0};

    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        if (dis_read_unsigned(in) != rest[i] || channel->phase < AWAITING_ANSWER)
            dis_reject(in, "the server did not accept the report");
    return in->result == DIS_OK;
}

/* Reads a message, or only the tag of a request. True if it was the answer to a report. */
static bool read_message(struct channel *channel, struct dis_reader *in)
{
    const char *start = in->at;
    uint32_t protocol = dis_read_unsigned(in);
    bool accepted = false;

    if (protocol == DIS_PROTOCOL_IS) {
        accepted = read_acceptance(channel, in);
    } else if (protocol == DIS_PROTOCOL_REQUEST && channel->mom->key) {
        channel->tag = dis_read_unsigned(in);
        channel->in_request = in->result == DIS_OK;
    } else if (protocol == DIS_PROTOCOL_REPLY && channel->mom->key) {
        read_reply(channel, in);
    } else {
        dis_reject(in, "the server did not accept the report");
    }
    dis_end_group(in, start);
    return accepted;
}

/* False if the channel is gone. */
static bool take_messages(struct channel *channel)
{
    struct dis_reader in = dis_reader_of((struct span){channel->received->str, channel->received->len});
    bool is_keyed = channel->mom->key;

    while (in.result == DIS_OK) {
        if (channel->in_request) {
            read_request(channel, &in);
        } else if (read_message(channel, &in) && channel->phase == AWAITING_ANSWER) {
            become_ready(channel, channel->handlers->acknowledged);
            if (!is_keyed)
                return false;
        }
    }
    if (in.result == DIS_BAD) {
        report_break(channel, in.fault);
        return false;
    }
    g_string_erase(channel->received, 0, in.at - channel->received->str);
    return true;
}

static void on_readable(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct channel *channel = data;
    char bytes[1 << 14];
    ssize_t count;

    while ((count = transport_receive(&channel->transport, bytes, sizeof(bytes))) > 0) {
        g_string_append_len(channel->received, bytes, count);
        if (!take_messages(channel))
            return;
    }
    if (count == 0)
        report_break(channel, "the server closed the connection");
    else if (errno != EAGAIN)
        report_break(channel, transport_failure(&channel->transport));
    else if (channel->phase == SHAKING_HANDS && !transport_in_handshake(&channel->transport))
        become_ready(channel, channel->handlers->opened);
}

static void finish_connecting(struct channel *channel)
{
    int cause = 0;

    getsockopt(channel->transport.fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof(cause)});
    if (cause) {
        report_break(channel, strerror(cause));
        return;
    }
    if (channel->mom->key)
        transport_connect_keyed(&channel->transport, channel->mom->name, channel->mom->key);
    enter(channel, SHAKING_HANDS);
    event_add(channel->readable, NULL);
    event_active(channel->readable, EV_READ, 0);
}

static void flush(struct channel *channel)
{
    ssize_t count = transport_send(&channel->transport, channel->unsent->str, channel->unsent->len);

    if (count < 0 && errno != EAGAIN)
        report_break(channel, transport_failure(&channel->transport));
    else if (g_string_erase(channel->unsent, 0, MAX(count, 0))->len > 0)
        event_add(channel->writable, NULL);
    else if (channel->phase == ENDING)
        shutdown(channel->transport.fd, SHUT_WR);
}

static void on_writable(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct channel *channel = data;

    if (channel->phase == CONNECTING)
        finish_connecting(channel);
    else
        flush(channel);
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof(value));
}

struct channel *channel_open(const struct mom *mom, struct endpoint server, const struct channel_handlers *handlers,
                             void *data)
{
    int fd = endpoint_connect(server, mom->address, mom->privileged_ports);

    if (fd < 0)
        return NULL;
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);

    struct channel *channel = g_new(struct channel, 1);
    *channel = (struct channel){
        .mom = mom,
        .handlers = handlers,
        .data = data,
        .transport.fd = fd,
        .readable = event_new(mom->base, fd, EV_READ | EV_PERSIST, on_readable, channel),
        .writable = event_new(mom->base, fd, EV_WRITE, on_writable, channel),
        .deadline = evtimer_new(mom->base, on_deadline, channel),
        .unsent = g_string_new(NULL),
        .received = g_string_new(NULL),
    };
    enter(channel, CONNECTING);
    event_add(channel->writable, NULL);
    return channel;
}

void channel_close(struct channel *channel)
{
    event_free(channel->readable);
    event_free(channel->writable);
    event_free(channel->deadline);
    transport_close(&channel->transport);
    g_string_free(channel->unsent, TRUE);
    g_string_free(channel->received, TRUE);
    batch_request_clear(&channel->decoder.request);
    g_free(channel);
}

bool channel_is_ready(const struct channel *channel)
{
    return channel->phase == READY;
}

struct address channel_local_address(const struct channel *channel)
{
    union socket_address local = {0};

    getsockname(channel->transport.fd, &local.any, &(socklen_t){sizeof(local)});
    return endpoint_from_socket(&local).address;
}

static void queue(struct channel *channel, const GString *message)
{
    g_string_append_len(channel->unsent, message->str, (gssize)message->len);
    event_active(channel->writable, EV_WRITE, 0);
}

void channel_send_report(struct channel *channel, const GString *message)
{
    queue(channel, message);
    enter(channel, AWAITING_ANSWER);
}

void channel_send_tagged(struct channel *channel, enum dis_protocol protocol, uint32_t tag, const GString *message)
{
    if (channel->phase == ENDING)
        return;
    dis_write_unsigned(channel->unsent, protocol);
    dis_write_unsigned(channel->unsent, tag);
    queue(channel, message);
}

bool channel_send_last(struct channel *channel, const GString *message)
{
    if (channel->phase < READY)
        return false;
    queue(channel, message);
    enter(channel, ENDING);
    return true;
}
