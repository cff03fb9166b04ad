#include "transport.h"
#include "unit.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ENOUGH_TURNS = 10 };

static const struct node_key issued = {{1, 2, 3}}, other = {{1, 2, 4}};

struct pair {
    struct transport mom, server;
};

static bool find_key(void *data G_GNUC_UNUSED, const char *node, struct node_key *key)
{
    *key = issued;
    return strcmp(node, "n01") == 0;
}

static struct pair plain_pair(void)
{
    int fds[2];

    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds), 0);
    return (struct pair){{.fd = fds[0]}, {.fd = fds[1]}};
}

static struct pair keyed_pair(const char *node, const struct node_key *key)
{
    struct pair pair = plain_pair();

    transport_connect_keyed(&pair.mom, node, key);
    transport_accept_keyed(&pair.server, NULL, 0, find_key, NULL);
    return pair;
}

static void close_pair(struct pair *pair)
{
    transport_close(&pair->mom);
    transport_close(&pair->server);
}

/* Whether `text` gets across. If not, errno is the receiver's. */
static bool carries(struct transport *from, struct transport *to, const char *text)
{
    char buffer[64] = "";

    for (int turn = 0; turn < ENOUGH_TURNS; turn++) {
        transport_send(from, text, strlen(text));
        if (transport_receive(to, buffer, sizeof(buffer) - 1) >= 0 || errno != EAGAIN)
            break;
    }
    return strcmp(buffer, text) == 0;
}

START_TEST(bytes_go_both_ways_until_one_side_closes)
{
    struct pair pair = _i ? keyed_pair("n01", &issued) : plain_pair();
    char byte;

    ck_assert_int_eq(transport_in_handshake(&pair.mom), _i);
    ck_assert(carries(&pair.mom, &pair.server, "report"));
    ck_assert(!transport_in_handshake(&pair.mom));
    ck_assert(carries(&pair.server, &pair.mom, "reply"));
    transport_close(&pair.mom);
    ck_assert_int_eq(transport_receive(&pair.server, &byte, 1), 0);
    ck_assert_int_eq(transport_send(&pair.server, "x", 1), -1);
    ck_assert_int_eq(errno, EPIPE);
    close_pair(&pair);
}
END_TEST

static void assert_refused(struct pair pair, const char *cause)
{
    char byte;

    ck_assert(!carries(&pair.mom, &pair.server, "report"));
    ck_assert_int_eq(errno, EPROTO);
    ck_assert_ptr_nonnull(strstr(transport_failure(&pair.server), cause));
    ck_assert_int_eq(transport_receive(&pair.mom, &byte, 1), -1);
    ck_assert_ptr_nonnull(strstr(transport_failure(&pair.mom), "does not accept this key"));
    close_pair(&pair);
}

START_TEST(wrong_key_is_refused)
{
    assert_refused(keyed_pair("n01", &other), "not the one issued");
}
END_TEST

START_TEST(unknown_node_is_refused)
{
    assert_refused(keyed_pair("n02", &issued), "no key is issued");
}
END_TEST

START_TEST(client_without_a_key_is_refused)
{
    struct pair pair = plain_pair();
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *client = SSL_new(context);
    char byte;

    SSL_set_max_proto_version(client, _i ? TLS1_3_VERSION : TLS1_2_VERSION);
    SSL_set_fd(client, pair.mom.fd);
    SSL_connect(client);
    transport_accept_keyed(&pair.server, NULL, 0, find_key, NULL);
    ck_assert_int_eq(transport_receive(&pair.server, &byte, 1), -1);
    ck_assert_int_eq(errno, EPROTO);
    SSL_free(client);
    SSL_CTX_free(context);
    close_pair(&pair);
}
END_TEST

static SSL *server_with_certificate(SSL_CTX *context, int fd)
{
    SSL *server = SSL_new(context);
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();

    X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
    ck_assert(X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()));
    ck_assert(SSL_use_cert_and_key(server, certificate, key, NULL, 1) && SSL_set_fd(server, fd));
    X509_free(certificate);
    EVP_PKEY_free(key);
    return server;
}

