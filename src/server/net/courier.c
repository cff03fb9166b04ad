#include "net/courier.h"
#include "net/mom_call.h"

/* 800 a second: each holds every node's name, and makes its mom resolve them all. */
enum { CALLS_A_TURN = 8, TURN_MICROSECONDS = 10000, MAX_OPEN_CALLS = 128 };

struct courier {
    struct event_base *base;
    struct cluster *cluster;
    struct event *wake_up;
    struct event *next_turn;
    unsigned open_calls;
};

struct errand {
    struct courier *courier;
    struct delivery delivery;
};

static void on_delivered(void *data, const char *failure)
{
    g_autofree struct errand *errand = data;

    errand->courier->open_calls--;
    cluster_end_delivery(errand->courier->cluster, &errand->delivery, failure, moment_now());
}

static void on_turn(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    struct courier *courier = data;
    struct errand errand = {.courier = courier};

    /* A wake-up does not quicken the pace. */
    if (evtimer_pending(courier->next_turn, NULL))
        return;
    for (int i = 0; i < CALLS_A_TURN && courier->open_calls < MAX_OPEN_CALLS; i++) {
        if (!cluster_next_delivery(courier->cluster, &errand.delivery))
            return;
        courier->open_calls++;
        send_one_way(courier->base, errand.delivery.to, errand.delivery.message, on_delivered,
                     g_memdup2(&errand, sizeof(errand)));
    }
    evtimer_add(courier->next_turn, &(struct timeval){.tv_usec = TURN_MICROSECONDS});
}

struct courier *courier_new(struct event_base *base, struct cluster *cluster)
{
    struct courier *courier = g_new(struct courier, 1);

    *courier =
        (struct courier){base, cluster, evtimer_new(base, on_turn, courier), evtimer_new(base, on_turn, courier), 0};
    return courier;
}

void courier_wake(struct courier *courier)
{
    event_active(courier->wake_up, EV_TIMEOUT, 0);
}
