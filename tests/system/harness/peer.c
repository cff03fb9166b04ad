/* Sockets, as moms and clients use them. */
#include "support.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FIRST_PRIVILEGED_PORT = 512, PRIVILEGED_PORT_COUNT = 512 };

struct place {
    union {
        struct sockaddr any;
        struct sockaddr_in6 largest; /* the port lies at the same offset in both families */
    };
    socklen_t size;
};

static struct place place_of(const char *host, int port)
{
    struct addrinfo *found;
    struct place place = {0};

    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        give_up("%s does not resolve", host);
    place.size = found->ai_addrlen;
    memcpy(&place.largest, found->ai_addr, place.size);
    place.largest.sin6_port = htons((uint16_t)port);
    freeaddrinfo(found);
    return place;
}

static int open_socket(const struct place *place, int type)
{
    int fd = must(socket(place->any.sa_family, type | SOCK_CLOEXEC, 0), "socket");

    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = PATIENCE_MS / 1000}, sizeof(struct timeval));
    if (place->largest.sin6_port != 0)
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return fd;
}

int peer_connect(const char *from, enum port_kind kind, const char *to, int port)
{
    static int turn;
    struct place target = place_of(to, port);

    for (int tries = 0; tries < PRIVILEGED_PORT_COUNT; tries++) {
        int own_port = kind == PRIVILEGED_PORT ? FIRST_PRIVILEGED_PORT + turn++ % PRIVILEGED_PORT_COUNT : 0;
        struct place source = place_of(from, own_port);
        int fd = open_socket(&source, SOCK_STREAM);

        if (bind(fd, &source.any, source.size) == 0 && connect(fd, &target.any, target.size) == 0)
            return fd;

        int cause = errno;
        close(fd);
        if (cause == ECONNREFUSED)
            return -1;
        if (cause != EADDRINUSE && cause != EADDRNOTAVAIL)
            give_up("cannot connect from %s to %s: %s", from, to, g_strerror(cause));
    }
    give_up("no port of %s is free", from);
}

int peer_listen(const char *address, int port, int type)
{
    struct place place = place_of(address, port);
    int fd = open_socket(&place, type);

    must(bind(fd, &place.any, place.size), "bind");
    if (type == SOCK_STREAM)
        must(listen(fd, SOMAXCONN), "listen");
    return fd;
}

int peer_accept(int listener)
{
    if (!peer_has_news(listener, PATIENCE_MS))
        give_up("nobody connected to port %d", peer_own_port(listener));
    return must(accept4(listener, NULL, NULL, SOCK_CLOEXEC), "accept");
}

int peer_own_port(int fd)
{
    struct place place = {.size = sizeof(place.largest)};

    must(getsockname(fd, &place.any, &place.size), "getsockname");
    return ntohs(place.largest.sin6_port);
}

int peer_other_port(int fd)
{
    struct place place = {.size = sizeof(place.largest)};

    must(getpeername(fd, &place.any, &place.size), "getpeername");
    return ntohs(place.largest.sin6_port);
}

bool peer_send(int fd, const char *bytes, size_t length)
{
    for (size_t sent = 0; sent < length;) {
        ssize_t count = send(fd, bytes + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && (errno == EPIPE || errno == ECONNRESET))
            return false;
        sent += (size_t)must(count, "send");
    }
    return true;
}

bool peer_has_news(int fd, int milliseconds)
{
    return must(poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, milliseconds), "poll") > 0;
}

size_t peer_receive(int fd, char *buffer, size_t size)
{
    if (!peer_has_news(fd, PATIENCE_MS))
        give_up("the other end neither sends nor closes");

    ssize_t count = recv(fd, buffer, size, 0);
    return count < 0 && errno == ECONNRESET ? 0 : (size_t)must(count, "recv");
}
