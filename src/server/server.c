#include "server.h"
#include "admin/admin.h"
#include "engine/board.h"
#include "error.h"
#include "home.h"
#include "log.h"
#include "net/courier.h"
#include "net/identity.h"
#include "net/link.h"
#include "net/listener.h"
#include "net/loop.h"
#include "net/mom_call.h"
#include "net/resolver.h"
#include "net/scheduler_bell.h"
#include "net/vouchers.h"
#include "server_home.h"
#include "version.h"
#include "workers.h"

#include <event2/thread.h>
#include <signal.h>
#include <unistd.h>

enum { HOST_IDENTIFIERS = 8, USER_IDENTIFIERS = 4 };

struct config *server_config(struct server *server)
{
    pthread_mutex_lock(&server->config_lock);
    struct config *config = config_ref(server->config);
    pthread_mutex_unlock(&server->config_lock);
    return config;
}

static struct cluster_policy cluster_policy_of(const struct config *config, const struct options *options)
{
    return (struct cluster_policy){
        .check_seconds = (unsigned)config_number(config, "node_check_rate"),
        .down_on_error = config_flag(config, "down_on_error"),
        .note_append_on_error = config_flag(config, "note_append_on_error"),
        .auto_node_np = config_flag(config, "auto_node_np"),
        .accept_ordinary_ports = options->accept_ordinary_ports || config_flag(config, "accept_ordinary_ports"),
        .accept_unrouted_relays = options->accept_unrouted_relays || config_flag(config, "accept_unrouted_relays"),
        .adopt_unknown_moms = options->adopt_unknown_moms,
        .addresses_on_request_only = options->addresses_on_request_only,
        .addresses_held_at_start = options->addresses_held_at_start,
    };
}

void server_set_config(struct server *server, struct config *config)
{
    struct cluster_policy policy = cluster_policy_of(config, server->options);

    cluster_set_policy(server->cluster, &policy);
    log_set_policy((struct log_policy){
        .classes = (unsigned)config_number(config, "log_events"),
        .max_size_kb = (unsigned)config_number(config, "log_file_max_size"),
        .roll_depth = (unsigned)config_number(config, "log_file_roll_depth"),
        .keep_days = (unsigned)config_number(config, "log_keep_days"),
    });
    server->accepts_ordinary_ports = policy.accept_ordinary_ports;
    server->message_seconds = (int)config_number(config, "tcp_timeout");
    server->idle_seconds = (int)config_number(config, "tcp_incoming_timeout");

    pthread_mutex_lock(&server->config_lock);
    struct config *old = server->config;
    server->config = config_ref(config);
    pthread_mutex_unlock(&server->config_lock);
    config_unref(old);
}

static void log_reason(const struct effect *effect)
{
    const struct reason_wording *wording = reason_wording(effect->reason);
    /* A bad message's cause is one of a few fixed texts, and each is worth a line. */
    const char *cause = effect->reason == REASON_BAD_MESSAGE ? effect->text : wording->keyword;

    log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_NODE, effect->name, cause, "%s: %s", wording->title, effect->text);
}

static void carry_out(void *data, const struct effect *effect)
{
    struct server *server = data;

    switch (effect->kind) {
    case EFFECT_LOG:
        log_reason(effect);
        break;
    case EFFECT_LOOK_UP:
        resolver_look_up(server->resolver, effect->name);
        break;
    case EFFECT_LOOK_UP_NOW:
        resolver_look_up_now(server->resolver, effect->name);
        break;
    case EFFECT_ADOPT:
        resolver_adopt(server->resolver, effect);
        break;
    case EFFECT_HOST_CHANGED:
        admin_follow_reports(server->admin, effect->name);
        break;
    case EFFECT_NEWS:
        admin_wake(server->admin);
        break;
    case EFFECT_ADDRESSES_DUE:
        courier_wake(server->courier);
        break;
    }
}

static void on_tick(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    struct server *server = data;

    cluster_tick(server->cluster, moment_now());
}

