#include "shepherd.h"
#include "control.h"
#include "environment.h"
#include "error.h"
#include "family.h"
#include "launch.h"
#include "staging.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILL_DELAY_SECONDS = 2, LONGEST_SAMPLE_SECONDS = 30 };

struct shepherd {
    const struct order *order;
    struct account account;
    struct launch launch;
    pid_t leader;

    struct event_base *base;
    int listener;
    struct event *mom; /* on its connection, or NULL */
    struct event *limit_timer, *kill_timer, *sample_timer;
    long sample_seconds;

    GTimer *clock; /* it stands while the job is suspended */
    uint64_t limit;
    bool over_limit, discarded;
    struct news news;
    GString *trouble;
};

static void wake_in(struct event *timer, double seconds)
{
    gint64 microseconds = (gint64)(CLAMP(seconds, 0, INT_MAX) * G_USEC_PER_SEC);

    evtimer_add(timer, (&(struct timeval){microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC}));
}

static void tell_mom(struct shepherd *shepherd)
{
    shepherd->news.clock_runs = g_timer_is_active(shepherd->clock);
    shepherd->news.usage.walltime = (uint64_t)g_timer_elapsed(shepherd->clock, NULL);
    if (shepherd->mom)
        control_send_news(event_get_fd(shepherd->mom), &shepherd->news);
}

static void add_line(const struct shepherd *shepherd, int stream, const char *line)
{
    if (shepherd->launch.terminal)
        terminal_add_line(shepherd->launch.terminal, line);
    else if (shepherd->launch.output)
        output_add_line(shepherd->launch.output, stream, line);
}

static void watch_limit(struct shepherd *shepherd)
{
    if (shepherd->limit && g_timer_is_active(shepherd->clock))
        wake_in(shepherd->limit_timer, (double)shepherd->limit - g_timer_elapsed(shepherd->clock, NULL));
    else
        evtimer_del(shepherd->limit_timer);
}

static void set_suspended(struct shepherd *shepherd, bool suspended)
{
    family_signal(suspended ? SIGSTOP : SIGCONT);
    if (suspended && g_timer_is_active(shepherd->clock))
        g_timer_stop(shepherd->clock);
    else if (!suspended && !g_timer_is_active(shepherd->clock))
        g_timer_continue(shepherd->clock);
    watch_limit(shepherd);
    tell_mom(shepherd);
}

static void end_job_with(struct shepherd *shepherd, int number)
{
    family_signal(number);
    if (!evtimer_pending(shepherd->kill_timer, NULL))
        wake_in(shepherd->kill_timer, KILL_DELAY_SECONDS);
}

static void on_limit(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct shepherd *shepherd = data;

    /* The loop's clock is a coarse one, and may be ahead. */
    if (g_timer_elapsed(shepherd->clock, NULL) < (double)shepherd->limit) {
        watch_limit(shepherd);
        return;
    }
    shepherd->over_limit = true;
    end_job_with(shepherd, SIGTERM);
}

static void on_hang_up(void *data)
{
    end_job_with(data, SIGHUP);
}

static void on_kill(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    family_signal(SIGKILL);
}

/* Often at first, so that a short job shows its usage too. */
static void on_sample(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct shepherd *shepherd = data;
    long longest = MIN(strtol(order_setting(shepherd->order, "status_update_time"), NULL, 10), LONGEST_SAMPLE_SECONDS);

    family_measure(&shepherd->news.usage);
    tell_mom(shepherd);
    shepherd->sample_seconds = MIN(2 * shepherd->sample_seconds, longest);
    wake_in(shepherd->sample_timer, (double)shepherd->sample_seconds);
}

static void obey(struct shepherd *shepherd, const struct command *command)
{
    switch (command->kind) {
    case COMMAND_SIGNAL:
        family_signal((int)command->number);
        break;
    case COMMAND_SUSPEND:
    case COMMAND_RESUME:
        set_suspended(shepherd, command->kind == COMMAND_SUSPEND);
        break;
    case COMMAND_WALLTIME:
        shepherd->limit = command->number;
        watch_limit(shepherd);
        break;
    case COMMAND_MESSAGE:
        add_line(shepherd, (int)command->number, command->text);
        break;
    case COMMAND_DISCARD:
        shepherd->discarded = true;
        end_job_with(shepherd, SIGKILL);
        break;
    }
}

