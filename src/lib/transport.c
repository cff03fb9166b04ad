/* Neither side has a certificate or trusts one, so a handshake can end only by way of the pre-shared key. OpenSSL
 * always mixes an (EC)DHE secret into it, so a key that leaks later does not open recorded traffic. */
#include "transport.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct transport_tls {
    SSL *ssl;
    int fd;
    int socket_errno; /* of the last recv or send; 0 at the end of the stream */
    const char *failure;
    GByteArray *received; /* read before we took the socket over; NULL once used */

    transport_key_finder *find_key; /* the accepting side's */
    void *data;

    char *node; /* the connecting side's */
    struct node_key key;
};

static SSL_CTX *context;
static BIO_METHOD *socket_method;

/* OpenSSL's own socket BIO raises SIGPIPE, and cannot start with bytes that were already read. */
static int socket_read(BIO *bio, char *buffer, int size)
{
    struct transport_tls *tls = BIO_get_data(bio);

    BIO_clear_retry_flags(bio);
    if (tls->received) {
        guint count = MIN((guint)size, tls->received->len);
        memcpy(buffer, tls->received->data, count);
        if (g_byte_array_remove_range(tls->received, 0, count)->len == 0)
            g_clear_pointer(&tls->received, g_byte_array_unref);
        return (int)count;
    }

    ssize_t count = recv(tls->fd, buffer, (size_t)size, 0);
    tls->socket_errno = count < 0 ? errno : 0;
    if (tls->socket_errno == EAGAIN)
        BIO_set_retry_read(bio);
    return (int)count;
}

static int socket_write(BIO *bio, const char *bytes, int length)
{
    struct transport_tls *tls = BIO_get_data(bio);
    ssize_t count = send(tls->fd, bytes, (size_t)length, MSG_NOSIGNAL);

    tls->socket_errno = count < 0 ? errno : 0;
    BIO_clear_retry_flags(bio);
    if (tls->socket_errno == EAGAIN)
        BIO_set_retry_write(bio);
    return (int)count;
}

static long socket_control(BIO *bio G_GNUC_UNUSED, int command, long number G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return command == BIO_CTRL_FLUSH;
}

static SSL_SESSION *session_from_key(SSL *ssl, const struct node_key *key)
{
    SSL_SESSION *session = SSL_SESSION_new();

    if (session && SSL_SESSION_set1_master_key(session, key->secret, sizeof(key->secret)) &&
        SSL_SESSION_set_cipher(session, sk_SSL_CIPHER_value(SSL_get_ciphers(ssl), 0)) &&
        SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION))
        return session;
    SSL_SESSION_free(session);
    return NULL;
}

/* An unknown name ends the handshake, so one hello cannot try many. */
static int find_session(SSL *ssl, const unsigned char *identity, size_t length, SSL_SESSION **session)
{
    struct transport_tls *tls = SSL_get_app_data(ssl);
    g_autofree char *node = g_strndup((const char *)identity, length);
    struct node_key key;

    if (!tls->find_key || !node || strlen(node) != length || !tls->find_key(tls->data, node, &key)) {
        tls->failure = "no key is issued for the node that it names";
        return 0;
    }
    *session = session_from_key(ssl, &key);
    explicit_bzero(&key, sizeof(key));
    return *session != NULL;
}

static int offer_session(SSL *ssl, const EVP_MD *digest G_GNUC_UNUSED, const unsigned char **identity, size_t *length,
                         SSL_SESSION **session)
{
    struct transport_tls *tls = SSL_get_app_data(ssl);

    *identity = (const unsigned char *)tls->node;
    *length = strlen(tls->node);
    *session = session_from_key(ssl, &tls->key);
    return *session != NULL;
}

static int refuse_certificate(X509_STORE_CTX *chain G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return 0;
}

/* Like running out of memory, which is about the only way for these calls to fail. */
static void require(bool succeeded)
{
    if (!succeeded)
        g_error("cannot set up TLS: %s", ERR_error_string(ERR_get_error(), NULL));
}

