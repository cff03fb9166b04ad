#include "voucher.h"
#include "batch.h"
#include "error.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>

enum { ANSWER_SECONDS = 20, GOODBYE_SECONDS = 1, TRIES = 5, PAUSE_MICROSECONDS = 50000, MAX_REPLY = 4096 };

struct voucher {
    struct event_base *base;
    struct tcp_connection connection;
    char *user;
    voucher_done *done;
    void *context;
    struct bufferevent *line;
    struct event *timer; /* the end of the wait for an answer, or with no line, of the pause between tries */
    int tries;
};

static void put_request(struct bufferevent *line, const struct batch_request *request)
{
    g_autoptr(GString) out = g_string_new(NULL);

    batch_request_write(out, request);
    bufferevent_write(line, out->str, out->len);
}

/* There are few privileged ports. A reset leaves none of them waiting for late packets, at either end. */
static void release_port(struct bufferevent *line, G_GNUC_UNUSED short events, G_GNUC_UNUSED void *context)
{
    setsockopt(bufferevent_getfd(line), SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    bufferevent_free(line);
}

static void on_more(struct bufferevent *line, void *context)
{
    release_port(line, 0, context);
}

/* The line lives on alone until the server closes it, or says more than it should. */
static void say_goodbye(struct voucher *voucher)
{
    struct bufferevent *line = g_steal_pointer(&voucher->line);

    put_request(line, &(struct batch_request){.type = BATCH_DISCONNECT, .user = voucher->user});
    bufferevent_setcb(line, on_more, NULL, release_port, NULL);
    bufferevent_set_timeouts(line, &(struct timeval){.tv_sec = GOODBYE_SECONDS}, NULL);
}

static void finish(struct voucher *voucher, const GError *error)
{
    if (voucher->line)
        release_port(voucher->line, 0, NULL);
    voucher->done(error, voucher->context);
    event_free(voucher->timer);
    g_free(voucher->user);
    g_free(voucher);
}

static void give_up(struct voucher *voucher, enum pbs_code code, const char *cause)
{
    g_autoptr(GError) error = NULL;

    refuse_because(&error, code, "%s:%u: %s", address_format(voucher->connection.server.address).text,
                   voucher->connection.server.port, cause);
    finish(voucher, error);
}

static void on_reply(struct bufferevent *line, void *context)
{
    struct voucher *voucher = context;
    struct evbuffer *input = bufferevent_get_input(line);
    struct dis_reader in = dis_reader_of((struct span){(char *)evbuffer_pullup(input, -1), evbuffer_get_length(input)});
    struct batch_reply reply = batch_reply_read(&in);
    g_autoptr(GError) error = NULL;

    if (in.result == DIS_SHORT && evbuffer_get_length(input) < MAX_REPLY)
        return;
    if (in.result != DIS_OK) {
        give_up(voucher, PBSE_PROTOCOL, "the reply is not a batch server's");
        return;
    }
    if (reply.code != PBSE_NONE)
        g_set_error(&error, PBS_ERROR, reply.code, "%.*s",
                    SPAN_ARGS(reply.text.length ? reply.text : span_of(pbs_code_text(reply.code))));
    say_goodbye(voucher);
    /* The server may not have accepted the client's connection yet. */
    if (reply.code == PBSE_CLIENT_CONN_NOT_FOUND && voucher->tries < TRIES)
        evtimer_add(voucher->timer, &(struct timeval){.tv_usec = PAUSE_MICROSECONDS});
    else
        finish(voucher, error);
}

static void on_failure(G_GNUC_UNUSED struct bufferevent *line, short events, void *context)
{
    give_up(context, PBSE_PROTOCOL, events & BEV_EVENT_EOF ? "the server closed the connection" : strerror(errno));
}

static void dial(struct voucher *voucher)
{
    int fd = endpoint_connect(voucher->connection.server, &voucher->connection.client.address, true);

    if (fd < 0) {
        give_up(voucher, PBSE_SYSTEM, strerror(errno));
        return;
    }
    voucher->tries++;
    voucher->line = bufferevent_socket_new(voucher->base, fd, BEV_OPT_CLOSE_ON_FREE);
    put_request(voucher->line, &(struct batch_request){.type = BATCH_AUTHEN_USER,
                                                       .user = voucher->user,
                                                       .number = voucher->connection.client.port});
    bufferevent_setcb(voucher->line, on_reply, NULL, on_failure, voucher);
    bufferevent_enable(voucher->line, EV_READ);
    evtimer_add(voucher->timer, &(struct timeval){.tv_sec = ANSWER_SECONDS});
}

static void on_timer(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short events, void *context)
{
    struct voucher *voucher = context;

    if (voucher->line)
        give_up(voucher, PBSE_TIMEOUT, "the server did not answer");
    else
        dial(voucher);
}

void voucher_send(struct event_base *base, struct tcp_connection connection, const char *user, voucher_done *done,
                  void *context)
{
    struct voucher *voucher = g_new(struct voucher, 1);

    *voucher = (struct voucher){base, connection, g_strdup(user),
                                done, context,    .timer = evtimer_new(base, on_timer, voucher)};
    dial(voucher);
}
