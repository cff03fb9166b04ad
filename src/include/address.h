/* IPv4 and IPv6 addresses as plain values, and the sockets made from them. */
#pragma once

#include <glib.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

/* IPv4 addresses are held in their IPv6-mapped form, so that one comparison serves both. */
struct address {
    struct in6_addr ip;
};

struct endpoint {
    struct address address;
    uint16_t port;
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct address_text {
    char text[INET6_ADDRSTRLEN];
};

struct address address_of_ipv4(struct in_addr ip);
bool address_parse(const char *text, struct address *address);
struct address_text address_format(struct address address);
bool address_equal(struct address one, struct address other);
bool address_is_ipv4(struct address address);
bool address_is_loopback(struct address address);

/* For a GHashTable whose keys are, or start with, a struct address. */
guint address_key_hash(gconstpointer key);
gboolean address_key_equal(gconstpointer one, gconstpointer other);

/* Looks a host up, which may block for long. Returns a GArray of distinct struct address, or NULL. If `canonical` is
 * given, the caller frees the full name stored there. */
GArray *address_resolve(const char *host, char **canonical, GError **error);

GArray *address_list_of(struct address address);
bool address_list_has(const GArray *addresses, struct address address);

struct endpoint endpoint_from_socket(const union socket_address *socket_address);
socklen_t endpoint_to_socket(struct endpoint endpoint, union socket_address *socket_address);

/* The address of ours that a connected socket has. */
struct address socket_own_address(int fd);

/* Splits `host`, `host:port` or `[ipv6]:port`. `*port` stays as it is if the text has none. Returns the host. */
char *endpoint_split(const char *text, uint16_t *port, GError **error);

/* Only root can bind such a port, which is all the proof that a stock mom or trqauthd gives. */
static inline bool endpoint_is_privileged(struct endpoint endpoint)
{
    return endpoint.port < IPPORT_RESERVED;
}

/* Starts a non-blocking TCP connection, from the address `from` if that is not NULL. Returns the socket, or -1 with
 * errno set. */
int endpoint_connect(struct endpoint to, const struct address *from, bool from_privileged_port);
