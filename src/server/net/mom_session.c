/* A mom's side of the IS protocol: one message on a plain connection, any number on a keyed one. */
#include "net/link.h"

#include <netinet/tcp.h>

enum {
    MAX_STRANGER_BYTES = 1 << 20,
    MAX_LOOKUP_WAIT_MS = 30 * MS_PER_SECOND,
    /* A node that loses power closes nothing; the kernel then gives up on it in a minute. */
    KEEPALIVE_IDLE_SECONDS = 30,
    KEEPALIVE_INTERVAL_SECONDS = 10,
    KEEPALIVE_PROBES = 3,
};

struct mom_session {
    struct sender sender;
    struct message message;
    struct link *link; /* NULL on a plain connection */
    bool is_whole;
};

static void begin_link(struct connection *connection, struct mom_session *session)
{
    struct sender *sender = &session->sender;
    int fd = connection->transport.fd;

    sender->keyed_node = connection->keyed_node;
    sender->key = connection->key;
    connection->is_trusted = true;
    session->link = link_open(connection);
    sender->link = link_number(session->link);
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_IDLE_SECONDS}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){KEEPALIVE_INTERVAL_SECONDS}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){KEEPALIVE_PROBES}, sizeof(int));
}

static enum step refuse_message(struct connection *connection, const char *cause)
{
    connection_complain(connection, cause);
    return STEP_CLOSE;
}

static enum step await_rest(struct connection *connection, struct mom_session *session, const struct dis_reader *in)
{
    size_t held = session->message.size + (size_t)(in->end - in->at);

    connection->held_bytes = session->message.size;
    if (held > CONNECTION_SMALL_MESSAGE && !connection->is_trusted)
        connection->is_trusted =
            cluster_knows_sender(connection->loop->server->cluster, &session->sender, &session->message);
    if (session->message.size > MAX_STRANGER_BYTES && !connection->is_trusted)
        return refuse_message(connection, "more than 1 MiB from a sender that is not trusted");
    return STEP_READ;
}

static enum step deliver(struct connection *connection, struct mom_session *session, struct moment now, GString *out)
{
    switch (cluster_take_message(connection->loop->server->cluster, &session->sender, &session->message, now)) {
    case VERDICT_WAIT:
        /* Without a reply the mom tries again. */
        if (now.steady_ms - session->sender.arrived_ms > MAX_LOOKUP_WAIT_MS)
            return refuse_message(connection, "the look-up of node names has not finished");
        return STEP_RETRY;
    case VERDICT_HANG_UP:
        return STEP_CLOSE;
    case VERDICT_DONE:
        break;
    }
    if (session->message.command == IS_STATUS)
        span_append(out, SPAN(IS_STATUS_ACCEPTED));
    message_clear(&session->message);
    session->is_whole = false;
    connection->held_bytes = 0;
    return session->sender.keyed_node ? STEP_AGAIN : STEP_CLOSE;
}

static enum step take_batch_message(struct connection *connection, struct link *link, struct dis_reader *in,
                                    GString *out)
{
    enum dis_result result = link_read(link, in, out);

    if (result == DIS_BAD)
        return refuse_message(connection, in->fault);
    return result == DIS_SHORT ? STEP_READ : STEP_AGAIN;
}

static enum step advance(struct connection *connection, struct dis_reader *in, GString *out)
{
    struct mom_session *session = connection->session;

    if (session->is_whole)
        return deliver(connection, session, moment_now(), out);
    if (in->at == in->end && !session->message.reports)
        return STEP_IDLE;

    session->sender.endpoint = connection->peer;
    if (connection->keyed_node && !session->link)
        begin_link(connection, session);
    if (session->link && !session->message.reports && link_has_message(session->link, *in))
        return take_batch_message(connection, session->link, in, out);
    switch (message_decode(&session->message, in)) {
    case DIS_SHORT:
        return await_rest(connection, session, in);
    case DIS_BAD:
        return refuse_message(connection, in->fault);
    case DIS_OK:
        break;
    }

    struct moment now = moment_now();
    session->is_whole = true;
    session->sender.arrived_ms = now.steady_ms;
    return deliver(connection, session, now, out);
}

static void end(struct connection *connection, const char *cause)
{
    struct mom_session *session = connection->session;

    if (session->link) {
        cluster_lose_link(connection->loop->server->cluster, &session->sender, cause, moment_now());
        link_close(session->link, cause);
    }
    message_clear(&session->message);
}

const struct protocol mom_protocol = {sizeof(struct mom_session), advance, end};
