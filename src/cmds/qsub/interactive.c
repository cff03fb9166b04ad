#include "interactive.h"
#include "address.h"
#include "client_output.h"
#include "error.h"
#include "terminal.h"
#include "x11.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { GREETING_SIZE = 1047, MAX_CALLERS = 16, CHECK_SECONDS = 10, ANSWER_MS = 60000, STILL_WAITING = -1 };

/* Anyone can connect, so a caller that is silent or wrong must not keep the mom out. */
struct caller {
    char greeting[GREETING_SIZE + 1];
    size_t length;
};

struct vigil {
    const struct delivery *job;
    struct pollfd watched[MAX_CALLERS + 2]; /* the callers, the listener and the signals */
    struct caller callers[MAX_CALLERS];
    unsigned next_caller;
    gint64 next_check;
    int mom; /* -1 until it has named the job */
};

enum { LISTENER = MAX_CALLERS, SIGNALS };

static sigset_t block_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGTSTP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static bool bind_in_range(int fd, unsigned first, unsigned last)
{
    unsigned count = last - first + 1, start = (unsigned)getpid();

    for (unsigned i = 0; i < count; i++) {
        struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(first + (start + i) % count)};
        if (bind(fd, (const struct sockaddr *)&address, sizeof(address)) == 0)
            return true;
    }
    return false;
}

int interactive_listen(struct submission *job, GError **error)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    union socket_address name = {0};

    if (fd < 0 || !bind_in_range(fd, job->site->first_port, job->site->last_port) || listen(fd, SOMAXCONN) < 0 ||
        getsockname(fd, &name.any, &(socklen_t){sizeof(name)}) < 0) {
        fail_errno(error, "cannot listen for the job's connection");
        if (fd >= 0)
            close(fd);
        return -1;
    }

    g_autofree char *port = g_strdup_printf("%u", endpoint_from_socket(&name).port);
    job_options_change(job->options.attributes, "interactive", port);
    block_signals();
    return fd;
}

static int delete_job(const struct delivery *job)
{
    g_autoptr(GError) error = NULL;
    struct batch_request request = {
        .type = BATCH_DELETE_JOB, .command = BATCH_DELETE, .object = BATCH_JOB, .name = job->job_id};

    printf("Job %s is being deleted\n", job->job_id);

    struct client *client = client_connect(job->server, &error);
    if (!client || !client_request(client, &request, NULL, &error))
        output_error("qsub: cannot delete job %s: %s\n", job->job_id, error->message);
    client_close(client);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void note_end(const struct client_object *object, void *has_ended)
{
    *(bool *)has_ended = span_equal(client_object_value(object, SPAN("job_state")), SPAN("C"));
}

/* A server that is away for a while still has the job. */
static bool has_ended(const struct delivery *job)
{
    g_autoptr(GError) error = NULL;
    struct client *client = client_connect(job->server, &error);
    struct batch_request request = {.type = BATCH_STATUS_JOB, .name = job->job_id};
    bool is_complete = false;

    if (client)
        client_status(client, &request, note_end, &is_complete, &error);
    client_close(client);
    return is_complete || g_error_matches(error, PBS_ERROR, PBSE_UNKJOBID);
}

static bool user_gives_up(void)
{
    char answer[256];

    printf("Do you wish to terminate the job and exit (y|[n])? ");
    for (;;) {
        fflush(stdout);
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, ANSWER_MS) == 0) {
            puts("Timeout -- deleting job");
            return true;
        }
        if (read(STDIN_FILENO, answer, sizeof(answer)) <= 0 || g_ascii_tolower(*answer) == 'y')
            return true;
        if (*answer == '\n' || g_ascii_tolower(*answer) == 'n')
            return false;
        puts("yes or no please");
    }
}

static int take_signal(const struct vigil *vigil)
{
    struct signalfd_siginfo signal;

    if (read(vigil->watched[SIGNALS].fd, &signal, sizeof(signal)) < 0)
        return STILL_WAITING;
    if (signal.ssi_signo == SIGTSTP) {
        output_error("Sorry, you cannot suspend qsub until the job is started\n");
        return STILL_WAITING;
    }
    if (signal.ssi_signo == SIGINT && isatty(STDIN_FILENO) && !user_gives_up())
        return STILL_WAITING;
    return delete_job(vigil->job);
}