static void close_event(struct event *event)
{
    int fd = event_get_fd(event);

    event_free(event);
    close(fd);
}

static struct event *watch(struct shepherd *shepherd, int fd, event_callback_fn handler)
{
    struct event *event = event_new(shepherd->base, fd, EV_READ | EV_PERSIST, handler, shepherd);

    event_add(event, NULL);
    return event;
}

static void on_command(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data)
{
    struct shepherd *shepherd = data;
    struct command command;

    if (control_receive_command(fd, &command))
        obey(shepherd, &command);
    else
        g_clear_pointer(&shepherd->mom, close_event);
}

static void accept_mom(struct shepherd *shepherd)
{
    for (int fd; (fd = accept4(shepherd->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
        g_clear_pointer(&shepherd->mom, close_event);
        shepherd->mom = watch(shepherd, fd, on_command);
    }
    tell_mom(shepherd);
}

static void on_caller(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    accept_mom(data);
}

/* SIGTERM means that the machine is going down, or that an administrator wants the job gone. */
static void on_signal(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data)
{
    struct shepherd *shepherd = data;
    struct signalfd_siginfo signal;
    int status;

    if (read(fd, &signal, sizeof(signal)) > 0 && signal.ssi_signo == SIGTERM)
        end_job_with(shepherd, SIGTERM);
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (child == shepherd->leader) {
            shepherd->news.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : JOB_SIGNALLED + WTERMSIG(status);
            event_base_loopbreak(shepherd->base);
        }
    }
}

static void supervise(struct shepherd *shepherd)
{
    sigset_t wanted;

    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);

    struct event *signals = watch(shepherd, signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC), on_signal);
    struct event *callers = watch(shepherd, shepherd->listener, on_caller);

    shepherd->limit_timer = evtimer_new(shepherd->base, on_limit, shepherd);
    shepherd->kill_timer = evtimer_new(shepherd->base, on_kill, shepherd);
    shepherd->sample_timer = evtimer_new(shepherd->base, on_sample, shepherd);
    order_read_walltime(shepherd->order->attributes, &shepherd->limit, NULL);
    g_timer_start(shepherd->clock);
    watch_limit(shepherd);
    wake_in(shepherd->sample_timer, (double)shepherd->sample_seconds);
    accept_mom(shepherd);
    event_base_dispatch(shepherd->base);
    g_timer_stop(shepherd->clock);
    tell_mom(shepherd);
    family_end(&shepherd->news.usage);

    event_free(shepherd->limit_timer);
    event_free(shepherd->kill_timer);
    event_free(shepherd->sample_timer);
    event_free(callers);
    close_event(signals);
}

static void explain_end(struct shepherd *shepherd)
{
    g_autofree char *failure = launch_failure(&shepherd->launch, &shepherd->news.exit_status), *line = NULL;

    if (failure) {
        account_add_trouble(shepherd->trouble, failure);
        line = g_strconcat("PBS: ", failure, NULL);
    } else if (shepherd->over_limit) {
        shepherd->news.exit_status = JOB_OVER_WALLTIME;
        line = g_strdup_printf("=>> PBS: job killed: walltime %" G_GUINT64_FORMAT " exceeded limit %" G_GUINT64_FORMAT,
                               shepherd->news.usage.walltime, shepherd->limit);
    }
    if (line)
        add_line(shepherd, STDERR_FILENO, line);
}

