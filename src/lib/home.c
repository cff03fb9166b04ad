#include "home.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "pbs_server.%u.sock"

const char *home_choose(const char *option)
{
    const char *variable = g_getenv("PBS_HOME");

    if (option)
        return option;
    return variable && *variable ? variable : "/var/spool/torque";
}

static int listen_on(int fd, const struct sockaddr_un *address)
{
    unlink(address->sun_path);
    /* Anyone may connect: what they may do follows from their credentials. */
    if (bind(fd, (const struct sockaddr *)address, sizeof(*address)) < 0 || chmod(address->sun_path, 0666) < 0)
        return -1;
    return fcntl(fd, F_SETFL, O_NONBLOCK) < 0 ? -1 : listen(fd, INT_MAX);
}

static int connect_to(int fd, const struct sockaddr_un *address)
{
    return connect(fd, (const struct sockaddr *)address, sizeof(*address));
}

static int open_socket(const char *home, uint16_t port, int (*use)(int, const struct sockaddr_un *))
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int folder = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0)
        return -1;
    snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" SOCKET_NAME, folder, port);

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool failed = fd < 0 || use(fd, &address) < 0;
    int cause = errno;
    if (failed && fd >= 0)
        close(fd);
    close(folder);
    errno = cause;
    return failed ? -1 : fd;
}

int home_socket_listen(const char *home, uint16_t port)
{
    return open_socket(home, port, listen_on);
}

int home_socket_connect(const char *home, uint16_t port)
{
    return open_socket(home, port, connect_to);
}

void home_socket_remove(const char *home, uint16_t port)
{
    g_autofree char *path = g_strdup_printf("%s/" SOCKET_NAME, home, port);

    unlink(path);
}
