/* An accepted connection: its bytes, its time limits, and the protocol that its first bytes choose. It costs no
 * event-loop work unless it has to wait. */
#pragma once

#include "net/loop.h"
#include "net/vouchers.h"
#include "transport.h"

/* What a protocol wants next. Whatever it has written is sent first; it writes nothing before STEP_SUSPEND. */
enum step {
    STEP_IDLE,    /* the start of a message */
    STEP_READ,    /* the rest of one */
    STEP_AGAIN,   /* to be called again */
    STEP_RETRY,   /* the same, after a pause that grows */
    STEP_SUSPEND, /* the same, after connection_resume */
    STEP_CLOSE,
};

struct connection;

struct protocol {
    size_t session_size;

    /* Leaves in `in` what it has not used. */
    enum step (*advance)(struct connection *connection, struct dis_reader *in, GString *out);

    /* Frees what the session holds. `cause` says what ended the connection. */
    void (*end)(struct connection *connection, const char *cause);
};

extern const struct protocol mom_protocol, client_protocol;

struct connection {
    struct loop *loop;
    struct transport transport;
    bool is_local; /* by the Unix socket, so there is no `peer` */
    struct endpoint peer;
    char *keyed_node; /* under TLS */
    struct node_key key;
    struct voucher *voucher; /* for a client that trqauthd may vouch for */
    const struct protocol *protocol;
    void *session;     /* the protocol's, zeroed at first */
    size_t held_bytes; /* the protocol's count of what it keeps of an unfinished message */
    bool is_trusted;   /* the protocol's word; strangers cannot use up the room of those who are */

    enum step step;
    GString *input;
    size_t input_used;
    GString *output;
    size_t output_sent;
    struct event *event;
    int64_t deadline_ms; /* for the message that is arriving, or 0 */
    size_t counted_bytes[2];
    unsigned retries;
};

/* Past this much of an unfinished message, it matters whether the peer is trusted. */
enum { CONNECTION_SMALL_MESSAGE = 16 << 10 };

/* Serves `fd` until it ends. */
void connection_open(struct loop *loop, int fd, const union socket_address *peer);

/* Any thread may call it, once for each STEP_SUSPEND. */
void connection_resume(void *connection);

/* For a lasting connection that has something to say unasked: append to its output, then push. Pushing may end it. */
GString *connection_output(struct connection *connection);
void connection_push(struct connection *connection);

/* Logs, throttled, that the peer's message was of no use. */
void connection_complain(struct connection *connection, const char *cause);
