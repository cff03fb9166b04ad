#include "x11.h"
#include "address.h"
#include "error.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

enum { FIRST_X_PORT = 6000 };

char *x11_authority(const char *xauth, GError **error)
{
    const char *display = g_getenv("DISPLAY"), *number = display ? strrchr(display, ':') : NULL;
    g_autofree char *listing = NULL;
    char protocol[512], cookie[512];

    if (!number) {
        fail(error, "DISPLAY not set");
        return NULL;
    }

    /* ssh files the cookie of localhost:N under unix:N. */
    g_autofree char *name =
        g_str_has_prefix(display, "localhost:") ? g_strconcat("unix", number, NULL) : g_strdup(display);
    char *command[] = {(char *)(xauth ? xauth : "xauth"), "list", name, NULL};
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &listing, NULL, NULL, error))
        return NULL;
    if (sscanf(listing, "%*s %511s %511s", protocol, cookie) != 2) {
        fail(error, "Failed to get xauth data (check $DISPLAY variable)");
        return NULL;
    }
    return g_strdup_printf("%s:%s:%s", protocol, cookie, strchr(number, '.') ? strchr(number, '.') + 1 : "0");
}

static int connect_locally(unsigned number)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    snprintf(address.sun_path, sizeof(address.sun_path), "/tmp/.X11-unix/X%u", number);
    if (fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0)
        return fd;
    close(fd);
    return -1;
}

static int connect_by_tcp(const char *host, uint16_t port)
{
    g_autoptr(GArray) addresses = address_resolve(host, NULL, NULL);

    for (guint i = 0; addresses && i < addresses->len; i++) {
        int fd = endpoint_connect((struct endpoint){g_array_index(addresses, struct address, i), port}, NULL, false);
        struct pollfd outcome = {.fd = fd, .events = POLLOUT};

        if (fd < 0)
            continue;
        if (poll(&outcome, 1, -1) > 0 && outcome.revents == POLLOUT)
            return fd;
        close(fd);
    }
    return -1;
}

static int connect_to_display(void)
{
    const char *display = g_getenv("DISPLAY"), *colon = strrchr(display, ':');
    g_autofree char *host = g_strndup(display, (gsize)(colon - display));
    unsigned number = (unsigned)strtoul(colon + 1, NULL, 10);

    return !*host || strcmp(host, "unix") == 0 ? connect_locally(number)
                                               : connect_by_tcp(host, (uint16_t)(FIRST_X_PORT + number));
}

static void start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, run, argument) == 0)
        pthread_detach(thread);
}

/* Each direction has a thread, and descriptors of its own. */
struct flow {
    int from, to;
};

static void *copy(void *data)
{
    g_autofree struct flow *flow = data;
    char block[16384];
    ssize_t count;

    fcntl(flow->from, F_SETFL, 0);
    fcntl(flow->to, F_SETFL, 0);
    while ((count = read(flow->from, block, sizeof(block))) > 0 && write(flow->to, block, (size_t)count) == count)
        continue;
    shutdown(flow->to, SHUT_RDWR);
    close(flow->from);
    close(flow->to);
    return NULL;
}

static void start_copy(int from, int to)
{
    start_thread(copy, g_memdup2(&(struct flow){dup(from), dup(to)}, sizeof(struct flow)));
}

struct door {
    int listener;
    struct address mom;
};

static void *admit(void *data)
{
    g_autofree struct door *door = data;
    union socket_address peer = {0};

    for (int fd; (fd = accept(door->listener, &peer.any, &(socklen_t){sizeof(peer)})) >= 0; close(fd)) {
        int display = address_equal(endpoint_from_socket(&peer).address, door->mom) ? connect_to_display() : -1;

        if (display >= 0) {
            start_copy(fd, display);
            start_copy(display, fd);
            close(display);
        }
    }
    return NULL;
}

void x11_forward(int listener, int mom)
{
    union socket_address peer = {0};

    getpeername(mom, &peer.any, &(socklen_t){sizeof(peer)});
    fcntl(listener, F_SETFL, 0);
    start_thread(admit, g_memdup2(&(struct door){listener, endpoint_from_socket(&peer).address}, sizeof(struct door)));
}
