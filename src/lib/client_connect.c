/* Finding the server: its name, then its Unix socket if it runs here, else TCP. */
#include "client_private.h"
#include "error.h"
#include "home.h"
#include "text_file.h"

#include <errno.h>
#include <ifaddrs.h>
#include <poll.h>
#include <unistd.h>

/* A host that is off must not keep us long from the next one in the list. */
enum { CONNECT_SECONDS = 10 };

static char *read_server_names(GError **error)
{
    g_autofree char *path = g_build_filename(home_choose(NULL), "server_name", NULL);
    g_autofree char *text = text_file_read(path, error);
    g_autoptr(GString) names = g_string_new(NULL);
    struct span line;

    if (!text)
        return NULL;
    for (struct text_lines lines = text_lines_of(text); text_lines_next(&lines, &line);) {
        g_autofree char *name = span_copy(line);

        *strchrnul(name, '#') = '\0';
        if (*g_strstrip(name))
            g_string_append_printf(names, "%s%s", names->len ? "," : "", name);
    }
    if (names->len > 0)
        return g_strdup(names->str);
    fail(error, "no server is named: set PBS_DEFAULT, or write its name in %s", path);
    return NULL;
}

char *client_default_servers(GError **error)
{
    static const char *const variables[] = {"PBS_DEFAULT", "PBS_SERVER"};

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i]);
        if (value && *value)
            return g_strdup(value);
    }
    return read_server_names(error);
}

/* A longer name than our own is left to the resolver: head.elsewhere.org need not be this `head`. */
static bool is_our_name(const char *host)
{
    char ours[HOST_NAME_MAX + 1] = "";
    size_t length = strlen(host);

    gethostname(ours, sizeof(ours) - 1);
    return g_ascii_strcasecmp(host, "localhost") == 0 ||
           (g_ascii_strncasecmp(host, ours, length) == 0 && (ours[length] == '\0' || ours[length] == '.'));
}

static bool has_our_address(const GArray *addresses)
{
    struct ifaddrs *interfaces;
    bool found = false;

    for (guint i = 0; i < addresses->len; i++)
        if (address_is_loopback(g_array_index(addresses, struct address, i)))
            return true;
    if (getifaddrs(&interfaces) < 0)
        return false;
    for (const struct ifaddrs *each = interfaces; each && !found; each = each->ifa_next) {
        const struct sockaddr *own = each->ifa_addr;
        if (own && (own->sa_family == AF_INET || own->sa_family == AF_INET6))
            found = address_list_has(addresses, endpoint_from_socket((const union socket_address *)own).address);
    }
    freeifaddrs(interfaces);
    return found;
}

static struct client *connect_in_home(uint16_t port)
{
    int fd = home_socket_connect(home_choose(NULL), port);

    return fd < 0 ? NULL : client_new(fd, "", true); /* the kernel tells the server who we are */
}

/* Returns an errno, or 0. */
static int await_connection(int fd)
{
    struct pollfd writable = {.fd = fd, .events = POLLOUT};
    int cause = ETIMEDOUT;

    if (poll(&writable, 1, MIN(client_timeout_seconds(), CONNECT_SECONDS) * 1000) > 0)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof(cause)});
    return cause;
}

int client_dial(struct endpoint server, const struct address *from, bool from_privileged_port, GError **error)
{
    int fd = endpoint_connect(server, from, from_privileged_port);
    int cause = fd < 0 ? errno : await_connection(fd);

    if (cause == 0)
        return fd;
    if (fd >= 0)
        close(fd);
    g_set_error_literal(error, PBS_ERROR, cause, strerror(cause));
    return -1;
}

/* trqauthd and Torque know no IPv6. */
static int ipv4_first(gconstpointer one, gconstpointer other)
{
    return address_is_ipv4(*(const struct address *)other) - address_is_ipv4(*(const struct address *)one);
}

static struct client *connect_by_tcp(GArray *addresses, uint16_t port, bool is_local, GError **error)
{
    g_autoptr(GError) first_failure = NULL;

    g_array_sort(addresses, ipv4_first);
    for (guint i = 0; i < addresses->len; i++) {
        struct endpoint server = {g_array_index(addresses, struct address, i), port};
        int fd = client_dial(server, NULL, false, i == 0 ? &first_failure : NULL);
        if (fd >= 0)
            return client_introduce(fd, server, is_local, error);
    }
    g_propagate_error(error, g_steal_pointer(&first_failure));
    return NULL;
}

static struct client *connect_to_one(const char *server, GError **error)
{
    uint16_t port = BATCH_SERVER_PORT;
    g_autofree char *host = endpoint_split(server, &port, error);
    struct client *client = host && is_our_name(host) ? connect_in_home(port) : NULL;

    if (!host || client)
        return client;

    g_autoptr(GArray) addresses = address_resolve(host, NULL, error);
    if (!addresses) {
        (*error)->code = PBSE_BADHOST;
        return NULL;
    }

    bool is_local = has_our_address(addresses);
    client = is_local ? connect_in_home(port) : NULL;
    return client ? client : connect_by_tcp(addresses, port, is_local, error);
}

/* The first server's failure gives the code; those of the others are added to its text. */
static void gather_failure(GError **all, const char *server, const GError *failure)
{
    if (!*all) {
        *all = g_error_copy(failure);
        return;
    }

    g_autofree char *before = (*all)->message;
    (*all)->message = g_strdup_printf("%s; %s: %s", before, server, failure->message);
}

struct client *client_connect(const char *servers, GError **error)
{
    g_autofree char *list = servers && *servers ? g_strdup(servers) : client_default_servers(error);
    GError *failures = NULL;
    char *rest;

    if (!list)
        return NULL;
    for (char *server = strtok_r(list, ", \t", &rest); server; server = strtok_r(NULL, ", \t", &rest)) {
        g_autoptr(GError) failure = NULL;
        struct client *client = connect_to_one(server, &failure);

        if (client) {
            g_clear_error(&failures);
            return client;
        }
        gather_failure(&failures, server, failure);
    }
    if (!failures)
        fail(&failures, "\"%s\" names no server", list);
    g_propagate_error(error, failures);
    return NULL;
}
