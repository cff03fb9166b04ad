/* The C side of the system tests: a private machine, the programs that run on it, and peers that talk to them.
 * It has one thread. Text that it returns, and descriptors that it opens, last until the test ends.
 * A call that cannot do its job fails the test and does not return. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How long anything is waited for. Only a test that fails waits that long. */
enum { PATIENCE_MS = 30000 };

/* Defined by the test framework. */
__attribute__((noreturn)) void harness_fail_test(const char *message);

/* Calls `condition` until it holds; false if PATIENCE_MS pass first. */
bool harness_poll(bool (*condition)(const void *context), const void *context);

/* --- The machine ---
 * It is called `head` and is 127.0.1.1, as on Debian. The tests are its root; alice and bob are its other users.
 * Every address in 10.0.0.0/8 and fd00::/64 can be sent from and listened on, yet no interface has it, so it passes
 * for another host's. /etc/hosts is the only source of names, and starts with:
 *     n01 to n09   10.1.0.1 to 10.1.0.9        login 10.2.0.1        far 10.2.0.2
 * /tmp, /etc and /run are private. The home is $PBS_HOME and the working folder, and the programs are on $PATH. */

#define SANDBOX_HOME "/tmp/home"

/* Moves this process into its own namespaces, where it needs no privilege. All that it starts ends with it. */
void sandbox_enter(const char *programs_folder);

/* A new network, files and environment. The home holds only `server_name`. */
void sandbox_begin_test(void);
void sandbox_end_test(void);

/* Writes to a file under /proc, such as a setting of the test's network. */
void tell_kernel(const char *path, const char *text);

/* Replaces a file in one step, making its folders. */
void file_write(const char *path, const char *text);

/* All files that match `pattern`, one after another; empty if there is none. */
const char *file_read(const char *pattern);

/* --- Programs --- */

struct process_outcome {
    int status; /* as a shell gives it: 128 and the number, for a signal */
    const char *out;
    const char *err;
};

pid_t process_start(const char *const *arguments, const char *input);

/* Takes charge of a daemon that has detached. */
void process_adopt(pid_t pid);

bool process_is_running(pid_t pid);

/* Whether its first thread waits in an event loop, as a daemon's does once it has started. Send no signal before then:
 * TSan can lose one that arrives during a thread's first blocking call. */
bool process_is_idle(pid_t pid);

/* Waits for its end. A crash or a sanitizer's report fails the test. */
struct process_outcome process_wait(pid_t pid);

/* Sends SIGTERM; the test fails unless it then exits with 0. */
void process_stop(pid_t pid);

/* The latest of those that have not been waited for, or 0. */
pid_t process_latest(void);

/* --- Sockets --- */

enum port_kind { PRIVILEGED_PORT, ORDINARY_PORT };

/* -1 if the connection is refused. */
int peer_connect(const char *from, enum port_kind kind, const char *to, int port);

/* SOCK_STREAM, or SOCK_DGRAM. Connections queue up until they are accepted, so a fake mom needs no thread. */
int peer_listen(const char *address, int port, int type);
int peer_accept(int listener);

int peer_own_port(int fd);
int peer_other_port(int fd);

/* False if the other end closed before all was sent. */
bool peer_send(int fd, const char *bytes, size_t length);

/* Whether bytes, a connection or the end of one come within that time. */
bool peer_has_news(int fd, int milliseconds);

/* Waits for some bytes. Their number is 0 if the other end has closed. */
size_t peer_receive(int fd, char *buffer, size_t size);

/* --- A batch client --- */

struct client_request {
    int type;
    const char *user;
    int command;
    int object;
    const char *name;
    const char *const *attributes; /* NULL-terminated; each is NAME[.RESOURCE], and perhaps =, += or -= and a value */
    unsigned number;
    const char *extension;
    const char *text; /* a destination, a signal, or a chunk of a script */
    int exit_status;
};

struct client_reply {
    int code; /* -1 if the connection was closed instead */
    /* An error's text or a job's id; or objects, each as its name and then "\n\tNAME[.RESOURCE] = VALUE" for each
     * attribute, with a newline at its end. */
    const char *text;
};

/* Through the Unix socket in the home; -1 if no server listens there. */
int batch_connect_in_home(int port);

const char *batch_encode(const struct client_request *request);
struct client_reply batch_receive(int fd);

/* --- A mom's end of the batch protocol --- */

struct server_order {
    int type; /* that of a Disconnect if the connection was closed instead */
    /* The job's id, then " TEXT" and " (EXTENSION)" if it has them, a line for each attribute as in a reply, and
     * "\n\tLOCAL > REMOTE" or "\n\tLOCAL < REMOTE" for each file. It ends with a newline. */
    const char *text;
    const char *chunk; /* of a script */
};

struct server_order batch_take_order(int fd);

/* Answers as a stock mom does. A refusal has `text`; so has a Commit's success, where it is the session's id. */
void batch_answer_order(int fd, int type, int code, const char *text);

#ifdef __cplusplus
}
#endif