START_TEST(certificate_is_no_substitute_for_the_key)
{
    struct pair pair = plain_pair();
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    SSL *server = server_with_certificate(context, pair.server.fd);

    transport_connect_keyed(&pair.mom, "n01", &issued);
    transport_send(&pair.mom, "report", 6);
    SSL_accept(server);
    ck_assert_int_eq(transport_send(&pair.mom, "report", 6), -1);
    ck_assert_str_eq(transport_failure(&pair.mom), "certificate verify failed");
    SSL_free(server);
    SSL_CTX_free(context);
    close_pair(&pair);
}
END_TEST

START_TEST(handshake_goes_on_from_bytes_already_read)
{
    static const size_t sizes[] = {1, 5, 6, 100, 4096};
    struct pair pair = plain_pair();
    char start[4096];

    transport_connect_keyed(&pair.mom, "n01", &issued);
    transport_send(&pair.mom, "report", 6);

    ssize_t length = transport_receive(&pair.server, start, sizes[_i]);
    ck_assert_int_eq(start[0], TRANSPORT_TLS_FIRST_BYTE);
    transport_accept_keyed(&pair.server, start, (size_t)length, find_key, NULL);
    ck_assert(carries(&pair.mom, &pair.server, "report"));
    close_pair(&pair);
}
END_TEST

static void pass_one_byte(int from, int to)
{
    char byte;

    if (read(from, &byte, 1) == 1)
        ck_assert_int_eq(write(to, &byte, 1), 1);
}

START_TEST(stream_may_arrive_a_byte_at_a_time)
{
    struct pair near = plain_pair(), far = plain_pair();
    char buffer[8] = "";
    bool sent = false;

    transport_connect_keyed(&near.mom, "n01", &issued);
    transport_accept_keyed(&far.server, NULL, 0, find_key, NULL);
    for (int turn = 0; turn < 5000 && transport_receive(&far.server, buffer, 7) < 0; turn++) {
        sent = sent || transport_send(&near.mom, "report", 6) == 6;
        pass_one_byte(near.server.fd, far.mom.fd);
        pass_one_byte(far.mom.fd, near.server.fd);
    }
    ck_assert_str_eq(buffer, "report");
    close_pair(&near);
    close_pair(&far);
}
END_TEST

START_TEST(large_write_resumes_from_a_buffer_that_moved)
{
    enum { SIZE = 1 << 20 };
    struct pair pair = keyed_pair("n01", &issued);
    g_autofree char *original = g_malloc(SIZE), *copy = g_malloc(SIZE);
    size_t sent = 0, received = 0, stalls = 0;

    for (size_t i = 0; i < SIZE; i++)
        original[i] = (char)(i % 251);
    ck_assert(carries(&pair.mom, &pair.server, "hello"));
    while (received < SIZE) {
        g_autofree char *rest = g_memdup2(original + sent, SIZE - sent);
        ssize_t count = transport_send(&pair.mom, rest, SIZE - sent);
        if (count > 0) {
            sent += (size_t)count;
            continue;
        }
        stalls += count < 0;
        count = transport_receive(&pair.server, copy + received, SIZE - received);
        ck_assert_int_gt(count, 0);
        received += (size_t)count;
    }
    ck_assert_uint_gt(stalls, 0);
    ck_assert(memcmp(original, copy, SIZE) == 0);
    close_pair(&pair);
}
END_TEST

static void *connect_often(void *succeeded)
{
    for (int i = 0; i < 20; i++) {
        struct pair pair = keyed_pair("n01", i % 2 ? &issued : &other);
        *(int *)succeeded += carries(&pair.mom, &pair.server, "report");
        close_pair(&pair);
    }
    return NULL;
}

START_TEST(threads_shake_hands_at_once)
{
    pthread_t threads[4];
    int succeeded[4] = {0};

    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, connect_often, &succeeded[i]);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(succeeded[i], 10);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bytes_go_both_ways_until_one_side_closes, 0, 2);
    tcase_add_test(tests, wrong_key_is_refused);
    tcase_add_test(tests, unknown_node_is_refused);
    tcase_add_loop_test(tests, client_without_a_key_is_refused, 0, 2);
    tcase_add_test(tests, certificate_is_no_substitute_for_the_key);
    tcase_add_loop_test(tests, handshake_goes_on_from_bytes_already_read, 0, 5);
    tcase_add_test(tests, stream_may_arrive_a_byte_at_a_time);
    tcase_add_test(tests, large_write_resumes_from_a_buffer_that_moved);
    tcase_add_test(tests, threads_shake_hands_at_once);
}
