#include "net/listener.h"
#include "error.h"
#include "home.h"
#include "log.h"
#include "net/connection.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum { ACCEPTS_AT_ONCE = 64, PAUSE_MICROSECONDS = 100000 };

struct listener {
    struct loop *loop;
    struct event *event;
};

static void on_pause_over(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *event)
{
    event_add(event, NULL);
}

/* The connection that could not be accepted stays in the backlog, and would wake the loop without end. */
static void pause_accepting(struct listener *listener)
{
    log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "listener", "accept", "new connections must wait: %s",
                  g_strerror(errno));
    event_del(listener->event);
    event_base_once(listener->loop->base, -1, EV_TIMEOUT, on_pause_over, listener->event,
                    &(struct timeval){.tv_usec = PAUSE_MICROSECONDS});
}

static void on_connection(evutil_socket_t listening, short what G_GNUC_UNUSED, void *data)
{
    struct listener *listener = data;

    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        union socket_address peer = {0};
        int fd = accept4(listening, &peer.any, &(socklen_t){sizeof(peer)}, SOCK_NONBLOCK | SOCK_CLOEXEC);

        if (fd < 0) {
            if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
                pause_accepting(listener);
            return;
        }
        connection_open(listener->loop, fd, &peer);
    }
}

static void watch(struct loop *loop, int fd)
{
    struct listener *listener = g_new(struct listener, 1);

    listener->loop = loop;
    listener->event = event_new(loop->base, fd, EV_READ | EV_PERSIST, on_connection, listener);
    event_add(listener->event, NULL);
}

static void turn_on(int fd, int level, int option)
{
    setsockopt(fd, level, option, &(int){1}, sizeof(int));
}

static int bind_socket(struct endpoint endpoint, bool is_shared)
{
    union socket_address address;
    socklen_t size = endpoint_to_socket(endpoint, &address);
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -1;
    turn_on(fd, SOL_SOCKET, SO_REUSEADDR);
    turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
    if (is_shared)
        turn_on(fd, SOL_SOCKET, SO_REUSEPORT);
    if (address.any.sa_family == AF_INET6)
        turn_on(fd, IPPROTO_IPV6, IPV6_V6ONLY);
    if (bind(fd, &address.any, size) == 0)
        return fd;

    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* A mom speaks first, so its connection need not wake a loop before the report is there; that saves a third of a
 * report's cost. A client says nothing until it has been vouched for, and so must be accepted at once. Each loop thus
 * has two sockets, and this program has the kernel choose between them by the source port. A wrong guess, as for a
 * packet with IP options, costs only time. */
static bool steer_by_source_port(int fd, bool is_ipv4, unsigned loop_count)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_H | BPF_ABS, SKF_NET_OFF + (int)(is_ipv4 ? sizeof(struct ip) : sizeof(struct ip6_hdr))),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, IPPORT_RESERVED, 3, 0),
        /* Reports that come in on one core go to one loop, which then takes several each time it wakes. */
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_CPU),
        BPF_STMT(BPF_ALU | BPF_MOD | BPF_K, loop_count),
        BPF_STMT(BPF_RET | BPF_A, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_RANDOM),
        BPF_STMT(BPF_ALU | BPF_MOD | BPF_K, loop_count),
        BPF_STMT(BPF_ALU | BPF_ADD | BPF_K, loop_count),
        BPF_STMT(BPF_RET | BPF_A, 0),
    };
    struct sock_fprog program = {G_N_ELEMENTS(steps), steps};

    return setsockopt(fd, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &program, sizeof(program)) == 0;
}

/* Leaves the cause of a failure in errno. */
static bool listen_on(struct server *server, struct endpoint endpoint)
{
    guint loop_count = server->loops->len;
    /* A shared socket would join another server's in silence; this one finds the port taken. */
    int fd = bind_socket(endpoint, false);

    g_assert(loop_count > 0);
    if (fd < 0)
        return false;
    close(fd);
    for (guint i = 0; i < 2 * loop_count; i++) {
        fd = bind_socket(endpoint, true);
        if (fd < 0 || listen(fd, INT_MAX) < 0)
            return false;
        if (i < loop_count)
            turn_on(fd, IPPROTO_TCP, TCP_DEFER_ACCEPT);
        watch(server->loops->pdata[i % loop_count], fd);
    }
    return steer_by_source_port(fd, address_is_ipv4(endpoint.address), loop_count);
}

/* A server that is not root is somebody's experiment, which the network has no business with. */
static GArray *default_addresses(const struct server *server)
{
    bool is_root = geteuid() == 0;
    GArray *addresses =
        address_list_of(address_of_ipv4((struct in_addr){htonl(is_root ? INADDR_ANY : INADDR_LOOPBACK)}));

    g_array_append_vals(addresses, &(struct address){is_root ? in6addr_any : in6addr_loopback}, 1);
    for (guint i = 0; !is_root && server->addresses && i < server->addresses->len; i++) {
        struct address own = g_array_index(server->addresses, struct address, i);
        if (address_is_loopback(own) && !address_list_has(addresses, own))
            g_array_append_val(addresses, own);
    }
    return addresses;
}

bool listeners_open(struct server *server, GError **error)
{
    bool are_chosen = server->options->listen->len > 0;
    g_autoptr(GArray) addresses = are_chosen ? g_array_ref(server->options->listen) : default_addresses(server);

    for (guint i = 0; i < addresses->len; i++) {
        struct endpoint endpoint = {g_array_index(addresses, struct address, i), server->options->port};
        bool is_optional = !are_chosen && !address_is_ipv4(endpoint.address);

        if (!listen_on(server, endpoint) && !(is_optional && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL)))
            return fail_errno(error, "cannot listen on port %u of %s", endpoint.port,
                              address_format(endpoint.address).text);
    }
    return true;
}

bool listeners_open_local(struct server *server, GError **error)
{
    int fd = home_socket_listen(server->options->home, server->options->port);

    if (fd < 0)
        return fail_errno(error, "cannot make a socket in %s", server->options->home);
    for (guint i = 0; i < server->loops->len; i++)
        watch(server->loops->pdata[i], fd);
    return true;
}
