#include "net/connection.h"
#include "log.h"

#include <errno.h>
#include <sys/socket.h>

enum {
    TURNS_AT_ONCE = 16, /* then the loop's other connections have theirs */
    MAX_RETRY_DOUBLINGS = 6,
    MAX_UNFINISHED_BYTES = 256 << 20, /* of all strangers together, and again of all trusted peers */
};

static void on_event(evutil_socket_t fd, short what, void *data);

void connection_complain(struct connection *connection, const char *cause)
{
    if (connection->protocol == &mom_protocol || connection->transport.tls)
        cluster_note_refusal(connection->loop->server->cluster, connection->peer.address,
                             connection->protocol ? REASON_BAD_MESSAGE : REASON_BAD_KEY, cause, moment_now());
    else
        log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_REQUEST,
                      connection->is_local ? "localhost" : address_format(connection->peer.address).text, cause,
                      "request refused: %s", cause);
}

static void free_buffer(GString **buffer)
{
    if (*buffer)
        g_string_free(g_steal_pointer(buffer), TRUE);
}

/* Returns how much all connections of its kind hold now, or 0 if this one holds what it did. */
static size_t count_unfinished(struct connection *connection, size_t bytes)
{
    size_t total = 0;

    for (int kind = 0; kind < 2; kind++) {
        size_t change = (kind == connection->is_trusted ? bytes : 0) - connection->counted_bytes[kind];
        connection->counted_bytes[kind] += change;
        if (change)
            total = atomic_fetch_add(&connection->loop->server->unfinished_bytes[kind], change) + change;
    }
    return total;
}

static void end_connection(struct connection *connection, const char *cause)
{
    if (connection->protocol)
        connection->protocol->end(connection, cause);
    vouchers_leave(connection->loop->server->vouchers, connection->voucher);
    count_unfinished(connection, 0);
    if (connection->event)
        event_free(connection->event);
    transport_close(&connection->transport);
    free_buffer(&connection->input);
    free_buffer(&connection->output);
    g_free(connection->keyed_node);
    g_free(connection->session);
    g_free(connection);
}

/* Ends a connection that the peer has closed or neglected, which is a fault only inside a message. */
static void abandon(struct connection *connection, const char *fault, const char *cause)
{
    if (connection->step == STEP_READ || (connection->transport.tls && !connection->protocol))
        connection_complain(connection, connection->protocol || !connection->transport.tls ? fault : cause);
    end_connection(connection, cause);
}

static void time_out(struct connection *connection)
{
    abandon(connection, "the message stalled for longer than tcp_timeout", "the connection timed out");
}

/* Waits for EV_READ or EV_WRITE, or with 0 only pauses. `timeout_ms` is negative for no limit. */
static void wait_for(struct connection *connection, short what, int64_t timeout_ms)
{
    struct timeval timeout = {timeout_ms / MS_PER_SECOND, timeout_ms % MS_PER_SECOND * 1000};
    short flags = (short)(what ? what | EV_PERSIST : 0);

    /* An event that stays the same costs no system call. */
    if (connection->event && event_get_events(connection->event) != flags)
        g_clear_pointer(&connection->event, event_free);
    if (!connection->event)
        connection->event =
            event_new(connection->loop->base, what ? connection->transport.fd : -1, flags, on_event, connection);
    event_add(connection->event, timeout_ms < 0 ? NULL : &timeout);
    if (timeout_ms < 0)
        event_remove_timer(connection->event);
}

static void wait_for_input(struct connection *connection)
{
    struct server *server = connection->loop->server;
    size_t held = connection->held_bytes + (connection->input ? connection->input->len : 0);

    free_buffer(&connection->output);
    if (count_unfinished(connection, held) > MAX_UNFINISHED_BYTES && held > CONNECTION_SMALL_MESSAGE) {
        abandon(connection, "the server holds too many unfinished messages", "the server was short of memory");
        return;
    }
    if (connection->step == STEP_READ) {
        int64_t now_ms = moment_now().steady_ms;
        if (!connection->deadline_ms)
            connection->deadline_ms = now_ms + (int64_t)server->message_seconds * MS_PER_SECOND;
        if (now_ms >= connection->deadline_ms)
            time_out(connection);
        else
            wait_for(connection, EV_READ, connection->deadline_ms - now_ms);
        return;
    }
    /* A client says nothing until trqauthd has vouched for it. */
    if (!connection->protocol && !connection->transport.tls && !connection->is_local && !connection->voucher &&
        !endpoint_is_privileged(connection->peer))
        connection->voucher = vouchers_enter(server->vouchers, connection->transport.fd, connection->peer);

    bool is_lasting = connection->transport.tls && connection->protocol;
    wait_for(connection, EV_READ, is_lasting ? -1 : (int64_t)server->idle_seconds * MS_PER_SECOND);
}

/* This and `receive` return false if the connection must wait, or has ended. */
static bool flush(struct connection *connection)
{
    GString *output = connection->output;

    while (output && connection->output_sent < output->len) {
        const char *bytes = output->str + connection->output_sent;
        size_t length = output->len - connection->output_sent;
        /* MSG_MORE lets the last reply share a packet with the FIN. */
        ssize_t sent = connection->step == STEP_CLOSE && !connection->transport.tls
                           ? send(connection->transport.fd, bytes, length, MSG_MORE)
                           : transport_send(&connection->transport, bytes, length);

        if (sent < 0) {
            if (errno == EAGAIN)
                wait_for(connection, EV_WRITE, (int64_t)connection->loop->server->message_seconds * MS_PER_SECOND);
            else
                end_connection(connection, transport_failure(&connection->transport));
            return false;
        }
        connection->output_sent += (size_t)sent;
    }
    if (output)
        output->len = connection->output_sent = 0;
    return true;
}