static bool open_terminal(struct shepherd *shepherd, GError **error)
{
    struct launch *launch = &shepherd->launch;
    const char *host = g_environ_getenv(launch->environment, "PBS_O_HOST");

    if (!host)
        return fail(error, "an interactive job needs PBS_O_HOST");
    launch->terminal = terminal_open(shepherd->base, launch->order, launch->account, host, on_hang_up, shepherd, error);
    if (!launch->terminal)
        return false;
    launch->environment = g_environ_setenv(launch->environment, "TERM", terminal_type(launch->terminal), TRUE);
    g_strlcpy(shepherd->news.terminal, terminal_device(launch->terminal), sizeof(shepherd->news.terminal));
    return true;
}

static bool run_job(struct shepherd *shepherd, GError **error)
{
    struct launch *launch = &shepherd->launch;

    if (launch->output ? !output_create(launch->output, error) : !open_terminal(shepherd, error))
        return false;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    shepherd->leader = launch_start(launch, error);
    if (shepherd->leader < 0)
        return false;
    shepherd->news.usage.session = (uint64_t)shepherd->leader;
    supervise(shepherd);
    explain_end(shepherd);
    return true;
}

static void salvage_job(struct shepherd *shepherd)
{
    pid_t session = (pid_t)strtol(order_setting(shepherd->order, "session"), NULL, 10);

    if (session > 1)
        family_kill_session(session);
    shepherd->news.exit_status = JOB_LOST;
    account_add_trouble(shepherd->trouble, "the job was lost: its node went down, or its pbs_shepherd was killed");
}

static void deliver(struct shepherd *shepherd)
{
    struct launch *launch = &shepherd->launch;

    g_clear_pointer(&launch->terminal, terminal_close);
    if (launch->output && shepherd->discarded)
        output_discard(launch->output);
    else if (launch->output)
        output_deliver(launch->output, shepherd->trouble);
    if (shepherd->leader > 0 && !shepherd->discarded)
        staging_finish_job(launch->order, launch->account, launch->environment, shepherd->trouble);
    family_end(&(struct mom_usage){0}); /* a copy program may have left something too */
    launch_remove_files(launch->order);
}

static bool tend(struct shepherd *shepherd, bool salvage, GError **error)
{
    struct launch *launch = &shepherd->launch;

    if (salvage)
        salvage_job(shepherd);
    if (!account_look_up(&shepherd->account, shepherd->order, error))
        return false;
    *launch = (struct launch){.order = shepherd->order, .account = &shepherd->account};
    launch->environment = environment_of_job(launch->order, launch->account);
    if (!order_is_interactive(launch->order))
        launch->output = output_new(launch->order, launch->account, launch->environment);

    bool ran = salvage || run_job(shepherd, error);
    deliver(shepherd);
    g_clear_pointer(&launch->output, output_free);
    g_strfreev(launch->environment);
    return ran;
}

static void report_end(struct shepherd *shepherd)
{
    const struct order *order = shepherd->order;
    g_autofree char *folder = order_path(order, order_setting(order, "jobs_folder"), CONTROL_FOLDER_SUFFIX);

    shepherd->news.ended = true;
    g_strlcpy(shepherd->news.trouble, shepherd->trouble->str, sizeof(shepherd->news.trouble));
    control_save_result(folder, &shepherd->news);
    accept_mom(shepherd);
}

void shepherd_run(const struct order *order, int listener, bool salvage)
{
    g_autoptr(GError) error = NULL;
    struct shepherd shepherd = {
        .order = order,
        .base = event_base_new(),
        .listener = listener,
        .sample_seconds = 1,
        .clock = g_timer_new(),
        .news.exit_status = JOB_NOT_STARTED,
        .trouble = g_string_new(NULL),
    };

    umask(022);
    g_timer_stop(shepherd.clock);
    if (!tend(&shepherd, salvage, &error)) {
        shepherd.news.refusal = error->domain == PBS_ERROR ? error->code : PBSE_SYSTEM;
        account_add_trouble(shepherd.trouble, error->message);
    }
    report_end(&shepherd);

    g_clear_pointer(&shepherd.mom, close_event);
    event_base_free(shepherd.base);
    account_clear(&shepherd.account);
    g_timer_destroy(shepherd.clock);
    g_string_free(shepherd.trouble, TRUE);
}
