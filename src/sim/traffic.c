#include "traffic.h"
#include "is.h"
#include "reports.h"

#include <errno.h>
#include <event2/event.h>
#include <signal.h>
#include <unistd.h>

/* One message on its way. */
struct call {
    struct traffic *traffic;
    struct event *ready;
    int fd;
    unsigned nodes;
    GString *message;
    size_t written;
    char reply[32];
    size_t reply_length;
};

struct traffic {
    const struct fleet *fleet;
    struct jobs *jobs;
    const struct traffic_plan *plan;
    struct event_base *base;
    struct event *advance;
    GPtrArray *idle_calls;
    struct reports *reports;
    unsigned round; /* from 0 */
    unsigned next_node;
    bool interrupted;
    gint64 began;
    struct traffic_totals totals;
};

/* `refusal` says how the call ended; it counts only if no acknowledgement came first. */
static void end_call(struct call *call, const char *refusal)
{
    struct traffic *traffic = call->traffic;
    GHashTable *refusals = traffic->totals.refusals;

    if (!span_equal((struct span){call->reply, call->reply_length}, SPAN(IS_STATUS_ACCEPTED))) {
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(refusals, refusal));
        g_hash_table_insert(refusals, g_strdup(refusal), GSIZE_TO_POINTER(count + call->nodes));
    } else {
        traffic->totals.acknowledged += call->nodes;
    }
    if (call->fd >= 0) {
        /* A reset leaves neither end in TIME_WAIT, so the ports never run out. */
        setsockopt(call->fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
        close(call->fd);
    }
    g_ptr_array_add(traffic->idle_calls, call);
    event_active(traffic->advance, 0, 0);
}

static void on_ready(evutil_socket_t fd, short events, void *data);

static void wait_or_fail(struct call *call, short events)
{
    if (errno != EAGAIN) {
        end_call(call, strerror(errno));
        return;
    }
    event_assign(call->ready, call->traffic->base, call->fd, events, on_ready, call);
    event_add(call->ready, &(struct timeval){.tv_sec = call->traffic->plan->patience});
}

static void send_message(struct call *call)
{
    ssize_t count = send(call->fd, call->message->str + call->written, call->message->len - call->written, 0);

    if (count >= 0) {
        call->written += (size_t)count;
        errno = EAGAIN;
    }
    wait_or_fail(call, call->written < call->message->len ? EV_WRITE : EV_READ);
}

static void receive_reply(struct call *call)
{
    ssize_t count;

    while ((count = read(call->fd, call->reply + call->reply_length, sizeof(call->reply) - call->reply_length)) > 0)
        call->reply_length += (size_t)count;
    if (count < 0)
        wait_or_fail(call, EV_READ);
    else
        end_call(call, call->reply_length ? "Answered with an error" : "Closed with no answer");
}

static void on_ready(evutil_socket_t fd G_GNUC_UNUSED, short events, void *data)
{
    if (events & EV_TIMEOUT)
        end_call(data, "No answer in time");
    else if (events & EV_WRITE)
        send_message(data);
    else
        receive_reply(data);
}

static void start_call(struct traffic *traffic)
{
    struct call *call = g_ptr_array_steal_index_fast(traffic->idle_calls, traffic->idle_calls->len - 1);
    unsigned first = traffic->next_node;
    struct address source = fleet_address(first);

    traffic->next_node = fleet_group_end(traffic->fleet, first);
    call->nodes = traffic->next_node - first;
    call->written = call->reply_length = 0;
    reports_write_message(traffic->reports, first, g_string_truncate(call->message, 0));
    traffic->totals.sent += call->nodes;
    traffic->totals.bytes += call->message->len;

    call->fd = endpoint_connect(traffic->plan->server, &source, traffic->plan->privileged_ports);
    if (call->fd < 0) {
        end_call(call, strerror(errno));
        return;
    }
    /* Sending waits for the loop, so that all the connections which are due are open at once. */
    event_assign(call->ready, traffic->base, call->fd, 0, on_ready, call);
    event_active(call->ready, EV_WRITE, 0);
}

/* Microseconds until the next message is due. */
static gint64 time_to_wait(const struct traffic *traffic)
{
    double rounds = traffic->round + (double)traffic->next_node / traffic->fleet->size;

    return traffic->began + (gint64)(rounds * traffic->plan->interval * G_USEC_PER_SEC) - g_get_monotonic_time();
}

static void start_round(struct traffic *traffic, unsigned round)
{
    g_clear_pointer(&traffic->reports, reports_free);
    traffic->reports = reports_new(traffic->fleet, traffic->jobs, traffic->plan->first_round + round);
    traffic->round = round;
    traffic->next_node = 0;
}

/* A round starts when the one before has ended, so that a node's reports cannot overtake each other. */
static void on_advance(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct traffic *traffic = data;
    bool all_idle = traffic->idle_calls->len == traffic->plan->connections;
    bool all_sent = traffic->next_node == traffic->fleet->size;

    if (all_idle && (traffic->interrupted || (all_sent && traffic->round + 1 == traffic->plan->rounds))) {
        event_base_loopbreak(traffic->base);
        return;
    }
    if (all_idle && all_sent)
        start_round(traffic, traffic->round + 1);
    while (!traffic->interrupted && traffic->idle_calls->len > 0 && traffic->next_node < traffic->fleet->size) {
        gint64 wait = time_to_wait(traffic);
        if (wait > 0) {
            evtimer_add(traffic->advance, (&(struct timeval){wait / G_USEC_PER_SEC, wait % G_USEC_PER_SEC}));
            return;
        }
        start_call(traffic);
    }
}

static void on_signal(evutil_socket_t number G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct traffic *traffic = data;

    traffic->interrupted = true;
    event_active(traffic->advance, 0, 0);
}

static struct call *call_new(struct traffic *traffic)
{
    struct call *call = g_new0(struct call, 1);

    call->traffic = traffic;
    call->ready = event_new(traffic->base, -1, 0, on_ready, call);
    call->message = g_string_new(NULL);
    return call;
}

static void call_free(void *data)
{
    struct call *call = data;

    event_free(call->ready);
    g_string_free(call->message, TRUE);
    g_free(call);
}

struct traffic_totals traffic_run(struct event_base *base, const struct fleet *fleet, struct jobs *jobs,
                                  const struct traffic_plan *plan)
{
    struct traffic traffic = {.fleet = fleet, .jobs = jobs, .plan = plan, .base = base};
    struct event *interrupt = evsignal_new(traffic.base, SIGINT, on_signal, &traffic);
    struct event *terminate = evsignal_new(traffic.base, SIGTERM, on_signal, &traffic);

    traffic.totals.refusals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    traffic.advance = evtimer_new(traffic.base, on_advance, &traffic);
    traffic.idle_calls = g_ptr_array_new_with_free_func(call_free);
    while (traffic.idle_calls->len < plan->connections)
        g_ptr_array_add(traffic.idle_calls, call_new(&traffic));
    evsignal_add(interrupt, NULL);
    evsignal_add(terminate, NULL);

    start_round(&traffic, 0);
    traffic.began = g_get_monotonic_time();
    event_active(traffic.advance, 0, 0);
    event_base_dispatch(traffic.base);
    traffic.totals.seconds = (double)(g_get_monotonic_time() - traffic.began) / G_USEC_PER_SEC;

    reports_free(traffic.reports);
    g_ptr_array_unref(traffic.idle_calls);
    event_free(traffic.advance);
    event_free(interrupt);
    event_free(terminate);
    return traffic.totals;
}