static void on_signal(evutil_socket_t number, short what G_GNUC_UNUSED, void *data)
{
    struct server *server = data;

    if (number != SIGHUP) {
        server_stop(server);
        return;
    }
    log_reopen();
    admin_reload(server->admin);
}

static void watch_signals_and_time(struct server *server)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};

    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        event_add(evsignal_new(server->base, signals[i], on_signal, server), NULL);
    event_add(event_new(server->base, -1, EV_PERSIST, on_tick, server), &(struct timeval){.tv_usec = 500000});
}

/* As in Torque, the name is the host's full one. */
static void find_own_name(struct server *server)
{
    const char *host = server->options->host_name ? server->options->host_name : g_get_host_name();

    server->addresses = address_resolve(host, &server->name, NULL);
    if (!server->addresses)
        server->name = g_strdup(host);
}

static void make_parts(struct server *server)
{
    pthread_mutex_init(&server->config_lock, NULL);
    evthread_use_pthreads();
    server->base = event_base_new();
    server->cluster = cluster_new(carry_out, server, moment_now());
    server->resolver = resolver_new(server->cluster);
    server->courier = courier_new(server->base, server->cluster);
    server->board = board_new();
    server->dialer = dialer_new(server->base);
    server->links = links_new();
    server->vouchers = vouchers_new();
    server->host_identifiers = workers_new("host-names", HOST_IDENTIFIERS);
    server->user_identifiers = workers_new("user-names", USER_IDENTIFIERS);
    server->loops = g_ptr_array_new();
    for (unsigned i = 0; i < server->options->threads; i++)
        g_ptr_array_add(server->loops, loop_new(server));
}

/* Stock schedulers listen on the IPv4 address of their host's name. */
static bool find_scheduler(struct server *server, GError **error)
{
    const char *host = server->options->scheduler_host;
    g_autoptr(GArray) named = host ? address_resolve(host, NULL, error) : NULL;
    const GArray *addresses = host ? named : server->addresses;
    struct endpoint scheduler = {.port = server->options->scheduler_port};

    address_parse("127.0.0.1", &scheduler.address);
    for (guint i = addresses ? addresses->len : 0; i-- > 0;)
        if (i + 1 == addresses->len || address_is_ipv4(g_array_index(addresses, struct address, i)))
            scheduler.address = g_array_index(addresses, struct address, i);
    server->scheduler_bell = scheduler_bell_new(server->base, scheduler);
    return !host || named;
}

bool server_start(struct server *server, const struct options *options, GError **error)
{
    *server = (struct server){.options = options, .user = user_name_of(geteuid())};
    server->private_folder = server_home_private_folder(options->home);
    find_own_name(server);
    make_parts(server);
    watch_signals_and_time(server);

    /* The ports come before the store, which -t create destroys. */
    if (!find_scheduler(server, error) || !server_home_take(options, error) || !listeners_open(server, error))
        return false;
    server->admin = admin_open(server, error);
    if (!server->admin || !server_home_announce(options, server->name, error) || !listeners_open_local(server, error))
        return false;

    admin_start(server->admin);
    resolver_start(server->resolver);
    for (guint i = 0; i < server->loops->len; i++)
        loop_start(server->loops->pdata[i]);
    log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, server->name,
              "Server Ready, pid = %d, Muster " MUSTER_VERSION ", port %u, %u hosts", getpid(), options->port,
              cluster_host_count(server->cluster));
    if (options->idle_flags->len)
        log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, server->name, "these options have no effect:%s",
                  options->idle_flags->str);
    return true;
}

void server_stop(struct server *server)
{
    event_base_loopexit(server->base, NULL);
}

/* Workers may be stuck in a look-up, so they are left to end with the process, and nothing they use is freed. */
void server_run(struct server *server)
{
    event_base_dispatch(server->base);
    admin_stop(server->admin);
    for (guint i = 0; i < server->loops->len; i++)
        loop_stop(server->loops->pdata[i]);
    home_socket_remove(server->options->home, server->options->port);
    log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, server->name, "Server shutdown completed");
    log_close();
}
