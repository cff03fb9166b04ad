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
    GString *unsent;
    size_t answered; /* bytes of the answer so far */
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

static void on_readable(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    const struct span accepted = SPAN(IS_STATUS_ACCEPTED);
    struct channel *channel = data;
    char bytes[sizeof(IS_STATUS_ACCEPTED)];
    ssize_t count;

    while ((count = transport_receive(&channel->transport, bytes, sizeof(bytes))) > 0) {
        struct span expected = {accepted.bytes + channel->answered, accepted.length - channel->answered};

        if (channel->phase < AWAITING_ANSWER || !span_starts_with(expected, (struct span){bytes, (size_t)count})) {
            report_break(channel, "the server did not accept the report");
            return;
        }
        channel->answered += (size_t)count;
    }

    /* A server closes straight after answering an unkeyed report, so the answer counts before the end does. */
    if (channel->phase == AWAITING_ANSWER && channel->answered == accepted.length)
        become_ready(channel, channel->handlers->acknowledged);
    else if (count == 0)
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

static void queue(struct channel *channel, const GString *message, enum phase phase)
{
    g_string_append_len(channel->unsent, message->str, (gssize)message->len);
    if (channel->phase == READY)
        channel->answered = 0;
    enter(channel, phase);
    event_active(channel->writable, EV_WRITE, 0);
}

void channel_send_report(struct channel *channel, const GString *message)
{
    queue(channel, message, AWAITING_ANSWER);
}

bool channel_send_last(struct channel *channel, const GString *message)
{
    if (channel->phase < READY)
        return false;
    queue(channel, message, ENDING);
    return true;
}
