#include "client.h"
#include "error.h"
#include "home.h"
#include "unit.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

/* Answers one request on the home's socket, `piece` bytes at a time, and closes. */
struct mock {
    struct span reply;
    size_t piece;
    int listener;
    pthread_t thread;
};

static void *answer_once(void *context)
{
    const struct mock *mock = context;
    int fd = accept(mock->listener, NULL, NULL);
    char request[256];

    if (recv(fd, request, sizeof(request), 0) > 0)
        for (size_t done = 0; done < mock->reply.length; done += mock->piece)
            send(fd, mock->reply.bytes + done, MIN(mock->piece, mock->reply.length - done), MSG_NOSIGNAL);
    close(fd);
    return NULL;
}

static void use_scratch_home(void)
{
    g_setenv("PBS_HOME", unit_path(""), TRUE);
    g_unsetenv("PBS_DEFAULT");
    g_unsetenv("PBS_SERVER");
}

static void describe(const struct client_object *object, void *context)
{
    g_string_append_printf(context, "%.*s:", SPAN_ARGS(object->name));
    for (size_t i = 0; i < object->attribute_count; i++)
        g_string_append_printf(context, "%.*s,", SPAN_ARGS(object->attributes[i].value));
}

/* What was visited, then the count or the error. */
static const char *status_from(struct span reply, size_t piece)
{
    struct mock mock = {
        .reply = reply, .piece = piece, .listener = home_socket_listen(unit_path(""), BATCH_SERVER_PORT)};
    GString *seen = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    use_scratch_home();

    struct client *client = client_connect("localhost", NULL);
    ck_assert_ptr_nonnull(client);
    pthread_create(&mock.thread, NULL, answer_once, &mock);

    int64_t count = client_status(client, &(struct batch_request){.type = BATCH_STATUS_NODE}, describe, seen, &error);
    if (error)
        g_string_append_printf(seen, "error %d: %s", error->code, error->message);
    else
        g_string_append_printf(seen, "%d", (int)count);
    pthread_join(mock.thread, NULL);
    ck_assert(!client_is_open(client));
    client_close(client);
    close(mock.listener);
    return unit_keep(g_string_free(seen, FALSE));
}

/* Node i has i attributes; `expected` gets what status_from() should give. */
static struct span make_reply(uint32_t count, size_t value_size, const char **expected)
{
    GString *reply = g_string_new(NULL), *seen = g_string_new(NULL);

    batch_reply_write(reply, &(struct batch_reply){.choice = BATCH_STATUS, .object_count = count});
    for (uint32_t i = 0; i < count; i++) {
        const char *name = unit_keep(g_strdup_printf("n%u", i));

        batch_object_write(reply, &(struct batch_object_head){BATCH_NODE, span_of(name), i});
        g_string_append_printf(seen, "%s:", name);
        for (uint32_t j = 0; j < i; j++) {
            g_autofree char *value = g_strnfill(value_size, (char)('a' + (i + j) % 26));
            attribute_write(reply, &(struct attribute_view){SPAN("note"), SPAN(""), span_of(value), ATTRIBUTE_SET});
            g_string_append_printf(seen, "%s,", value);
        }
    }
    g_string_append_printf(seen, "%u", count);
    *expected = unit_keep(g_string_free(seen, FALSE));
    return span_of(unit_keep(g_string_free(reply, FALSE)));
}

static const char *default_servers(void)
{
    g_autoptr(GError) error = NULL;
    char *servers = client_default_servers(&error);

    return unit_keep(servers ? servers : g_strdup(error->message));
}

START_TEST(selected_ids_are_visited_however_they_arrive)
{
    struct span reply = SPAN("+2+2+0+2+5+2+67.head+98[2].head");

    for (size_t piece = 1; piece <= reply.length; piece++)
        ck_assert_str_eq(status_from(reply, piece), "7.head:8[2].head:2");
}
END_TEST

START_TEST(a_reply_reads_the_same_however_it_is_cut_up)
{
    const char *expected;
    struct span reply = make_reply(40, 12, &expected);

    for (size_t piece = 1; piece < reply.length; piece *= 7)
        ck_assert(strcmp(status_from(reply, piece), expected) == 0);
}
END_TEST

START_TEST(objects_may_be_larger_than_the_buffer)
{
    const char *expected;
    struct span reply = make_reply(12, 50000, &expected);

    ck_assert(strcmp(status_from(reply, 9973), expected) == 0);
}
END_TEST

START_TEST(a_reply_cut_short_anywhere_is_an_error)
{
    const char *expected;
    struct span reply = make_reply(3, 2, &expected);

    while (reply.length-- > 0)
        ck_assert(g_str_has_suffix(status_from(reply, 100), "closed the connection before its reply was complete"));
}
END_TEST

START_TEST(a_refusal_has_the_servers_code_and_text)
{
    ck_assert_str_eq(status_from(SPAN("+2+25+15064+0+7+4gone"), 100), "error 15064: gone");
    ck_assert_str_eq(status_from(SPAN("+2+25+15020+0+1"), 100), "error 15020: Unknown queue");
}
END_TEST

START_TEST(another_protocol_is_an_error)
{
    ck_assert_ptr_nonnull(strstr(status_from(SPAN("SSH-2.0-OpenSSH\r\n"), 100), "the server's reply cannot be read"));
}
END_TEST

START_TEST(the_environment_comes_before_the_home)
{
    use_scratch_home();
    ck_assert(g_str_has_prefix(default_servers(), "no server is named: set PBS_DEFAULT, or write its name in /"));
    unit_write("server_name", "\xef\xbb\xbf\r\n# ours\r\n one,two \r\nthree:15\t# spare\r\n");
    ck_assert_str_eq(default_servers(), "one,two,three:15");
    g_setenv("PBS_SERVER", "second", TRUE);
    g_setenv("PBS_DEFAULT", "", TRUE);
    ck_assert_str_eq(default_servers(), "second");
    g_setenv("PBS_DEFAULT", "first", TRUE);
    ck_assert_str_eq(default_servers(), "first");
}
END_TEST

START_TEST(each_server_of_a_list_is_tried)
{
    int listener = home_socket_listen(unit_path(""), 15);
    g_autoptr(GError) error = NULL;

    use_scratch_home();

    struct client *client = client_connect("a:x, 127.0.0.1:15", NULL);
    ck_assert(client && client_is_open(client) && client_is_local(client));
    client_close(client);
    close(listener);
    ck_assert_ptr_null(client_connect("a:x,b:y", &error));
    ck_assert_str_eq(error->message, "\"a:x\" is not a host or host:port; b:y: \"b:y\" is not a host or host:port");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, selected_ids_are_visited_however_they_arrive);
    tcase_add_test(tests, a_reply_reads_the_same_however_it_is_cut_up);
    tcase_add_test(tests, objects_may_be_larger_than_the_buffer);
    tcase_add_test(tests, a_reply_cut_short_anywhere_is_an_error);
    tcase_add_test(tests, a_refusal_has_the_servers_code_and_text);
    tcase_add_test(tests, another_protocol_is_an_error);
    tcase_add_test(tests, the_environment_comes_before_the_home);
    tcase_add_test(tests, each_server_of_a_list_is_tried);
}
