#include "terminal.h"
#include "address.h"
#include "error.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

enum { JOB_ID_SIZE = 1047, FIELD_SIZE = 80, PATIENCE_SECONDS = 10, MAX_UNSENT = 1 << 16 };

/* What qsub answers the job's id with. */
struct greeting {
    char type[FIELD_SIZE]; /* TERM=xterm */
    cc_t interrupt, quit, erase, kill, end_of_file, suspend;
    char size[FIELD_SIZE]; /* WINSIZE rows,columns,x,y */
};

struct terminal {
    struct greeting greeting;
    int socket, master, slave;
    char device[64];
    struct bufferevent *user, *job; /* on the socket and on the master */
    void (*hung_up)(void *data);
    void *data;
};

/* The socket is the user's, so a firewall gives it no more than the user could have. */
static int connect_as(const struct account *account, struct endpoint qsub)
{
    union socket_address address;
    socklen_t size = endpoint_to_socket(qsub, &address);
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};

    setfsuid(account->uid);
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setfsuid(geteuid());
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(fd, &address.any, size) == 0)
        return fd;
    close(fd);
    return -1;
}

static bool call_qsub(struct terminal *terminal, const struct order *order, const struct account *account,
                      const char *host, GError **error)
{
    uint16_t port = (uint16_t)strtoul(order_attribute(order, "interactive"), NULL, 10);
    g_autoptr(GArray) addresses = address_resolve(host, NULL, error);
    struct greeting *greeting = &terminal->greeting;
    char id[JOB_ID_SIZE] = "";

    if (!addresses)
        return false;
    for (guint i = 0; i < addresses->len && terminal->socket < 0; i++)
        terminal->socket = connect_as(account, (struct endpoint){g_array_index(addresses, struct address, i), port});
    if (terminal->socket < 0)
        return fail_errno(error, "cannot reach qsub on %s port %u", host, port);
    g_strlcpy(id, order->id, sizeof(id));
    if (send(terminal->socket, id, sizeof(id), MSG_NOSIGNAL) != sizeof(id) ||
        recv(terminal->socket, greeting, sizeof(*greeting), MSG_WAITALL) != sizeof(*greeting))
        return fail(error, "qsub on %s port %u does not answer", host, port);
    greeting->type[FIELD_SIZE - 1] = greeting->size[FIELD_SIZE - 1] = '\0';
    return (g_str_has_prefix(greeting->type, "TERM=") && g_str_has_prefix(greeting->size, "WINSIZE ")) ||
           fail(error, "what answers on %s port %u is not qsub", host, port);
}

static struct winsize size_in(struct greeting *greeting)
{
    char *at = greeting->size + strlen("WINSIZE");
    unsigned short numbers[4] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(numbers) && *at; i++)
        numbers[i] = (unsigned short)strtoul(at + 1, &at, 10);
    return (struct winsize){numbers[0], numbers[1], numbers[2], numbers[3]};
}

static bool open_pty(struct terminal *terminal, const struct account *account, GError **error)
{
    struct greeting *greeting = &terminal->greeting;
    struct winsize size = size_in(greeting);
    struct termios modes;

    if (openpty(&terminal->master, &terminal->slave, NULL, NULL, &size) < 0 || tcgetattr(terminal->slave, &modes) < 0 ||
        fchown(terminal->slave, account->uid, (gid_t)-1) < 0)
        return fail_errno(error, "cannot make a terminal");
    ptsname_r(terminal->master, terminal->device, sizeof(terminal->device));
    modes.c_cc[VINTR] = greeting->interrupt;
    modes.c_cc[VQUIT] = greeting->quit;
    modes.c_cc[VERASE] = greeting->erase;
    modes.c_cc[VKILL] = greeting->kill;
    modes.c_cc[VEOF] = greeting->end_of_file;
    modes.c_cc[VSUSP] = greeting->suspend;
    tcsetattr(terminal->slave, TCSANOW, &modes);
    return true;
}

/* Reading stops while the other side is behind. */
static void pass(struct bufferevent *from, struct bufferevent *to)
{
    if (evbuffer_get_length(bufferevent_get_output(to)) < MAX_UNSENT) {
        bufferevent_write_buffer(to, bufferevent_get_input(from));
        bufferevent_enable(from, EV_READ);
    } else {
        bufferevent_disable(from, EV_READ);
    }
}

static void on_traffic(struct bufferevent *stream G_GNUC_UNUSED, void *data)
{
    struct terminal *terminal = data;

    pass(terminal->user, terminal->job);
    pass(terminal->job, terminal->user);
}

static void on_end(struct bufferevent *stream G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct terminal *terminal = data;

    bufferevent_disable(terminal->user, EV_READ | EV_WRITE);
    bufferevent_disable(terminal->job, EV_READ | EV_WRITE);
    terminal->hung_up(terminal->data);
}

static struct bufferevent *relay(struct event_base *base, int fd, struct terminal *terminal)
{
    struct bufferevent *stream = bufferevent_socket_new(base, fd, 0);

    evutil_make_socket_nonblocking(fd);
    bufferevent_setcb(stream, on_traffic, on_traffic, on_end, terminal);
    bufferevent_enable(stream, EV_READ);
    return stream;
}

static void terminal_free(struct terminal *terminal)
{
    g_clear_pointer(&terminal->user, bufferevent_free);
    g_clear_pointer(&terminal->job, bufferevent_free);
    close(terminal->socket);
    close(terminal->master);
    close(terminal->slave);
    g_free(terminal);
}

struct terminal *terminal_open(struct event_base *base, const struct order *order, const struct account *account,
                               const char *host, void (*hung_up)(void *data), void *data, GError **error)
{
    struct terminal *terminal = g_new(struct terminal, 1);

    *terminal = (struct terminal){.socket = -1, .master = -1, .slave = -1, .hung_up = hung_up, .data = data};
    if (!call_qsub(terminal, order, account, host, error) || !open_pty(terminal, account, error)) {
        terminal_free(terminal);
        return NULL;
    }
    terminal->user = relay(base, terminal->socket, terminal);
    terminal->job = relay(base, terminal->master, terminal);
    return terminal;
}

static void take_remaining_output(const struct terminal *terminal)
{
    char bytes[4096];

    bufferevent_write_buffer(terminal->user, bufferevent_get_input(terminal->job));
    for (ssize_t count, total = 0;
         total < 16 * MAX_UNSENT && (count = read(terminal->master, bytes, sizeof(bytes))) > 0; total += count)
        bufferevent_write(terminal->user, bytes, (size_t)count);
}

void terminal_close(struct terminal *terminal)
{
    struct evbuffer *unsent = bufferevent_get_output(terminal->user);

    take_remaining_output(terminal);
    fcntl(terminal->socket, F_SETFL, 0);
    send(terminal->socket, evbuffer_pullup(unsent, -1), evbuffer_get_length(unsent), MSG_NOSIGNAL);
    shutdown(terminal->socket, SHUT_WR);
    terminal_free(terminal);
}

const char *terminal_type(const struct terminal *terminal)
{
    return terminal->greeting.type + strlen("TERM=");
}

const char *terminal_device(const struct terminal *terminal)
{
    return terminal->device;
}

bool terminal_attach(const struct terminal *terminal, GError **error)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(terminal->slave, fd);
    return ioctl(STDIN_FILENO, TIOCSCTTY, 0) == 0 || fail_errno(error, "cannot take %s", terminal->device);
}

void terminal_add_line(const struct terminal *terminal, const char *line)
{
    take_remaining_output(terminal);
    evbuffer_add_printf(bufferevent_get_output(terminal->user), "%s\r\n", line);
}
