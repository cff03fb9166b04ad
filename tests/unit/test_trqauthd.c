#include "../../src/cmds/trqauthd/claim.h"
#include "error.h"
#include "unit.h"

#include <pwd.h>
#include <unistd.h>

START_TEST(request_is_whole_only_at_its_last_byte)
{
    struct span input = SPAN("1|4|he|d|15001|1|5|alice|798|38674|");
    struct request request;
    const char *fault;

    for (size_t length = 0; length < input.length; length++)
        ck_assert_int_eq(request_decode((struct span){input.bytes, length}, &request, &fault), DIS_SHORT);
    ck_assert_int_eq(request_decode(input, &request, &fault), DIS_OK);
    ck_assert_str_eq(request.server, "he|d");
    ck_assert_str_eq(request.user, "alice");
    ck_assert(request.server_port == 15001 && request.client_port == 38674);
}
END_TEST

static const char *const faults[][2] = {
    {"9|", "an unknown kind of request"},  {"00000000000", "an unknown kind of request"},
    {"1|99999|", "a bad server name"},     {"1|2|head|", "a bad server name"},
    {"1|1|h|65536|", "a bad server port"}, {"1|1|h|1|2|", "an unknown method"},
    {"4|-4|root|", "a bad user name"},     {"1|1|h|1|1|1|u|1|0|", "a bad client port"},
};

START_TEST(bad_request_names_its_field)
{
    const char *fault;

    ck_assert_int_eq(request_decode(span_of(faults[_i][0]), &(struct request){0}, &fault), DIS_BAD);
    ck_assert_str_eq(fault, faults[_i][1]);
}
END_TEST

/* The code with which `uid` is refused, when it calls itself by its own name. */
static int verdict(struct request request, uid_t uid)
{
    g_autoptr(GError) error = NULL;

    g_strlcpy(request.user, getpwuid(uid)->pw_name, sizeof(request.user));
    return claim_check(&request, uid, &(struct tcp_connection){0}, &error) ? PBSE_NONE : error->code;
}

static uint16_t name_of(int fd, union socket_address *name)
{
    getsockname(fd, &name->any, &(socklen_t){sizeof(*name)});
    return endpoint_from_socket(name).port;
}

START_TEST(connection_is_vouched_for_only_to_its_owner_and_its_server)
{
    enum { NOBODY = 65534 };
    union socket_address name = {.v4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    struct request request = {.server = "127.0.0.1"};

    ck_assert(bind(listener, &name.any, sizeof(name.v4)) == 0 && listen(listener, 1) == 0);
    request.server_port = name_of(listener, &name);
    ck_assert_int_eq(connect(client, &name.any, sizeof(name.v4)), 0);
    request.client_port = name_of(client, &name);
    ck_assert_int_eq(verdict(request, geteuid()), PBSE_NONE);
    ck_assert_int_eq(verdict(request, geteuid() == 0 ? NOBODY : 0), PBSE_BADCRED);
    g_strlcpy(request.server, "127.0.0.2", sizeof(request.server));
    ck_assert_int_eq(verdict(request, geteuid()), PBSE_BADCRED);
    close(client);
    close(listener);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, request_is_whole_only_at_its_last_byte);
    tcase_add_loop_test(tests, bad_request_names_its_field, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, connection_is_vouched_for_only_to_its_owner_and_its_server);
}
