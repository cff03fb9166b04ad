/* Packets are DIS and not bare structs, since a mom may be upgraded under the shepherds of its running jobs. */
#include "control.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MAX_PACKET = 2 * CONTROL_MAX_TEXT };

/* Going by way of a descriptor lets the folder's path be longer than a socket address. */
static int open_socket(const char *folder, bool listening)
{
    int folder_fd = open(folder, O_PATH | O_CLOEXEC);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    g_snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/control", folder_fd);
    if (listening)
        unlink(address.sun_path);

    bool ready = fd >= 0 && folder_fd >= 0 &&
                 (listening ? bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 && listen(fd, SOMAXCONN) == 0
                            : connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0);
    int cause = fd < 0 || folder_fd < 0 ? EMFILE : errno;

    close(folder_fd);
    if (!ready)
        close(fd);
    errno = cause;
    return ready ? fd : -1;
}

int control_listen(const char *folder)
{
    return open_socket(folder, true);
}

int control_connect(const char *folder)
{
    return open_socket(folder, false);
}

/* A DIS integer holds only 32 bits. */
static void write_wide(GString *out, uint64_t number)
{
    dis_write_unsigned(out, number >> 32);
    dis_write_unsigned(out, number & UINT32_MAX);
}

static uint64_t read_wide(struct dis_reader *in)
{
    uint64_t high = dis_read_unsigned(in);

    return high << 32 | dis_read_unsigned(in);
}

static void read_text(struct dis_reader *in, char *text, size_t size)
{
    struct span span = dis_read_string(in);

    g_snprintf(text, size, "%.*s", SPAN_ARGS(span));
}

static bool send_and_free(int fd, GString *packet)
{
    bool sent = send(fd, packet->str, packet->len, MSG_NOSIGNAL) >= 0;

    g_string_free(packet, TRUE);
    return sent;
}

/* A peer that ends with packets unread causes one reset, and its own last packets are still behind that. */
static struct dis_reader receive(int fd, char *packet)
{
    ssize_t count = recv(fd, packet, MAX_PACKET, 0);

    if (count < 0 && errno == ECONNRESET)
        count = recv(fd, packet, MAX_PACKET, 0);
    return dis_reader_of((struct span){packet, (size_t)MAX(count, 0)});
}

bool control_send_command(int fd, const struct command *command)
{
    GString *out = g_string_new(NULL);

    dis_write_unsigned(out, command->kind);
    write_wide(out, command->number);
    dis_write_string(out, command->text);
    return send_and_free(fd, out);
}

bool control_receive_command(int fd, struct command *command)
{
    char packet[MAX_PACKET];
    struct dis_reader in = receive(fd, packet);

    command->kind = dis_read_unsigned(&in);
    command->number = read_wide(&in);
    read_text(&in, command->text, sizeof(command->text));
    return in.result == DIS_OK;
}

static GString *encode_news(const struct news *news)
{
    GString *out = g_string_new(NULL);

    write_wide(out, news->usage.session);
    write_wide(out, news->usage.cput);
    write_wide(out, news->usage.walltime);
    write_wide(out, news->usage.mem);
    write_wide(out, news->usage.vmem);
    dis_write_unsigned(out, news->clock_runs);
    dis_write_unsigned(out, news->ended);
    dis_write_signed(out, news->exit_status);
    dis_write_signed(out, news->refusal);
    dis_write_string(out, news->terminal);
    dis_write_string(out, news->trouble);
    return out;
}

static bool decode_news(struct dis_reader in, struct news *result)
{
    struct news news;

    news.usage.session = read_wide(&in);
    news.usage.cput = read_wide(&in);
    news.usage.walltime = read_wide(&in);
    news.usage.mem = read_wide(&in);
    news.usage.vmem = read_wide(&in);
    news.clock_runs = dis_read_unsigned(&in);
    news.ended = dis_read_unsigned(&in);
    news.exit_status = (int)dis_read_signed(&in);
    news.refusal = (int)dis_read_signed(&in);
    read_text(&in, news.terminal, sizeof(news.terminal));
    read_text(&in, news.trouble, sizeof(news.trouble));
    if (in.result == DIS_OK)
        *result = news;
    return in.result == DIS_OK;
}

bool control_send_news(int fd, const struct news *news)
{
    return send_and_free(fd, encode_news(news));
}

bool control_receive_news(int fd, struct news *news)
{
    char packet[MAX_PACKET];

    return decode_news(receive(fd, packet), news);
}

/* It is not synced: a file that a power cut has left short does not decode, and the job counts as lost. */
void control_save_result(const char *folder, const struct news *news)
{
    g_autofree char *path = g_build_filename(folder, "result", NULL);
    g_autoptr(GString) bytes = encode_news(news);

    g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

bool control_load_result(const char *folder, struct news *news)
{
    g_autofree char *path = g_build_filename(folder, "result", NULL), *bytes = NULL;
    gsize length;

    return g_file_get_contents(path, &bytes, &length, NULL) &&
           decode_news(dis_reader_of((struct span){bytes, length}), news);
}
