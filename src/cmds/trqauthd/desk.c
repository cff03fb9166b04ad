#include "desk.h"
#include "client.h"
#include "error.h"
#include "log.h"
#include "voucher.h"

#include <event2/listener.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* One user's callers can take neither all descriptors, nor all threads, nor all privileged ports. */
enum { MAX_CALLERS_OF_A_USER = 256, REQUEST_SECONDS = 10, LAST_CALL_SECONDS = 1 };

static struct {
    struct event_base *base;
    struct evconnlistener *listener;
    GHashTable *callers_by_user;
    char **servers;
    const char *active_server;
    bool is_stopping;
} desk;

struct caller {
    int fd;
    struct ucred peer;
    struct event *event; /* waits for the request, and then for the errand */
    char input[REQUEST_MAX_SIZE];
    size_t length;
    struct request request;

    /* An errand is what may block. It has a thread, and these fields, to itself. */
    pthread_t thread;
    void (*errand)(struct caller *caller);
    void (*after_errand)(struct caller *caller);
    GError *error;
    struct tcp_connection connection;
    const char *live_server;
};

static int count_caller(uid_t uid, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(desk.callers_by_user, GUINT_TO_POINTER(uid))) + change;

    g_hash_table_insert(desk.callers_by_user, GUINT_TO_POINTER(uid), GINT_TO_POINTER(count));
    return count;
}

/* An answer is short, so it fits the socket's buffer. */
static void answer(struct caller *caller, const char *text)
{
    send(caller->fd, text, strlen(text), MSG_NOSIGNAL);
    close(caller->fd);
    count_caller(caller->peer.uid, -1);
    event_free(caller->event);
    g_clear_error(&caller->error);
    g_free(caller);
}

static void answer_error(struct caller *caller, const GError *error)
{
    g_autofree char *who = g_strdup_printf("uid %u", caller->peer.uid);
    g_autofree char *text = g_strdup_printf("%d|%zu|%s|", error->code, strlen(error->message), error->message);

    log_throttled(LOG_CLASS_SECURITY, LOG_OBJECT_REQUEST, who, pbs_code_text(error->code), "refused: %s",
                  error->message);
    answer(caller, text);
}

static void turn_away(struct caller *caller, enum pbs_code code, const char *cause)
{
    refuse_because(&caller->error, code, "%s", cause);
    answer_error(caller, caller->error);
}

static void name_server(struct caller *caller)
{
    uint16_t port = BATCH_SERVER_PORT;
    g_autofree char *host = endpoint_split(desk.active_server, &port, NULL);
    g_autofree char *text = g_strdup_printf("0|%zu|%s|%u|", strlen(host), host, port);

    answer(caller, text);
}

static void on_errand_done(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short events, void *context)
{
    struct caller *caller = context;

    pthread_join(caller->thread, NULL);
    caller->after_errand(caller);
}

static void *run_errand(void *context)
{
    struct caller *caller = context;

    caller->errand(caller);
    event_active(caller->event, 0, 0);
    return NULL;
}

static void start_errand(struct caller *caller, void (*errand)(struct caller *), void (*after)(struct caller *))
{
    event_free(caller->event);
    caller->event = event_new(desk.base, -1, 0, on_errand_done, caller);
    caller->errand = errand;
    caller->after_errand = after;
    if (pthread_create(&caller->thread, NULL, run_errand, caller) != 0)
        turn_away(caller, PBSE_SYSTEM, "trqauthd cannot start a thread");
}

static void look_for_server(struct caller *caller)
{
    for (char **server = desk.servers; *server && !caller->live_server; server++) {
        struct client *client = client_connect(*server, NULL);

        caller->live_server = client ? *server : NULL;
        client_close(client);
    }
}

static void adopt_server(struct caller *caller)
{
    if (caller->live_server && caller->live_server != desk.active_server) {
        desk.active_server = caller->live_server;
        log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "trqauthd", "the active server is now %s", desk.active_server);
    }
    name_server(caller);
}

static void check_claim(struct caller *caller)
{
    claim_check(&caller->request, caller->peer.uid, &caller->connection, &caller->error);
}

static void on_verdict(const GError *error, void *context)
{
    struct caller *caller = context;

    if (error) {
        answer_error(caller, error);
        return;
    }
    log_event(LOG_CLASS_SECURITY, LOG_OBJECT_REQUEST, "trqauthd", "User %s at IP:port %s:%u logged in",
              caller->request.user, caller->request.server, caller->request.server_port);
    answer(caller, "0|0||");
}

