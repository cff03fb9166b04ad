#include "address.h"
#include "error.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdatomic.h>
#include <unistd.h>

enum { FIRST_PRIVILEGED_PORT = 512, PRIVILEGED_PORTS = IPPORT_RESERVED - FIRST_PRIVILEGED_PORT };

struct address address_of_ipv4(struct in_addr ip)
{
    return (struct address){.ip.s6_addr32 = {0, 0, htonl(0xffff), ip.s_addr}};
}

bool address_is_ipv4(struct address address)
{
    return IN6_IS_ADDR_V4MAPPED(&address.ip);
}

bool address_is_loopback(struct address address)
{
    return address_is_ipv4(address) ? address.ip.s6_addr[12] == IN_LOOPBACKNET : IN6_IS_ADDR_LOOPBACK(&address.ip);
}

bool address_parse(const char *text, struct address *address)
{
    struct in_addr ipv4;

    if (inet_pton(AF_INET, text, &ipv4) != 1)
        return inet_pton(AF_INET6, text, &address->ip) == 1;
    *address = address_of_ipv4(ipv4);
    return true;
}

struct address_text address_format(struct address address)
{
    struct address_text out;

    if (address_is_ipv4(address))
        inet_ntop(AF_INET, &address.ip.s6_addr32[3], out.text, sizeof(out.text));
    else
        inet_ntop(AF_INET6, &address.ip, out.text, sizeof(out.text));
    return out;
}

bool address_equal(struct address one, struct address other)
{
    return IN6_ARE_ADDR_EQUAL(&one.ip, &other.ip);
}

gboolean address_key_equal(gconstpointer one, gconstpointer other)
{
    return address_equal(*(const struct address *)one, *(const struct address *)other);
}

guint address_key_hash(gconstpointer key)
{
    const struct address *address = key;
    guint hash = 0;

    for (int i = 0; i < 4; i++)
        hash = (hash + ntohl(address->ip.s6_addr32[i])) * 0x9e3779b1U;
    return hash;
}

GArray *address_list_of(struct address address)
{
    return g_array_append_val(g_array_sized_new(FALSE, FALSE, sizeof(address), 1), address);
}

bool address_list_has(const GArray *addresses, struct address address)
{
    for (guint i = 0; addresses && i < addresses->len; i++)
        if (address_equal(g_array_index(addresses, struct address, i), address))
            return true;
    return false;
}

GArray *address_resolve(const char *host, char **canonical, GError **error)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = canonical ? AI_CANONNAME : 0};
    struct addrinfo *found;
    int status = getaddrinfo(host, NULL, &hints, &found);

    if (status != 0) {
        fail(error, "cannot resolve %s: %s", host, gai_strerror(status));
        return NULL;
    }

    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(struct address));
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        union socket_address socket_address = {0};
        memcpy(&socket_address, each->ai_addr, MIN(each->ai_addrlen, sizeof(socket_address)));
        struct address address = endpoint_from_socket(&socket_address).address;
        if (!address_list_has(addresses, address))
            g_array_append_val(addresses, address);
    }
    if (canonical)
        *canonical = g_strdup(found && found->ai_canonname ? found->ai_canonname : host);
    freeaddrinfo(found);
    return addresses;
}

struct endpoint endpoint_from_socket(const union socket_address *socket_address)
{
    if (socket_address->any.sa_family == AF_INET)
        return (struct endpoint){address_of_ipv4(socket_address->v4.sin_addr), ntohs(socket_address->v4.sin_port)};
    return (struct endpoint){{socket_address->v6.sin6_addr}, ntohs(socket_address->v6.sin6_port)};
}

socklen_t endpoint_to_socket(struct endpoint endpoint, union socket_address *socket_address)
{
    if (address_is_ipv4(endpoint.address)) {
        socket_address->v4 = (struct sockaddr_in){.sin_family = AF_INET,
                                                  .sin_port = htons(endpoint.port),
                                                  .sin_addr.s_addr = endpoint.address.ip.s6_addr32[3]};
        return sizeof(socket_address->v4);
    }
    socket_address->v6 = (struct sockaddr_in6){
        .sin6_family = AF_INET6, .sin6_port = htons(endpoint.port), .sin6_addr = endpoint.address.ip};
    return sizeof(socket_address->v6);
}

struct address socket_own_address(int fd)
{
    union socket_address own = {0};

    getsockname(fd, &own.any, &(socklen_t){sizeof(own)});
    return endpoint_from_socket(&own).address;
}

char *endpoint_split(const char *text, uint16_t *port, GError **error)
{
    const char *start = text, *end = strchrnul(text, ':'), *rest = end;
    guint64 number = *port;

    if (*text == '[' && strchr(text, ']')) {
        start = text + 1;
        end = strchr(text, ']');
        rest = end + 1;
    } else if (*end && strchr(end + 1, ':')) { /* a bare IPv6 address */
        end = rest = text + strlen(text);
    }
    if (end == start ||
        (*rest && (*rest != ':' || !g_ascii_string_to_unsigned(rest + 1, 10, 1, UINT16_MAX, &number, NULL)))) {
        fail(error, "\"%s\" is not a host or host:port", text);
        return NULL;
    }
    *port = (uint16_t)number;
    return g_strndup(start, (gsize)(end - start));
}

static int connect_from(struct endpoint from, struct endpoint to)
{
    union socket_address source, destination;
    socklen_t size = endpoint_to_socket(to, &destination);
    int fd = socket(destination.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -1;
    /* One source port then serves many peers, whether we choose it or the kernel does. */
    if (from.port)
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    else
        setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){1}, sizeof(int));
    if (bind(fd, &source.any, endpoint_to_socket(from, &source)) == 0 &&
        (connect(fd, &destination.any, size) == 0 || errno == EINPROGRESS))
        return fd;

    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int endpoint_connect(struct endpoint to, const struct address *from, bool from_privileged_port)
{
    static atomic_uint turn;
    struct endpoint source = {0};

    if (from)
        source.address = *from;
    else if (address_is_ipv4(to.address))
        source.address = address_of_ipv4((struct in_addr){INADDR_ANY});
    if (!from_privileged_port)
        return connect_from(source, to);

    int fd = -1;
    for (int tries = 0; fd < 0 && tries < PRIVILEGED_PORTS; tries++) {
        source.port = FIRST_PRIVILEGED_PORT + turn++ % PRIVILEGED_PORTS;
        fd = connect_from(source, to);
        if (fd < 0 && errno != EADDRINUSE && errno != EADDRNOTAVAIL)
            break;
    }
    return fd;
}
