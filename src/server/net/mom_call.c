#include "net/mom_call.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum { SEND_SECONDS = 10, CLOSE_SECONDS = 5, CALLS_TO_ONE_MOM = 16 };

/* NULL, with errno set, if the connection cannot even be begun. */
static struct bufferevent *open_stream(struct event_base *base, struct endpoint to)
{
    int fd = endpoint_connect(to, NULL, geteuid() == 0);

    if (fd < 0)
        return NULL;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE);
}

static void release_bytes(const void *data G_GNUC_UNUSED, size_t length G_GNUC_UNUSED, void *bytes)
{
    g_bytes_unref(bytes);
}

static void write_bytes(struct bufferevent *stream, GBytes *bytes, int reply_seconds)
{
    evbuffer_add_reference(bufferevent_get_output(stream), g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                           release_bytes, g_bytes_ref(bytes));
    bufferevent_set_timeouts(stream, &(struct timeval){.tv_sec = reply_seconds},
                             &(struct timeval){.tv_sec = SEND_SECONDS});
    bufferevent_enable(stream, EV_WRITE);
}

static const char *describe_trouble(short what)
{
    if (what & BEV_EVENT_TIMEOUT)
        return "no answer";
    return what & BEV_EVENT_EOF ? "it closed the connection" : g_strerror(errno);
}

struct one_way {
    message_sent *done;
    void *data;
};

static void finish_one_way(struct bufferevent *stream, struct one_way *message, const char *failure)
{
    bufferevent_free(stream);
    message->done(message->data, failure);
    g_free(message);
}

static void on_one_way_sent(struct bufferevent *stream, void *message)
{
    finish_one_way(stream, message, NULL);
}

static void on_one_way_trouble(struct bufferevent *stream, short what, void *message)
{
    finish_one_way(stream, message, describe_trouble(what));
}

void send_one_way(struct event_base *base, struct endpoint to, GBytes *message, message_sent *done, void *data)
{
    struct bufferevent *stream = open_stream(base, to);

    if (!stream) {
        done(data, g_strerror(errno));
        return;
    }
    bufferevent_setcb(stream, NULL, on_one_way_sent, on_one_way_trouble,
                      g_memdup2(&(struct one_way){done, data}, sizeof(struct one_way)));
    write_bytes(stream, message, 0);
}

struct dialer {
    struct event_base *base;
    GHashTable *lines[2]; /* copies, which may take hours, have lines of their own */
};

/* The calls to one address. */
struct line {
    struct address address;
    GHashTable *table;
    unsigned open_calls;
    GQueue waiting;
};

struct call {
    struct dialer *dialer;
    struct line *line;
    struct mom_errand *errand; /* NULL once it is done, and only the close is awaited */
};

static void dial_waiting(struct dialer *dialer, struct line *line);

static void on_trouble(struct bufferevent *stream, short what, void *data)
{
    g_autofree struct call *call = data;

    if (call->errand)
        mom_errand_fail(call->errand, what ? describe_trouble(what) : "its reply makes no sense",
                        evbuffer_get_length(bufferevent_get_output(stream)) == 0);
    bufferevent_free(stream);
    call->line->open_calls--;
    dial_waiting(call->dialer, call->line);
}

/* The mom closes first, so that our privileged port is free again at once. */
static void say_goodbye(struct bufferevent *stream)
{
    GString *text = g_string_new(NULL);

    batch_request_write(text, &(struct batch_request){.type = BATCH_DISCONNECT, .user = "PBS_Server"});
    g_autoptr(GBytes) goodbye = g_string_free_to_bytes(text);
    write_bytes(stream, goodbye, CLOSE_SECONDS);
}

/* Not before: libevent would swallow a refused connection's error in a read. */
static void on_request_sent(struct bufferevent *stream, void *call G_GNUC_UNUSED)
{
    bufferevent_enable(stream, EV_READ);
}

static void on_reply(struct bufferevent *stream, void *data)
{
    struct call *call = data;
    struct evbuffer *input = bufferevent_get_input(stream);
    struct span bytes = {(const char *)evbuffer_pullup(input, -1), evbuffer_get_length(input)};
    struct dis_reader in = dis_reader_of(bytes);
    struct mom_answer answer;

    if (!call->errand || mom_answer_read(&answer, &in) == DIS_BAD) {
        on_trouble(stream, 0, call);
        return;
    }
    if (in.result == DIS_SHORT)
        return;
    evbuffer_drain(input, (size_t)(in.at - bytes.bytes));

    GBytes *next = mom_errand_take_answer(call->errand, answer);
    if (next) {
        write_bytes(stream, next, mom_errand_patience_seconds(call->errand));
        return;
    }
    say_goodbye(stream);
    struct mom_errand *errand = g_steal_pointer(&call->errand);
    errand->done(errand);
}

static void dial_waiting(struct dialer *dialer, struct line *line)
{
    while (line->open_calls < CALLS_TO_ONE_MOM && line->waiting.length) {
        struct mom_errand *errand = g_queue_pop_head(&line->waiting);
        struct bufferevent *stream = open_stream(dialer->base, errand->endpoint);

        if (!stream) {
            mom_errand_fail(errand, g_strerror(errno), false);
            continue;
        }
        line->open_calls++;
        bufferevent_setcb(stream, on_reply, on_request_sent, on_trouble,
                          g_memdup2(&(struct call){dialer, line, errand}, sizeof(struct call)));
        write_bytes(stream, errand->requests->pdata[0], mom_errand_patience_seconds(errand));
    }
    if (line->open_calls == 0)
        g_hash_table_remove(line->table, line);
}

static void on_errand(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    g_autofree struct call *handed = data;
    GHashTable *table = handed->dialer->lines[handed->errand->copies_files];
    struct line *line = g_hash_table_lookup(table, &handed->errand->endpoint.address);

    if (!line) {
        line =
            g_memdup2(&(struct line){.address = handed->errand->endpoint.address, .table = table}, sizeof(struct line));
        g_hash_table_add(table, line);
    }
    g_queue_push_tail(&line->waiting, handed->errand);
    dial_waiting(handed->dialer, line);
}

struct dialer *dialer_new(struct event_base *base)
{
    struct dialer *dialer = g_new(struct dialer, 1);

    dialer->base = base;
    for (size_t i = 0; i < G_N_ELEMENTS(dialer->lines); i++)
        dialer->lines[i] = g_hash_table_new_full(address_key_hash, address_key_equal, g_free, NULL);
    return dialer;
}

void dialer_send(struct dialer *dialer, struct mom_errand *errand)
{
    event_base_once(dialer->base, -1, EV_TIMEOUT, on_errand,
                    g_memdup2(&(struct call){dialer, NULL, errand}, sizeof(struct call)), NULL);
}
