#include "net/power.h"
#include "admin/admin.h"
#include "admin/node_change.h"
#include "error.h"
#include "net/mom_call.h"
#include "nodes/view.h"

#include <arpa/inet.h>
#include <netinet/ether.h>
#include <unistd.h>

enum { WAKE_PORT = 9, WAKE_REPEATS = 16 };

struct order {
    struct mom_errand errand;
    struct admin *admin;
    struct admin_request *request;
};

static void conclude(struct admin *admin, struct admin_request *request, const GError *error)
{
    if (error)
        admin_request_refuse(request, error);
    else
        admin_submit(admin, request);
}

static void on_answer(struct mom_errand *errand)
{
    g_autofree struct order *order = errand->data;
    g_autoptr(GError) error = mom_errand_error(errand, order->request->batch->name);

    mom_errand_clear(errand);
    conclude(order->admin, order->request, error);
}

static void tell_mom(struct server *server, struct endpoint mom, enum power_state power, struct admin_request *request)
{
    struct order *order = g_new(struct order, 1);

    *order = (struct order){{.endpoint = mom, .done = on_answer, .data = order}, server->admin, request};
    mom_errand_add(&order->errand, (struct batch_request){.type = BATCH_CHANGE_POWER_STATE, .number = power});
    dialer_send(server->dialer, &order->errand);
}

/* The magic packet of wake-on-LAN: six bytes of ones, then the card's address sixteen times. */
static bool broadcast_wake_up(const struct ether_addr *card, GError **error)
{
    struct sockaddr_in everyone = {AF_INET, htons(WAKE_PORT), {htonl(INADDR_BROADCAST)}, {0}};
    struct ether_addr packet[1 + WAKE_REPEATS];
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    memset(&packet[0], 0xff, sizeof(packet[0]));
    for (int i = 1; i <= WAKE_REPEATS; i++)
        packet[i] = *card;

    bool is_sent = (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_BROADCAST, &(int){1}, sizeof(int)) == 0 &&
                    sendto(fd, packet, sizeof(packet), 0, (struct sockaddr *)&everyone, sizeof(everyone)) >= 0) ||
                   fail_errno(error, "cannot broadcast the wake-up packet");
    if (fd >= 0)
        close(fd);
    return is_sent;
}

static bool wake(struct cluster *cluster, const char *name, GError **error)
{
    struct selection *nodes = selection_new(cluster, name);
    const struct node_view *view = nodes ? selection_next(nodes, 0) : NULL;
    const struct node_record *record = view ? view->record : NULL;
    struct ether_addr card;
    bool is_done = !record || record->power == POWER_RUNNING;

    if (!is_done && record->mac_address && ether_aton_r(record->mac_address, &card))
        is_done = broadcast_wake_up(&card, error);
    else if (!is_done)
        refuse_because(error, PBSE_POWER_STATE_UNSUPPORTED, "its mom has reported no macaddr to wake it by");
    selection_free(nodes);
    return is_done;
}

/* Does all that needs no call to the mom. */
static bool prepare(struct cluster *cluster, const struct admin_request *request, const struct node_change *change,
                    struct host_view *host, GError **error)
{
    if (request->batch->object != BATCH_NODE || request->batch->command != BATCH_SET)
        return refuse(error, PBSE_IVALREQ);
    if (!change->changes_power)
        return true;
    if (!cluster_view_host(cluster, request->batch->name, host))
        return refuse(error, PBSE_UNKNODE);
    if (change->power == POWER_RUNNING)
        return wake(cluster, request->batch->name, error);
    if (host->has_jobs)
        return refuse(error, PBSE_CANT_CHANGE_POWER_STATE_WITH_JOBS_RUNNING);
    if (host->link)
        return refuse(error, PBSE_POWER_STATE_UNSUPPORTED);
    return host->has_address || refuse_because(error, PBSE_NORELYMOM, "its name does not resolve");
}

void power_change(struct server *server, struct admin_request *request)
{
    struct node_change change;
    auto_host_view host = {0};
    g_autoptr(GError) error = NULL;

    if (node_change_parse(&change, request, &error) && prepare(server->cluster, request, &change, &host, &error) &&
        change.changes_power && change.power != POWER_RUNNING)
        tell_mom(server, host.service, change.power, request);
    else
        conclude(server->admin, request, error);
    node_change_clear(&change);
}