static void hang_up(struct vigil *vigil, unsigned caller)
{
    if (vigil->watched[caller].fd >= 0)
        close(vigil->watched[caller].fd);
    vigil->watched[caller].fd = -1;
}

static void admit(struct vigil *vigil)
{
    int fd = accept4(vigil->watched[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);

    if (fd < 0)
        return;

    unsigned oldest = vigil->next_caller++ % MAX_CALLERS;
    hang_up(vigil, oldest);
    vigil->watched[oldest].fd = fd;
    vigil->callers[oldest] = (struct caller){0};
}

/* A server sends `C` when it drops the job, and a mom `PBS: cause` when it cannot start it. Neither proves who it is,
 * so the server is asked, once it has had a moment to settle. */
static void hear(struct vigil *vigil, unsigned index)
{
    struct caller *caller = &vigil->callers[index];
    ssize_t count = read(vigil->watched[index].fd, caller->greeting + caller->length, GREETING_SIZE - caller->length);

    caller->length += (size_t)MAX(count, 0);
    if (count > 0 && caller->length < GREETING_SIZE)
        return;
    if (count > 0 && strcmp(caller->greeting, vigil->job->job_id) == 0) {
        vigil->mom = vigil->watched[index].fd;
        vigil->watched[index].fd = -1;
        return;
    }
    if (g_str_has_prefix(caller->greeting, "PBS:"))
        output_error("qsub: %s\n", caller->greeting);
    vigil->next_check = MIN(vigil->next_check, g_get_monotonic_time() + G_USEC_PER_SEC / 2);
    hang_up(vigil, index);
}

static int check_job(struct vigil *vigil)
{
    vigil->next_check = g_get_monotonic_time() + CHECK_SECONDS * G_USEC_PER_SEC;
    if (!has_ended(vigil->job))
        return STILL_WAITING;
    output_error("qsub: job %s apparently deleted\n", vigil->job->job_id);
    return EXIT_FAILURE;
}

static int await_event(struct vigil *vigil)
{
    gint64 wait_ms = (vigil->next_check - g_get_monotonic_time()) / 1000;

    if (wait_ms <= 0)
        return check_job(vigil);
    if (poll(vigil->watched, G_N_ELEMENTS(vigil->watched), (int)wait_ms) <= 0)
        return STILL_WAITING;
    if (vigil->watched[SIGNALS].revents)
        return take_signal(vigil);
    for (unsigned i = 0; i < MAX_CALLERS && vigil->mom < 0; i++)
        if (vigil->watched[i].revents)
            hear(vigil, i);
    if (vigil->watched[LISTENER].revents && vigil->mom < 0)
        admit(vigil);
    return STILL_WAITING;
}

static int serve(const struct vigil *vigil, const struct submission *job)
{
    if (job->forwards_x11)
        x11_forward(vigil->watched[LISTENER].fd, vigil->mom);
    else
        shutdown(vigil->watched[LISTENER].fd, SHUT_RDWR);
    printf("qsub: job %s ready\n\n", vigil->job->job_id);
    fflush(stdout);
    if (terminal_relay(vigil->mom, vigil->watched[SIGNALS].fd))
        printf("\nqsub: job %s completed\n", vigil->job->job_id);
    close(vigil->mom);
    return EXIT_SUCCESS;
}

int interactive_run(int listener, const struct submission *job, const struct delivery *delivery)
{
    sigset_t signals = block_signals();
    struct vigil vigil = {
        .job = delivery, .next_check = g_get_monotonic_time() + CHECK_SECONDS * G_USEC_PER_SEC, .mom = -1};
    int status = STILL_WAITING;

    for (size_t i = 0; i < G_N_ELEMENTS(vigil.watched); i++)
        vigil.watched[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    vigil.watched[LISTENER].fd = listener;
    vigil.watched[SIGNALS].fd = signalfd(-1, &signals, SFD_CLOEXEC);
    signal(SIGPIPE, SIG_IGN);
    printf("qsub: waiting for job %s to start\n", delivery->job_id);
    fflush(stdout);
    while (status == STILL_WAITING && vigil.mom < 0)
        status = await_event(&vigil);
    for (unsigned i = 0; i < MAX_CALLERS; i++)
        hang_up(&vigil, i);
    return vigil.mom < 0 ? status : serve(&vigil, job);
}
