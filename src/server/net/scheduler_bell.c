#include "net/scheduler_bell.h"
#include "log.h"
#include "net/mom_call.h"

#include <stdatomic.h>

/* Each ring starts a whole cycle, in which the scheduler reads every job and node. */
enum { PAUSE_MICROSECONDS = 100000, PAUSE_AFTER_FAILURE_SECONDS = 2 };

struct scheduler_bell {
    struct event_base *base;
    struct endpoint scheduler;
    struct event *wake_up;
    struct event *pause;
    atomic_uint command; /* that waits to be sent, or 0 */
    uint32_t ringing;    /* that is being sent, or 0 */
};

static void on_sent(void *data, const char *failure)
{
    struct scheduler_bell *bell = data;

    /* The scheduler may be starting, and must not miss work that is there already. */
    if (failure) {
        log_throttled(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "scheduler", "ring", "no scheduler on port %u of %s: %s",
                      bell->scheduler.port, address_format(bell->scheduler.address).text, failure);
        bell->command = bell->ringing;
    }
    bell->ringing = 0;
    evtimer_add(bell->pause, failure ? &(struct timeval){.tv_sec = PAUSE_AFTER_FAILURE_SECONDS}
                                     : &(struct timeval){.tv_usec = PAUSE_MICROSECONDS});
}

static void on_turn(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    struct scheduler_bell *bell = data;

    if (bell->ringing || evtimer_pending(bell->pause, NULL) || !(bell->ringing = atomic_exchange(&bell->command, 0)))
        return;

    g_autoptr(GBytes) message = g_bytes_new(&(uint32_t){GUINT32_TO_BE(bell->ringing)}, sizeof(uint32_t));
    send_one_way(bell->base, bell->scheduler, message, on_sent, bell);
}

struct scheduler_bell *scheduler_bell_new(struct event_base *base, struct endpoint scheduler)
{
    struct scheduler_bell *bell = g_new0(struct scheduler_bell, 1);

    bell->base = base;
    bell->scheduler = scheduler;
    bell->wake_up = evtimer_new(base, on_turn, bell);
    bell->pause = evtimer_new(base, on_turn, bell);
    return bell;
}

void scheduler_bell_ring(struct scheduler_bell *bell, uint32_t command)
{
    bell->command = command;
    event_active(bell->wake_up, EV_TIMEOUT, 0);
}
