/* Over TCP the server believes a user's name only once a privileged port on the same host has vouched for it,
 * or MUNGE has. */
#include "client_private.h"
#include "error.h"
#include "munge_credential.h"
#include "trqauthd.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

int trqauthd_connect(void)
{
    const struct sockaddr_un address = {AF_UNIX, TRQAUTHD_SOCKET};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -1;
    client_limit_waits(fd);
    if (connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0)
        return fd;
    close(fd);
    return -1;
}

/* The answer is `code|length|text|`. */
static bool read_verdict(int trqauthd, GError **error)
{
    char answer[1024];
    size_t length = 0;
    ssize_t count;

    while ((count = recv(trqauthd, answer + length, sizeof(answer) - 1 - length, 0)) > 0) {
        length += (size_t)count;
        answer[length] = '\0';

        g_auto(GStrv) fields = g_strsplit(answer, "|", 4);
        if (g_strv_length(fields) < 4)
            continue;
        if (strcmp(fields[0], "0") == 0)
            return true;
        g_set_error(error, PBS_ERROR, (int)strtol(fields[0], NULL, 10), "trqauthd would not vouch for us: %s",
                    *fields[2] ? fields[2] : "see its log");
        return false;
    }
    return fail(error, "trqauthd gave no answer on " TRQAUTHD_SOCKET);
}

bool trqauthd_ask(int trqauthd, const char *request, GError **error)
{
    if (send(trqauthd, request, strlen(request), MSG_NOSIGNAL) < 0)
        return fail_errno(error, "cannot write to trqauthd");
    return read_verdict(trqauthd, error);
}

static bool ask_trqauthd(int trqauthd, struct endpoint ours, struct endpoint server, const char *user, GError **error)
{
    /* By address: a name with several might lead trqauthd to another. */
    struct address_text host = address_format(server.address);
    g_autofree char *request = g_strdup_printf("1|%zu|%s|%u|1|%zu|%s|%d|%u|", strlen(host.text), host.text, server.port,
                                               strlen(user), user, getpid(), ours.port);

    return trqauthd_ask(trqauthd, request, error);
}

static bool vouch_for_ourselves(struct endpoint ours, struct endpoint server, const char *user, GError **error)
{
    int fd = client_dial(server, &ours.address, true, error);

    if (fd < 0) {
        g_prefix_error(error, "without trqauthd, a connection from a port below 1024 is needed: ");
        return false;
    }

    struct client *voucher = client_new(fd, user, false);
    bool believed =
        client_request(voucher, &(struct batch_request){.type = BATCH_AUTHEN_USER, .number = ours.port}, NULL, error);
    client_close_last(voucher);
    return believed;
}

static bool present_credential(struct client *client, struct endpoint ours, struct endpoint server, GError **error)
{
    g_autofree char *credential = munge_credential_make(server, error);
    struct batch_request request = {.type = BATCH_AUTHEN_MUNGE, .number = ours.port, .text = credential};

    return credential && client_request(client, &request, NULL, error);
}

static bool vouch(struct client *client, struct endpoint ours, struct endpoint server, const char *user, GError **error)
{
    int trqauthd = address_is_ipv4(server.address) ? trqauthd_connect() : -1;

    if (trqauthd >= 0) {
        bool believed = ask_trqauthd(trqauthd, ours, server, user, error);
        close(trqauthd);
        return believed;
    }
    if (geteuid() == 0)
        return vouch_for_ourselves(ours, server, user, error);
    if (present_credential(client, ours, server, error))
        return true;
    g_prefix_error(error, "%s, and MUNGE did not serve instead: ",
                   address_is_ipv4(server.address)
                       ? "trqauthd is not running on this host (on the server's own host, set PBS_HOME to its home)"
                       : "trqauthd does not use IPv6");
    return false;
}

struct client *client_introduce(int fd, struct endpoint server, bool is_local, GError **error)
{
    const struct passwd *user = getpwuid(getuid());
    union socket_address name = {0};

    if (!user) {
        close(fd);
        fail(error, "user id %u has no name on this host", getuid());
        return NULL;
    }
    getsockname(fd, &name.any, &(socklen_t){sizeof(name)});

    struct client *client = client_new(fd, user->pw_name, is_local);
    if (vouch(client, endpoint_from_socket(&name), server, user->pw_name, error))
        return client;
    client_close(client);
    return NULL;
}
