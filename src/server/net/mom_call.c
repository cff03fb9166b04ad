#include "net/mom_call.h"
#include "batch.h"
#include "error.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 10, MAX_REPLY_BYTES = 64 << 10 };

struct call {
    struct bufferevent *stream;
    GBytes *message;
    mom_call_done *done;
    void *data;
};

/* Takes over `error`. */
static void finish(struct call *call, GError *error)
{
    if (call->stream)
        bufferevent_free(call->stream);
    call->done(call->data, error);
    g_clear_error(&error);
    g_bytes_unref(call->message);
    g_free(call);
}

static void give_up(struct call *call, const char *cause)
{
    finish(call, g_error_new_literal(PBS_ERROR, PBSE_NORELYMOM, cause));
}

static void on_sent(struct bufferevent *stream G_GNUC_UNUSED, void *call)
{
    finish(call, NULL);
}

static void on_reply(struct bufferevent *stream, void *call)
{
    struct evbuffer *input = bufferevent_get_input(stream);
    struct span bytes = {(const char *)evbuffer_pullup(input, -1), evbuffer_get_length(input)};
    struct dis_reader in = dis_reader_of(bytes);
    struct batch_reply reply = batch_reply_read(&in);

    if (in.result == DIS_OK && reply.code != 0)
        finish(call,
               g_error_new(PBS_ERROR, reply.code, "the mom refused with %d: %.*s", reply.code, SPAN_ARGS(reply.text)));
    else if (in.result == DIS_OK)
        finish(call, NULL);
    else if (in.result == DIS_BAD || bytes.length > MAX_REPLY_BYTES)
        give_up(call, "the mom's reply makes no sense");
}

static void on_trouble(struct bufferevent *stream G_GNUC_UNUSED, short what, void *call)
{
    if (what & BEV_EVENT_TIMEOUT)
        give_up(call, "no answer");
    else if (what & BEV_EVENT_EOF)
        give_up(call, "the mom closed the connection");
    else
        give_up(call, g_strerror(errno));
}

void mom_call(struct event_base *base, struct endpoint mom, enum mom_call_kind kind, GBytes *message,
              mom_call_done *done, void *data)
{
    struct call *call = g_new(struct call, 1);
    struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    bool has_reply = kind == MOM_CALL_BATCH_REQUEST;

    *call = (struct call){NULL, g_bytes_ref(message), done, data};
    /* A stock mom listens to no other port. */
    int fd = endpoint_connect(mom, NULL, geteuid() == 0);
    if (fd < 0) {
        give_up(call, g_strerror(errno));
        return;
    }
    call->stream = bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(call->stream, has_reply ? on_reply : NULL, has_reply ? NULL : on_sent, on_trouble, call);
    bufferevent_set_timeouts(call->stream, &timeout, &timeout);
    evbuffer_add_reference(bufferevent_get_output(call->stream), g_bytes_get_data(message, NULL),
                           g_bytes_get_size(message), NULL, NULL);
    bufferevent_enable(call->stream, has_reply ? EV_READ | EV_WRITE : EV_WRITE);
}
