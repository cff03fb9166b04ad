#include "claim.h"
#include "error.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <pwd.h>
#include <unistd.h>

enum { BLOCK_SIZE = 16384 };

static bool check_user(const char *name, uid_t uid, GError **error)
{
    struct passwd entry, *found = NULL;
    char strings[BLOCK_SIZE];

    getpwuid_r(uid, &entry, strings, sizeof(strings), &found);
    if (!found)
        return refuse_because(error, PBSE_IFF_NOT_FOUND, "user id %u has no name on this host", uid);
    if (strcmp(found->pw_name, name) != 0)
        return refuse_because(error, PBSE_IFF_NOT_FOUND, "the caller is %s, not %s", found->pw_name, name);
    return true;
}

static bool ask_kernel(int kernel, const struct request *request)
{
    struct {
        struct nlmsghdr head;
        struct inet_diag_req_v2 body;
    } query = {
        {.nlmsg_len = sizeof(query), .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
        {.sdiag_family = AF_INET,
         .sdiag_protocol = IPPROTO_TCP,
         .idiag_states = 1 << TCP_ESTABLISHED,
         .id = {.idiag_sport = htons(request->client_port), .idiag_dport = htons(request->server_port)}}};

    return send(kernel, &query, sizeof(query), 0) >= 0;
}

static struct endpoint endpoint_of(const __be32 *address, __be16 port)
{
    return (struct endpoint){address_of_ipv4((struct in_addr){*address}), ntohs(port)};
}

static void keep_if_owned(GArray *owned, const struct inet_diag_msg *socket, const struct request *request, uid_t uid)
{
    struct tcp_connection connection = {endpoint_of(socket->id.idiag_src, socket->id.idiag_sport),
                                        endpoint_of(socket->id.idiag_dst, socket->id.idiag_dport)};

    if (socket->idiag_uid == uid && connection.client.port == request->client_port &&
        connection.server.port == request->server_port)
        g_array_append_val(owned, connection);
}

static bool read_sockets(int kernel, const struct request *request, uid_t uid, GArray *owned)
{
    struct nlmsghdr block[BLOCK_SIZE / sizeof(struct nlmsghdr)];

    for (ssize_t length; (length = recv(kernel, block, sizeof(block), 0)) > 0;) {
        for (const struct nlmsghdr *each = block; NLMSG_OK(each, length); each = NLMSG_NEXT(each, length)) {
            if (each->nlmsg_type == NLMSG_DONE || each->nlmsg_type == NLMSG_ERROR) {
                errno = -*(const int *)NLMSG_DATA(each);
                return errno == 0;
            }
            keep_if_owned(owned, NLMSG_DATA(each), request, uid);
        }
    }
    return false;
}

/* One port can be the source of connections to several hosts. */
static bool list_owned(const struct request *request, uid_t uid, GArray *owned, GError **error)
{
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    bool listed = (kernel >= 0 && ask_kernel(kernel, request) && read_sockets(kernel, request, uid, owned)) ||
                  fail_errno(error, "cannot ask the kernel for its TCP connections");

    if (kernel >= 0)
        close(kernel);
    return listed;
}

bool claim_check(const struct request *request, uid_t uid, struct tcp_connection *connection, GError **error)
{
    g_autoptr(GArray) owned = g_array_new(FALSE, FALSE, sizeof(struct tcp_connection));

    if (!check_user(request->user, uid, error) || !list_owned(request, uid, owned, error))
        return false;

    g_autoptr(GArray) addresses = owned->len > 0 ? address_resolve(request->server, NULL, error) : NULL;
    if (owned->len > 0 && !addresses)
        return false;
    for (guint i = 0; i < owned->len; i++) {
        *connection = g_array_index(owned, struct tcp_connection, i);
        if (address_list_has(addresses, connection->server.address))
            return true;
    }
    return refuse_because(error, PBSE_BADCRED, "%s has no connection from port %u to %s:%u", request->user,
                          request->client_port, request->server, request->server_port);
}
