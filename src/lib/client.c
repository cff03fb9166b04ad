/* Requests and replies on a connection that is open. */
#include "client_private.h"
#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_SECONDS = 300, CLOSE_WAIT_MS = 1000, FIRST_CAPACITY = 128 << 10, MAX_CAPACITY = 256 << 20 };

struct client {
    int fd; /* -1 after a failure */
    bool is_local;
    char *user;
    char *buffer; /* bytes from `start` to `end` have come and are not yet used */
    size_t start, end, capacity;
    GArray *attributes; /* of struct attribute_view, for the object being read */
};

int client_timeout_seconds(void)
{
    const char *text = g_getenv("PBSAPITIMEOUT");
    long seconds = text ? strtol(text, NULL, 0) : 0;

    return seconds > 0 ? (int)MIN(seconds, INT_MAX) : DEFAULT_TIMEOUT_SECONDS;
}

void client_limit_waits(int fd)
{
    struct timeval limit = {.tv_sec = client_timeout_seconds()};

    fcntl(fd, F_SETFL, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
}

struct client *client_new(int fd, const char *user, bool is_local)
{
    struct client *client = g_new(struct client, 1);

    *client = (struct client){.fd = fd,
                              .is_local = is_local,
                              .user = g_strdup(user),
                              .buffer = g_malloc(FIRST_CAPACITY),
                              .capacity = FIRST_CAPACITY,
                              .attributes = g_array_new(FALSE, FALSE, sizeof(struct attribute_view))};
    if (fd <= STDERR_FILENO) { /* a standard stream was closed, and what is printed must not go to the server */
        client->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(fd);
    }
    client_limit_waits(client->fd);
    return client;
}

/* After a failure nobody knows where the next reply starts. */
static bool abandon(struct client *client, GError **error, const char *cause, const char *detail)
{
    close(client->fd);
    client->fd = -1;
    return fail(error, "%s%s", cause, detail);
}

static bool abandon_errno(struct client *client, GError **error)
{
    if (errno == EAGAIN)
        return abandon(client, error, "the server did not answer in time", " (PBSAPITIMEOUT sets the limit)");
    return abandon(client, error, "the connection to the server failed: ", strerror(errno));
}

static bool send_request(struct client *client, struct batch_request request, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);

    if (client->fd < 0)
        return fail(error, "the connection to the server was lost");
    request.user = client->user;
    batch_request_write(out, &request);
    for (size_t done = 0; done < out->len;) {
        ssize_t count = send(client->fd, out->str + done, out->len - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) /* with a time limit, even ^Z and fg interrupt */
            return abandon_errno(client, error);
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static void close_after(struct client *client, int wait_ms)
{
    if (send_request(client, (struct batch_request){.type = BATCH_DISCONNECT}, NULL)) {
        poll(&(struct pollfd){.fd = client->fd, .events = POLLIN}, 1, wait_ms);
        close(client->fd);
    }
    g_array_unref(client->attributes);
    g_free(client->buffer);
    g_free(client->user);
    g_free(client);
}

void client_close(struct client *client)
{
    if (client)
        close_after(client, 0);
}

void client_close_last(struct client *client)
{
    close_after(client, CLOSE_WAIT_MS);
}

bool client_is_open(struct client *client)
{
    /* A server says nothing unasked, so anything to read is its close. */
    return client->fd >= 0 && poll(&(struct pollfd){.fd = client->fd, .events = POLLIN}, 1, 0) == 0;
}

bool client_is_local(const struct client *client)
{
    return client->is_local;
}

bool client_is_in_home(const struct client *client)
{
    int domain = AF_UNSPEC;

    getsockopt(client->fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof(domain)});
    return domain == AF_UNIX;
}

// A reply may list a whole cluster, so the limits on requests do not apply.
static struct dis_reader reply_reader_of(struct span bytes)
{
    struct dis_reader in = dis_reader_of(bytes);
    in.is_unlimited = true;
    return in;
}

static struct dis_reader unread(const struct client *client)
{
    return reply_reader_of((struct span){client->buffer + client->start, client->end - client->start});
}

static bool is_full(const struct client *client)
{
    return client->end == client->capacity;
}

static bool make_room(struct client *client, GError **error)
{
    if (client->start > 0) {
        client->end -= client->start;
        memmove(client->buffer, client->buffer + client->start, client->end);
        client->start = 0;
        return true;
    }
    if (client->capacity >= MAX_CAPACITY)
        return abandon(client, error, "the server's reply cannot be read: ", "an object larger than 256 MiB");
    client->capacity *= 2;
    client->buffer = g_realloc(client->buffer, client->capacity);
    return true;
}

/* Follows a read from `in` that failed: gets more bytes if that was the trouble. Bytes move only if is_full(). */
static bool receive(struct client *client, const struct dis_reader *in, GError **error)
{
    ssize_t count;

    if (in->result == DIS_BAD)
        return abandon(client, error, "the server's reply cannot be read: ", in->fault);
    if (is_full(client) && !make_room(client, error))
        return false;
    do
        count = recv(client->fd, client->buffer + client->end, client->capacity - client->end, 0);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        return abandon_errno(client, error);
    if (count == 0)
        return abandon(client, error, "the server closed the connection", " before its reply was complete");
    client->end += (size_t)count;
    return true;
}

/* Sends a request and reads the head of its reply. */
static bool exchange(struct client *client, const struct batch_request *request, struct batch_reply *reply,
                     GError **error)
{
    struct dis_reader in = {.result = DIS_SHORT};

    client->start = client->end = 0;
    if (!send_request(client, *request, error))
        return false;
    while (in.result != DIS_OK) {
        if (!receive(client, &in, error))
            return false;
        in = unread(client);
        *reply = batch_reply_read(&in);
    }
    client->start = (size_t)(in.at - client->buffer);
    if (reply->code == PBSE_NONE)
        return true;
    g_set_error(error, PBS_ERROR, reply->code, "%.*s",
                SPAN_ARGS(reply->text.length ? reply->text : span_of(pbs_code_text(reply->code))));
    return false;
}

bool client_request(struct client *client, const struct batch_request *request, char **text, GError **error)
{
    struct batch_reply reply;

    if (!exchange(client, request, &reply, error))
        return false;
    if (reply.choice == BATCH_STATUS || reply.choice == BATCH_SELECTED)
        return abandon(client, error, "the server's reply cannot be read: ", "a status that was not asked for");
    if (text)
        *text = span_copy(reply.text);
    return true;
}

/* Reads attributes until there are `count` of them or `in` fails; after DIS_SHORT it can go on from `in->at`. */
static void read_attributes(GArray *attributes, struct dis_reader *in, size_t *done, size_t count)
{
    for (; *done < count; ++*done) {
        const char *start = in->at;

        if (*done == attributes->len)
            g_array_set_size(attributes, attributes->len * 2 + 32);
        g_array_index(attributes, struct attribute_view, *done) = attribute_read(in);
        if (!dis_end_group(in, start))
            return;
    }
}

/* An object is begun again only when its bytes have moved, which keeps the cost linear however they trickle in. */
static bool read_object(struct client *client, struct client_object *object, GError **error)
{
    struct batch_object_head head = {0};
    struct dis_reader in;
    size_t done = 0;

    for (bool begun = false;;) {
        if (begun) {
            in = reply_reader_of((struct span){in.at, (size_t)(client->buffer + client->end - in.at)});
        } else {
            in = unread(client);
            head = batch_object_read(&in);
            begun = in.result == DIS_OK;
            done = 0;
        }
        read_attributes(client->attributes, &in, &done, head.attribute_count);
        if (in.result == DIS_OK)
            break;
        begun = begun && !is_full(client);
        if (!receive(client, &in, error))
            return false;
    }
    client->start = (size_t)(in.at - client->buffer);
    *object = (struct client_object){head.kind, head.name, (void *)client->attributes->data, done};
    return true;
}

static bool read_selected(struct client *client, struct client_object *object, GError **error)
{
    for (;;) {
        struct dis_reader in = unread(client);

        *object = (struct client_object){.kind = BATCH_JOB, .name = dis_read_string(&in)};
        if (in.result == DIS_OK) {
            client->start = (size_t)(in.at - client->buffer);
            return true;
        }
        if (!receive(client, &in, error))
            return false;
    }
}

int64_t client_status(struct client *client, const struct batch_request *request, client_visitor *visit, void *context,
                      GError **error)
{
    struct batch_reply reply;
    struct client_object object;

    if (!exchange(client, request, &reply, error))
        return -1;
    for (uint32_t i = 0; i < reply.object_count; i++) {
        if (!(reply.choice == BATCH_SELECTED ? read_selected : read_object)(client, &object, error))
            return -1;
        visit(&object, context);
    }
    return reply.object_count;
}

struct span client_object_value(const struct client_object *object, struct span name)
{
    for (size_t i = 0; i < object->attribute_count; i++)
        if (span_equal(object->attributes[i].name, name))
            return object->attributes[i].value;
    return SPAN("");
}
