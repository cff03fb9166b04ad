#include "net/identity.h"
#include "net/resolver.h"
#include "text_file.h"
#include "workers.h"

#include <arpa/inet.h>
#include <pwd.h>
#include <unistd.h>

char *user_name_of(uid_t uid)
{
    struct passwd entry, *found = NULL;
    char buffer[16384];

    getpwuid_r(uid, &entry, buffer, sizeof(buffer), &found);
    return found ? g_strdup(found->pw_name) : g_strdup_printf("%u", uid);
}

static void add_name(struct identity *identity, char *name)
{
    if (name)
        g_ptr_array_add(identity->host_names, name);
}

static void finish(struct identity *identity)
{
    const struct server *server = identity->connection->loop->server;

    if (identity->on_server_host) {
        add_name(identity, g_strdup(server->name));
        add_name(identity, g_strndup(server->name, strcspn(server->name, ".")));
        add_name(identity, g_strdup(g_get_host_name()));
        add_name(identity, g_strdup("localhost"));
        identity->is_server_user = strcmp(identity->user, "root") == 0 || strcmp(identity->user, server->user) == 0;
    }
    identity->author = g_strdup_printf("%s@%s", identity->user, (const char *)identity->host_names->pdata[0]);
    g_ptr_array_add(identity->host_names, NULL);
}

static void look_up_user(void *data)
{
    struct identity *identity = data;

    identity->user = user_name_of(identity->uid);
    finish(identity);
    connection_resume(identity->connection);
}

static void look_up_host(void *data)
{
    struct identity *identity = data;
    struct address address = identity->connection->peer.address;
    char *node = cluster_host_at(identity->connection->loop->server->cluster, address);
    char *name = resolve_confirmed_name(address);

    add_name(identity, name);
    /* Sites write `login` in their lists for `login.cluster.example`, but that is no proof of any other `login`. */
    if (name && strchr(name, '.')) {
        g_autofree char *short_name = g_strndup(name, strcspn(name, "."));
        if (resolves_to(short_name, address))
            add_name(identity, g_steal_pointer(&short_name));
    }
    identity->on_node = node != NULL;
    add_name(identity, node);
    add_name(identity, g_strdup(address_format(address).text));
    identity->hosts_equiv = text_file_read("/etc/hosts.equiv", NULL);
    finish(identity);
    connection_resume(identity->connection);
}

static bool is_server_host(const struct connection *connection)
{
    struct address peer = connection->peer.address;

    return address_equal(peer, socket_own_address(connection->transport.fd)) ||
           address_equal(peer, address_of_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)})) ||
           address_list_has(connection->loop->server->addresses, peer);
}

static enum identity_result establish_local(struct identity *identity, struct server *server)
{
    struct ucred peer;

    if (getsockopt(identity->connection->transport.fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) < 0)
        return IDENTITY_UNPROVEN;
    identity->on_server_host = true;
    identity->uid = peer.uid;
    if (peer.uid != geteuid()) {
        workers_submit(server->user_identifiers, look_up_user, identity);
        return IDENTITY_PENDING;
    }
    identity->user = g_strdup(server->user);
    finish(identity);
    return IDENTITY_KNOWN;
}

static enum identity_result establish_remote(struct identity *identity, struct server *server)
{
    if (!identity->user)
        identity->user = vouchers_user(server->vouchers, identity->connection->voucher);
    if (!identity->user)
        return IDENTITY_UNPROVEN;
    identity->on_server_host = is_server_host(identity->connection);
    if (!identity->on_server_host) {
        workers_submit(server->host_identifiers, look_up_host, identity);
        return IDENTITY_PENDING;
    }
    finish(identity);
    return IDENTITY_KNOWN;
}

enum identity_result identity_establish(struct identity *identity, struct connection *connection)
{
    if (identity->author)
        return IDENTITY_KNOWN;
    identity->connection = connection;
    if (!identity->host_names)
        identity->host_names = g_ptr_array_new_with_free_func(g_free);
    return (connection->is_local ? establish_local : establish_remote)(identity, connection->loop->server);
}

void identity_clear(struct identity *identity)
{
    g_free(identity->user);
    g_free(identity->author);
    g_free(identity->hosts_equiv);
    if (identity->host_names)
        g_ptr_array_unref(identity->host_names);
}

struct client_identity identity_describe(const struct identity *identity)
{
    return (struct client_identity){
        .user = identity->user,
        .host_names = (const char *const *)identity->host_names->pdata,
        .on_server_host = identity->on_server_host,
        .is_server_user = identity->is_server_user,
        .on_node = identity->on_node,
        .hosts_equiv = identity->hosts_equiv,
    };
}
