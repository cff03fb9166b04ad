/* A non-blocking stream socket, plain or under TLS 1.3 with a node's key as the pre-shared key. */
#pragma once

#include "node_key.h"

#include <sys/types.h>

/* No DIS message starts with this byte, so both kinds of peer can use one port. */
enum { TRANSPORT_TLS_FIRST_BYTE = 0x16 };

/* Start with {.fd = fd} for a plain one. */
struct transport {
    int fd;
    struct transport_tls *tls;
};

/* Fills `key` for the node that a peer claims to be, or returns false. The claim is proven only when
 * transport_receive has returned data. A handshake may ask twice; the last claim is the one proven. */
typedef bool transport_key_finder(void *data, const char *node, struct node_key *key);

/* Each turns a plain transport into a keyed one; the handshake runs inside the calls below. `received` is what was
 * already read from the socket. */
void transport_accept_keyed(struct transport *transport, const char *received, size_t length,
                            transport_key_finder *find_key, void *data);
void transport_connect_keyed(struct transport *transport, const char *node, const struct node_key *key);

/* Until this is false, transport_send may be waiting for the peer to write, and not for room. */
bool transport_in_handshake(const struct transport *transport);

/* As recv and send: -1 with errno EAGAIN means try again when the socket is ready, and errno EPROTO that TLS failed.
 * A keyed transport may hold bytes that the socket no longer shows, so receive until EAGAIN. After a partial send or
 * EAGAIN, send the same bytes again, from any address and with any more behind them. */
ssize_t transport_receive(struct transport *transport, void *buffer, size_t size);
ssize_t transport_send(struct transport *transport, const void *bytes, size_t length);

/* Why the last call failed, in words. Call it at once. */
const char *transport_failure(const struct transport *transport);

/* Leaves `fd` at -1, so it may be called again. */
void transport_close(struct transport *transport);