static void vouch(struct caller *caller)
{
    if (caller->error)
        answer_error(caller, caller->error);
    else
        voucher_send(desk.base, caller->connection, caller->request.user, on_verdict, caller);
}

/* Torque's `trqauthd -d` follows its request with another, and fails if nobody answers that. */
static void wind_down(void)
{
    if (desk.is_stopping)
        desk_close();
    event_base_loopexit(desk.base, &(struct timeval){.tv_sec = desk.is_stopping ? 0 : LAST_CALL_SECONDS});
    desk.is_stopping = true;
}

static void serve(struct caller *caller)
{
    enum trqauthd_request type = caller->request.type;

    if (type == TRQAUTHD_VOUCH) {
        start_errand(caller, check_claim, vouch);
    } else if (type == TRQAUTHD_FIND_SERVER && desk.servers[1]) {
        start_errand(caller, look_for_server, adopt_server);
    } else if (type == TRQAUTHD_STOP && caller->peer.uid != 0) {
        turn_away(caller, PBSE_PERM, "only root may stop trqauthd");
    } else {
        if (type == TRQAUTHD_STOP || desk.is_stopping)
            wind_down();
        name_server(caller);
    }
}

static void on_input(evutil_socket_t fd, short events, void *context)
{
    struct caller *caller = context;
    const char *fault;

    if (events & EV_TIMEOUT) {
        turn_away(caller, PBSE_TIMEOUT, "the request did not come in time");
        return;
    }

    ssize_t count = recv(fd, caller->input + caller->length, sizeof(caller->input) - caller->length, 0);
    if (count <= 0) {
        answer(caller, "");
        return;
    }
    caller->length += (size_t)count;

    enum dis_result result = request_decode((struct span){caller->input, caller->length}, &caller->request, &fault);
    if (result == DIS_BAD)
        turn_away(caller, PBSE_IVALREQ, fault);
    else if (result == DIS_OK)
        serve(caller);
}

static void on_caller(G_GNUC_UNUSED struct evconnlistener *listener, evutil_socket_t fd,
                      G_GNUC_UNUSED struct sockaddr *address, G_GNUC_UNUSED int length, G_GNUC_UNUSED void *context)
{
    struct caller *caller = g_new0(struct caller, 1);

    caller->fd = fd;
    caller->peer.uid = (uid_t)-1;
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &caller->peer, &(socklen_t){sizeof(caller->peer)});
    caller->event = event_new(desk.base, fd, EV_READ | EV_PERSIST, on_input, caller);
    if (count_caller(caller->peer.uid, 1) > MAX_CALLERS_OF_A_USER)
        turn_away(caller, PBSE_SERVER_BUSY, "this user has too many commands waiting for trqauthd");
    else
        event_add(caller->event, &(struct timeval){.tv_sec = REQUEST_SECONDS});
}

/* Anyone can put a socket in /tmp, and only root's counts. */
static bool is_running(void)
{
    int fd = trqauthd_connect();
    struct ucred peer = {.uid = (uid_t)-1};

    if (fd < 0)
        return false;
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)});
    close(fd);
    return peer.uid == 0;
}

static bool take_servers(const char *servers, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(servers, ", \t", 0);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

    for (char **name = names; *name; name++) {
        if (!**name)
            continue;

        g_autofree char *host = endpoint_split(*name, &(uint16_t){0}, error);
        if (!host)
            return false;
        g_strv_builder_add(kept, *name);
    }
    desk.servers = g_strv_builder_end(kept);
    desk.active_server = desk.servers[0];
    return desk.active_server || fail(error, "\"%s\" names no server", servers);
}

bool desk_open(struct event_base *base, const char *servers, GError **error)
{
    const struct sockaddr_un address = {AF_UNIX, TRQAUTHD_SOCKET};

    desk.base = base;
    if (!take_servers(servers, error))
        return false;
    if (is_running())
        return fail(error, "trqauthd is already running");
    unlink(TRQAUTHD_SOCKET);
    desk.callers_by_user = g_hash_table_new(NULL, NULL);

    mode_t usual = umask(0); /* anyone may call */
    desk.listener = evconnlistener_new_bind(base, on_caller, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC,
                                            SOMAXCONN, (const struct sockaddr *)&address, sizeof(address));
    umask(usual);
    return desk.listener || fail_errno(error, "cannot listen on " TRQAUTHD_SOCKET);
}

void desk_close(void)
{
    if (desk.listener)
        unlink(TRQAUTHD_SOCKET);
    g_clear_pointer(&desk.listener, evconnlistener_free);
}