static bool find_key(void *data, const char *node, struct node_key *key)
{
    struct connection *connection = data;

    if (!cluster_find_key(connection->loop->server->cluster, node, key))
        return false;
    g_free(connection->keyed_node);
    connection->keyed_node = g_strdup(node);
    connection->key = *key;
    return true;
}

static bool receive(struct connection *connection, struct span *received)
{
    char *buffer = connection->loop->buffer;
    ssize_t length = transport_receive(&connection->transport, buffer, LOOP_BUFFER_SIZE);
    bool is_first = !connection->protocol && !connection->input && !connection->transport.tls;

    if (length > 0 && is_first && !connection->is_local && buffer[0] == TRANSPORT_TLS_FIRST_BYTE) {
        transport_accept_keyed(&connection->transport, buffer, (size_t)length, find_key, connection);
        length = transport_receive(&connection->transport, buffer, LOOP_BUFFER_SIZE);
    }
    if (length < 0 && errno == EAGAIN)
        wait_for_input(connection);
    else if (length <= 0)
        abandon(connection, "the message was cut off",
                length ? transport_failure(&connection->transport) : "the mom closed its connection");
    *received = (struct span){buffer, length > 0 ? (size_t)length : 0};
    return length > 0;
}

static enum step choose_protocol(struct connection *connection, struct dis_reader in)
{
    uint32_t number = dis_read_unsigned(&in);

    if (in.result == DIS_SHORT)
        return STEP_READ;
    if (number == DIS_PROTOCOL_IS && !connection->is_local) {
        connection->protocol = &mom_protocol;
    } else if (number == DIS_PROTOCOL_BATCH && !connection->transport.tls) {
        connection->protocol = &client_protocol;
    } else {
        connection_complain(connection, "neither a status report nor a batch request");
        return STEP_CLOSE;
    }
    connection->session = g_malloc0(connection->protocol->session_size);
    return STEP_AGAIN;
}

/* The bytes that were kept, then those just received. Usually none were kept, and nothing is copied. */
static struct dis_reader join_input(struct connection *connection, struct span received)
{
    GString *input = connection->input;

    if (!input)
        return dis_reader_of(received);
    if (received.length) {
        g_string_erase(input, 0, (gssize)connection->input_used);
        connection->input_used = 0;
        span_append(input, received);
    }
    return dis_reader_of((struct span){input->str + connection->input_used, input->len - connection->input_used});
}

static void keep_input(struct connection *connection, const struct dis_reader *in)
{
    if (in->at == in->end || connection->step == STEP_CLOSE)
        free_buffer(&connection->input);
    else if (!connection->input)
        connection->input = g_string_new_len(in->at, in->end - in->at);
    connection->input_used = connection->input ? connection->input->len - (size_t)(in->end - in->at) : 0;
}

GString *connection_output(struct connection *connection)
{
    if (!connection->output)
        connection->output = g_string_new(NULL);
    return connection->output;
}

static void advance(struct connection *connection, struct span received)
{
    struct dis_reader in = join_input(connection, received);

    if (!connection->protocol)
        connection->step = choose_protocol(connection, in);
    if (connection->protocol)
        connection->step = connection->protocol->advance(connection, &in, connection_output(connection));
    keep_input(connection, &in);
    if (connection->step != STEP_READ)
        connection->deadline_ms = 0;
    if (connection->step != STEP_RETRY)
        connection->retries = 0;
}

/* False if the step does not let the protocol go on now. */
static bool take_step(struct connection *connection, struct span *received)
{
    switch (connection->step) {
    case STEP_IDLE:
    case STEP_READ:
        return receive(connection, received);
    case STEP_AGAIN:
        return true;
    case STEP_RETRY:
        wait_for(connection, 0, 1 << MIN(connection->retries, MAX_RETRY_DOUBLINGS));
        connection->retries++;
        break;
    case STEP_SUSPEND:
        g_clear_pointer(&connection->event, event_free);
        break;
    case STEP_CLOSE:
        end_connection(connection, "the server closed the connection");
        break;
    }
    return false;
}

static void drive(struct connection *connection)
{
    for (int turn = 0; flush(connection); turn++) {
        struct span received = SPAN("");

        bool keeps_loop =
            connection->step == STEP_IDLE || connection->step == STEP_READ || connection->step == STEP_AGAIN;
        if (turn >= TURNS_AT_ONCE && keeps_loop) {
            wait_for(connection, 0, 0);
            return;
        }
        if (!take_step(connection, &received))
            return;
        advance(connection, received);
    }
}

void connection_push(struct connection *connection)
{
    drive(connection);
}

static void on_event(evutil_socket_t fd, short what, void *data)
{
    struct connection *connection = data;
    bool was_pause = fd < 0;

    if (what == EV_TIMEOUT && !was_pause) {
        time_out(connection);
        return;
    }
    if (was_pause && connection->step == STEP_RETRY)
        advance(connection, SPAN(""));
    drive(connection);
}

static void on_resume(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *connection)
{
    advance(connection, SPAN(""));
    drive(connection);
}

void connection_resume(void *data)
{
    struct connection *connection = data;

    event_base_once(connection->loop->base, -1, EV_TIMEOUT, on_resume, connection, NULL);
}

void connection_open(struct loop *loop, int fd, const union socket_address *peer)
{
    struct connection *connection = g_new0(struct connection, 1);

    connection->loop = loop;
    connection->transport.fd = fd;
    connection->is_local = peer->any.sa_family == AF_UNIX;
    if (!connection->is_local)
        connection->peer = endpoint_from_socket(peer);
    drive(connection);
}