static void set_up_openssl(void)
{
    require(OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL)); /* other threads may still be at work then */
    context = SSL_CTX_new(TLS_method());
    socket_method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "transport");
    require(context && socket_method && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
            SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256"));
    BIO_meth_set_read(socket_method, socket_read);
    BIO_meth_set_write(socket_method, socket_write);
    BIO_meth_set_ctrl(socket_method, socket_control);

    SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX | SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_cert_verify_callback(context, refuse_certificate, NULL);
    SSL_CTX_set_psk_find_session_callback(context, find_session);
    SSL_CTX_set_psk_use_session_callback(context, offer_session);
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_mode(context,
                     SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
}

static struct transport_tls *start_tls(struct transport *transport)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct transport_tls *tls = g_new0(struct transport_tls, 1);

    pthread_once(&once, set_up_openssl);
    tls->fd = transport->fd;
    tls->ssl = SSL_new(context);

    BIO *bio = BIO_new(socket_method);
    require(tls->ssl && bio && SSL_set_app_data(tls->ssl, tls));
    BIO_set_data(bio, tls);
    BIO_set_init(bio, 1);
    SSL_set_bio(tls->ssl, bio, bio);
    transport->tls = tls;
    return tls;
}

void transport_accept_keyed(struct transport *transport, const char *received, size_t length,
                            transport_key_finder *find_key, void *data)
{
    struct transport_tls *tls = start_tls(transport);

    tls->find_key = find_key;
    tls->data = data;
    if (length > 0)
        tls->received = g_byte_array_append(g_byte_array_new(), (const guint8 *)received, (guint)length);
    SSL_set_accept_state(tls->ssl);
}

void transport_connect_keyed(struct transport *transport, const char *node, const struct node_key *key)
{
    struct transport_tls *tls = start_tls(transport);

    tls->node = g_strdup(node);
    tls->key = *key;
    SSL_set_verify(tls->ssl, SSL_VERIFY_PEER, NULL);
    SSL_set_connect_state(tls->ssl);
}

bool transport_in_handshake(const struct transport *transport)
{
    return transport->tls && !SSL_is_init_finished(transport->tls->ssl);
}

static const char *describe(const struct transport_tls *tls, unsigned long code)
{
    const char *reason = ERR_reason_error_string(code);

    if (ERR_GET_REASON(code) == SSL_R_BINDER_DOES_NOT_VERIFY)
        return "its key is not the one issued for that node";
    if (tls->node && ERR_GET_REASON(code) >= SSL_AD_REASON_OFFSET && !SSL_is_init_finished(tls->ssl))
        return "the server does not accept this key: it is wrong or revoked, or the node is unknown there";
    return reason ? reason : "TLS failed";
}

/* Turns a failed SSL_read or SSL_write into errno; 0 for the end of the stream. A stream that is cut short needs no
 * error of its own, since every message shows where it ends. */
static int errno_from_tls(struct transport_tls *tls, int result)
{
    switch (SSL_get_error(tls->ssl, result)) {
    case SSL_ERROR_WANT_READ:
    case SSL_ERROR_WANT_WRITE:
        return EAGAIN;
    case SSL_ERROR_ZERO_RETURN:
        return 0;
    case SSL_ERROR_SYSCALL:
        return tls->socket_errno;
    default:
        if (!tls->failure)
            tls->failure = describe(tls, ERR_peek_error());
        return EPROTO;
    }
}

/* SSL_get_error needs the thread's error queue to be empty before each call, so a failure leaves it so. */
static ssize_t finish_call(struct transport_tls *tls, int result, int errno_at_end)
{
    if (result > 0)
        return result;

    int cause = tls->failure ? EPROTO : errno_from_tls(tls, result);
    if (cause != EAGAIN)
        ERR_clear_error();
    errno = cause ? cause : errno_at_end;
    return errno ? -1 : 0;
}

ssize_t transport_receive(struct transport *transport, void *buffer, size_t size)
{
    struct transport_tls *tls = transport->tls;

    if (!tls)
        return recv(transport->fd, buffer, size, 0);
    return finish_call(tls, SSL_read(tls->ssl, buffer, (int)MIN(size, INT_MAX)), 0);
}

ssize_t transport_send(struct transport *transport, const void *bytes, size_t length)
{
    struct transport_tls *tls = transport->tls;

    if (!tls)
        return send(transport->fd, bytes, length, MSG_NOSIGNAL);
    return length ? finish_call(tls, SSL_write(tls->ssl, bytes, (int)MIN(length, INT_MAX)), EPIPE) : 0;
}

const char *transport_failure(const struct transport *transport)
{
    return transport->tls && transport->tls->failure ? transport->tls->failure : strerror(errno);
}

void transport_close(struct transport *transport)
{
    struct transport_tls *tls = transport->tls;

    if (tls) {
        SSL_free(tls->ssl);
        g_clear_pointer(&tls->received, g_byte_array_unref);
        g_free(tls->node);
        explicit_bzero(&tls->key, sizeof(tls->key));
        g_free(tls);
    }
    if (transport->fd >= 0)
        close(transport->fd);
    *transport = (struct transport){.fd = -1};
}
