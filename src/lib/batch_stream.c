#include "batch_stream.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>

enum { IDLE_SECONDS = 600, ANSWER_SECONDS = 30 };

struct batch_visit {
    struct bufferevent *stream;
    const struct batch_visit_handlers *handlers;
    void *data;
    struct batch_decoder decoder;
    bool owes_reply;
};

struct call {
    batch_call_handler *answered; /* NULL once it has been called */
    void *data;
    char *user;
};

static struct dis_reader reader_of(struct bufferevent *stream)
{
    struct evbuffer *input = bufferevent_get_input(stream);
    size_t length = evbuffer_get_length(input);

    return dis_reader_of(length ? (struct span){(const char *)evbuffer_pullup(input, -1), length} : SPAN(""));
}

static void end_visit(struct batch_visit *visit, const char *fault)
{
    visit->handlers->ended(visit->data, fault);
    bufferevent_free(visit->stream);
    batch_request_clear(&visit->decoder.request);
    g_free(visit);
}

static void on_request_bytes(struct bufferevent *stream, void *data)
{
    struct batch_visit *visit = data;

    while (!visit->owes_reply) {
        struct dis_reader in = reader_of(stream);
        const char *start = in.at;
        enum dis_result result = batch_request_decode(&visit->decoder, &in);

        evbuffer_drain(bufferevent_get_input(stream), (size_t)(in.at - start));
        if (result == DIS_SHORT)
            return;
        if (result == DIS_BAD || visit->decoder.request.type == BATCH_DISCONNECT) {
            end_visit(visit, in.fault);
            return;
        }
        visit->owes_reply = true;
        visit->handlers->request(visit->data, &visit->decoder.request);
        batch_request_clear(&visit->decoder.request);
        visit->decoder = (struct batch_decoder){0};
    }
}

static void on_visit_event(struct bufferevent *stream, short events, void *data)
{
    struct batch_visit *visit = data;

    if (events & BEV_EVENT_TIMEOUT && visit->owes_reply)
        bufferevent_enable(stream, EV_READ);
    else
        end_visit(visit, events & BEV_EVENT_TIMEOUT ? "it stalled" : NULL);
}

struct batch_visit *batch_visit_new(struct event_base *base, int fd, const struct batch_visit_handlers *handlers,
                                    void *data)
{
    struct batch_visit *visit = g_new(struct batch_visit, 1);

    *visit = (struct batch_visit){bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE), handlers, .data = data};
    /* What arrived while a reply was owed is looked at once that has been written. */
    bufferevent_setcb(visit->stream, on_request_bytes, on_request_bytes, on_visit_event, visit);
    bufferevent_setwatermark(visit->stream, EV_READ, 0, 4 * BATCH_MAX_REQUEST);
    bufferevent_set_timeouts(visit->stream, &(struct timeval){.tv_sec = IDLE_SECONDS}, NULL);
    bufferevent_enable(visit->stream, EV_READ);
    return visit;
}

void batch_visit_reply(struct batch_visit *visit, const GString *reply)
{
    bufferevent_write(visit->stream, reply->str, reply->len);
    visit->owes_reply = false;
}

static void write_request(struct bufferevent *stream, const struct batch_request *request)
{
    g_autoptr(GString) out = g_string_new(NULL);

    batch_request_write(out, request);
    bufferevent_write(stream, out->str, out->len);
}

static void on_call_event(struct bufferevent *stream, short events G_GNUC_UNUSED, void *data)
{
    struct call *call = data;

    bufferevent_free(stream);
    if (call->answered)
        call->answered(call->data, BATCH_NO_ANSWER);
    g_free(call->user);
    g_free(call);
}

/* The server is left to close first, so that it is not our scarce privileged port that lingers. */
static void on_reply_bytes(struct bufferevent *stream, void *data)
{
    struct call *call = data;
    struct dis_reader in = reader_of(stream);
    struct batch_reply reply = batch_reply_read(&in);
    batch_call_handler *answered = call->answered;

    if (!answered || in.result == DIS_BAD) {
        on_call_event(stream, BEV_EVENT_ERROR, call);
    } else if (in.result == DIS_OK) {
        write_request(stream, &(struct batch_request){.type = BATCH_DISCONNECT, .user = call->user});
        call->answered = NULL;
        answered(call->data, reply.code);
    }
}

void batch_call(struct event_base *base, int fd, const struct batch_request *request, batch_call_handler *answered,
                void *data)
{
    struct bufferevent *stream = bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE);
    struct call call = {answered, data, g_strdup(request->user)};
    struct timeval patience = {.tv_sec = ANSWER_SECONDS};

    bufferevent_setcb(stream, on_reply_bytes, NULL, on_call_event, g_memdup2(&call, sizeof(call)));
    bufferevent_set_timeouts(stream, &patience, &patience);
    bufferevent_enable(stream, EV_READ);
    write_request(stream, request);
}
