#include "terminal.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

enum { FIELD_SIZE = 80, BLOCK_SIZE = 16384 };
enum outcome { GOING_ON, JOB_ENDED, USER_LEFT };

struct relay {
    int mom;
    bool is_terminal;
    struct termios usual;
    GString *unsent; /* typing waits here, so that the job's output is always read */
    bool is_input_open;
    enum { AT_LINE_START, AFTER_TILDE, IN_LINE } typing;
};

static void append_field(GString *out, const char *text)
{
    char field[FIELD_SIZE] = "";

    g_strlcpy(field, text, sizeof(field));
    g_string_append_len(out, field, sizeof(field));
}

static void describe(struct relay *relay)
{
    static const int keys[] = {VINTR, VQUIT, VERASE, VKILL, VEOF, VSUSP};
    struct winsize size = {.ws_row = 20, .ws_col = 80};
    const char *type = g_getenv("TERM");

    ioctl(STDIN_FILENO, TIOCGWINSZ, &size);

    g_autofree char *type_field = g_strconcat("TERM=", type ? type : "unknown", NULL);
    g_autofree char *size_field =
        g_strdup_printf("WINSIZE %u,%u,%u,%u", size.ws_row, size.ws_col, size.ws_xpixel, size.ws_ypixel);
    append_field(relay->unsent, type_field);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        g_string_append_c(relay->unsent, (char)relay->usual.c_cc[keys[i]]);
    append_field(relay->unsent, size_field);
}

static void set_raw(const struct relay *relay, bool is_raw)
{
    struct termios mode = relay->usual;

    if (is_raw)
        cfmakeraw(&mode);
    if (relay->is_terminal)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &mode);
}

static void suspend(const struct relay *relay)
{
    set_raw(relay, false);
    raise(SIGSTOP);
    set_raw(relay, true);
}

/* At the start of a line, `~.` leaves, `~` and the suspend key suspends, and `~~` is one tilde. */
static enum outcome take_key(struct relay *relay, char key)
{
    const cc_t *keys = relay->usual.c_cc;
    bool is_escaped = relay->typing == AFTER_TILDE;

    if (relay->typing == AT_LINE_START && key == '~') {
        relay->typing = AFTER_TILDE;
        return GOING_ON;
    }
    if (is_escaped && key == '.')
        return USER_LEFT;
    if (is_escaped && (cc_t)key == keys[VSUSP]) {
        relay->typing = AT_LINE_START;
        suspend(relay);
        return GOING_ON;
    }
    if (is_escaped && key != '~')
        g_string_append_c(relay->unsent, '~');
    g_string_append_c(relay->unsent, key);
    relay->typing =
        key == '\n' || key == '\r' || (cc_t)key == keys[VKILL] || (cc_t)key == keys[VINTR] ? AT_LINE_START : IN_LINE;
    return GOING_ON;
}

/* When input from a file or pipe is used up, the job's output is still wanted. */
static enum outcome take_input(struct relay *relay)
{
    char block[BLOCK_SIZE];
    ssize_t count = read(STDIN_FILENO, block, sizeof(block));

    if (count < 0 && (errno == EINTR || errno == EAGAIN))
        return GOING_ON;
    relay->is_input_open = count > 0;
    if (!relay->is_terminal) {
        g_string_append_len(relay->unsent, block, MAX(count, 0));
        return GOING_ON;
    }
    for (ssize_t i = 0; i < count; i++)
        if (take_key(relay, block[i]) == USER_LEFT)
            return USER_LEFT;
    return relay->is_input_open ? GOING_ON : USER_LEFT;
}

static enum outcome show_output(const struct relay *relay)
{
    char block[BLOCK_SIZE];
    ssize_t count = read(relay->mom, block, sizeof(block));

    if (count <= 0)
        return JOB_ENDED;
    return fwrite(block, (size_t)count, 1, stdout) == 1 && fflush(stdout) == 0 ? GOING_ON : USER_LEFT;
}

static enum outcome take_signal(const struct relay *relay, int signals)
{
    struct signalfd_siginfo signal;

    if (read(signals, &signal, sizeof(signal)) < 0 || signal.ssi_signo != SIGTSTP)
        return USER_LEFT;
    suspend(relay);
    return GOING_ON;
}

static enum outcome step(struct relay *relay, int signals)
{
    bool is_backed_up = relay->unsent->len > 0;
    struct pollfd watched[] = {{.fd = relay->mom, .events = POLLIN | (is_backed_up ? POLLOUT : 0)},
                               {.fd = relay->is_input_open && !is_backed_up ? STDIN_FILENO : -1, .events = POLLIN},
                               {.fd = signals, .events = POLLIN}};

    if (poll(watched, G_N_ELEMENTS(watched), -1) < 0)
        return GOING_ON;
    if (watched[2].revents)
        return take_signal(relay, signals);
    if (watched[0].revents & POLLOUT) {
        ssize_t count = send(relay->mom, relay->unsent->str, relay->unsent->len, MSG_DONTWAIT | MSG_NOSIGNAL);
        g_string_erase(relay->unsent, 0, MAX(count, 0));
    }
    if (watched[1].revents && take_input(relay) == USER_LEFT)
        return USER_LEFT;
    return watched[0].revents & ~POLLOUT ? show_output(relay) : GOING_ON;
}

bool terminal_relay(int mom, int signals)
{
    struct relay relay = {.mom = mom, .unsent = g_string_new(NULL), .is_input_open = true};
    enum outcome outcome = GOING_ON;

    relay.is_terminal = tcgetattr(STDIN_FILENO, &relay.usual) == 0;
    describe(&relay);
    set_raw(&relay, true);
    while (outcome == GOING_ON)
        outcome = step(&relay, signals);
    set_raw(&relay, false);
    g_string_free(relay.unsent, TRUE);
    return outcome == JOB_ENDED;
}
