/* The least that any server can do for a report: accept, read to the end of the message, reply and close.
 * Usage: floor PORT */
#include "address.h"
#include "daemon.h"
#include "is.h"

#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { END_LENGTH = sizeof(IS_END) - 1, MAX_SOCKETS = 1 << 16, READ_SIZE = 1 << 18, EVENTS_AT_ONCE = 64 };

/* For each socket, since the end mark may be split between two reads. */
static char last_bytes[MAX_SOCKETS][END_LENGTH];

/* True if the connection has more to say. */
static bool serve(int fd)
{
    static char buffer[END_LENGTH + READ_SIZE];
    ssize_t count;

    do {
        memcpy(buffer, last_bytes[fd], END_LENGTH);
        count = recv(fd, buffer + END_LENGTH, READ_SIZE, 0);
        if (count < 0 && errno == EAGAIN)
            return true;
        if (count > 0)
            memcpy(last_bytes[fd], buffer + count, END_LENGTH);
    } while (count > 0 && memcmp(last_bytes[fd], IS_END, END_LENGTH) != 0);

    /* MSG_MORE lets the reply and the close share a packet. */
    if (count > 0)
        send(fd, IS_STATUS_ACCEPTED, strlen(IS_STATUS_ACCEPTED), MSG_MORE);
    memset(last_bytes[fd], 0, END_LENGTH);
    close(fd);
    return false;
}

static void watch(int poller, int fd)
{
    if (epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN, .data.fd = fd}) < 0)
        err(EXIT_FAILURE, "epoll_ctl");
}

static void accept_all(int poller, int listener)
{
    for (int fd; (fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK)) >= 0;) {
        if (fd >= MAX_SOCKETS)
            errx(EXIT_FAILURE, "too many connections");
        if (serve(fd))
            watch(poller, fd);
    }
}

static int listen_on(uint16_t port)
{
    union socket_address address;
    struct endpoint loopback = {address_of_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)}), port};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    /* No waking up before there are bytes to read. */
    setsockopt(fd, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){1}, sizeof(int));
    if (bind(fd, &address.any, endpoint_to_socket(loopback, &address)) < 0 || listen(fd, INT_MAX) < 0)
        err(EXIT_FAILURE, "port %u", port);
    return fd;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: floor PORT");
    daemon_prepare_for_sockets();

    int listener = listen_on((uint16_t)strtoul(argv[1], NULL, 10)), poller = epoll_create1(0);
    watch(poller, listener);
    for (;;) {
        struct epoll_event events[EVENTS_AT_ONCE];
        int count = epoll_wait(poller, events, EVENTS_AT_ONCE, -1);

        for (int i = 0; i < count; i++) {
            if (events[i].data.fd == listener)
                accept_all(poller, listener);
            else
                serve(events[i].data.fd);
        }
    }
}
