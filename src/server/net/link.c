#include "net/link.h"
#include "admin/admin.h"
#include "error.h"

struct links {
    pthread_mutex_t lock;
    GHashTable *open;
    uint64_t last_number;
};

struct link {
    uint64_t number;
    struct connection *connection;
    GHashTable *awaited; /* by tag */
    uint32_t last_tag;
    bool reads_request;
    uint32_t request_tag;
    struct batch_decoder decoder;
};

/* A request that the mom has yet to answer. */
struct awaited {
    struct link *link;
    uint32_t tag;
    struct mom_errand *errand;
    struct event *timer;
};

/* `link` is NULL if it has closed. */
typedef void link_task(struct link *link, void *data);

struct posted {
    struct links *links;
    uint64_t number;
    link_task *task;
    void *data;
};

struct links *links_new(void)
{
    struct links *links = g_new0(struct links, 1);

    pthread_mutex_init(&links->lock, NULL);
    links->open = g_hash_table_new(g_int64_hash, g_int64_equal);
    return links;
}

static void on_posted(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    g_autofree struct posted *posted = data;

    pthread_mutex_lock(&posted->links->lock);
    struct link *link = g_hash_table_lookup(posted->links->open, &posted->number);
    pthread_mutex_unlock(&posted->links->lock);
    posted->task(link, posted->data);
}

/* Runs the task on the link's loop, which alone may touch it. */
static void post(struct links *links, uint64_t number, link_task *task, void *data)
{
    pthread_mutex_lock(&links->lock);
    const struct link *link = g_hash_table_lookup(links->open, &number);
    struct event_base *base = link ? link->connection->loop->base : NULL;
    pthread_mutex_unlock(&links->lock);

    if (base)
        event_base_once(base, -1, EV_TIMEOUT, on_posted,
                        g_memdup2(&(struct posted){links, number, task, data}, sizeof(struct posted)), NULL);
    else
        task(NULL, data);
}

static void awaited_free(gpointer data)
{
    struct awaited *awaited = data;

    event_free(awaited->timer);
    g_free(awaited);
}

struct link *link_open(struct connection *connection)
{
    struct links *links = connection->loop->server->links;
    struct link *link = g_new0(struct link, 1);

    link->connection = connection;
    link->awaited = g_hash_table_new_full(NULL, NULL, NULL, awaited_free);
    pthread_mutex_lock(&links->lock);
    link->number = ++links->last_number;
    g_hash_table_add(links->open, link);
    pthread_mutex_unlock(&links->lock);
    return link;
}

static void fail_awaited(gpointer tag G_GNUC_UNUSED, gpointer awaited, gpointer cause)
{
    mom_errand_fail(((struct awaited *)awaited)->errand, cause, true);
}

void link_close(struct link *link, const char *cause)
{
    struct links *links = link->connection->loop->server->links;

    pthread_mutex_lock(&links->lock);
    g_hash_table_remove(links->open, link);
    pthread_mutex_unlock(&links->lock);
    g_hash_table_foreach(link->awaited, fail_awaited, (gpointer)cause);
    g_hash_table_unref(link->awaited);
    batch_request_clear(&link->decoder.request);
    g_free(link);
}

uint64_t link_number(const struct link *link)
{
    return link->number;
}

static void on_no_answer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    struct awaited *awaited = data;

    mom_errand_fail(awaited->errand, "no answer", true);
    g_hash_table_remove(awaited->link->awaited, GUINT_TO_POINTER(awaited->tag));
}

static void write_framed(GString *out, enum dis_protocol kind, uint32_t tag, struct span message)
{
    dis_write_unsigned(out, kind);
    dis_write_unsigned(out, tag);
    span_append(out, message);
}

static void write_request(struct link *link, struct mom_errand *errand, GBytes *request, GString *out)
{
    struct awaited *awaited = g_new(struct awaited, 1);

    *awaited = (struct awaited){link, ++link->last_tag, errand,
                                evtimer_new(link->connection->loop->base, on_no_answer, awaited)};
    evtimer_add(awaited->timer, &(struct timeval){.tv_sec = mom_errand_patience_seconds(errand)});
    g_hash_table_insert(link->awaited, GUINT_TO_POINTER(awaited->tag), awaited);
    write_framed(out, DIS_PROTOCOL_REQUEST, awaited->tag,
                 (struct span){g_bytes_get_data(request, NULL), g_bytes_get_size(request)});
}

static void begin_errand(struct link *link, void *data)
{
    struct mom_errand *errand = data;

    if (!link) {
        mom_errand_fail(errand, "its mom is not connected", false);
        return;
    }
    write_request(link, errand, errand->requests->pdata[0], connection_output(link->connection));
    connection_push(link->connection);
}

void links_send(struct links *links, struct mom_errand *errand)
{
    post(links, errand->link, begin_errand, errand);
}

static void read_reply(struct link *link, uint32_t tag, struct dis_reader *in, GString *out)
{
    const struct awaited *awaited = g_hash_table_lookup(link->awaited, GUINT_TO_POINTER(tag));
    struct mom_answer answer;

    if (mom_answer_read(&answer, in) != DIS_OK)
        return;
    if (!awaited) {
        mom_answer_clear(&answer);
        return;
    }

    struct mom_errand *errand = awaited->errand;
    g_hash_table_remove(link->awaited, GUINT_TO_POINTER(tag));
    GBytes *next = mom_errand_take_answer(errand, answer);
    if (next)
        write_request(link, errand, next, out);
    else
        errand->done(errand);
}

/* It may outlive its link. */
struct obit {
    struct admin_request request;
    struct batch_request batch;
    struct links *links;
    uint64_t link;
    uint32_t tag;
};

static void answer_obit(struct link *link, void *data)
{
    g_autofree struct obit *obit = data;
    g_autoptr(GString) reply = obit->request.reply;
    g_autoptr(GError) again = NULL;

    if (obit->request.hangs_up && !refuse(&again, PBSE_SERVER_BUSY))
        batch_reply_write_error(g_string_truncate(reply, 0), again);
    if (link) {
        write_framed(connection_output(link->connection), DIS_PROTOCOL_REPLY, obit->tag,
                     (struct span){reply->str, reply->len});
        connection_push(link->connection);
    }
    g_free((char *)obit->request.mom.keyed_node);
    batch_request_clear(&obit->batch);
}

static void on_obit_done(void *data)
{
    struct obit *obit = data;

    post(obit->links, obit->link, answer_obit, obit);
}

static void read_request(struct link *link, struct dis_reader *in)
{
    struct connection *connection = link->connection;
    struct server *server = connection->loop->server;
    struct node_key key;

    if (batch_request_decode(&link->decoder, in) != DIS_OK)
        return;
    if (link->decoder.request.type != BATCH_JOB_OBIT)
        dis_reject(in, "a request other than an obit on a keyed connection");
    if (!cluster_find_key(server->cluster, connection->keyed_node, &key) ||
        memcmp(&key, &connection->key, sizeof(key)) != 0)
        dis_reject(in, "an obit under a key that has been revoked");
    if (in->result != DIS_OK)
        return;

    struct obit *obit = g_new(struct obit, 1);
    *obit = (struct obit){{.batch = &obit->batch,
                           .mom = {connection->peer.address, g_strdup(connection->keyed_node)},
                           .reply = g_string_new(NULL),
                           .done = on_obit_done,
                           .data = obit},
                          link->decoder.request,
                          server->links,
                          link->number,
                          link->request_tag};
    link->decoder = (struct batch_decoder){0};
    link->reads_request = false;
    admin_submit_job_request(server->admin, &obit->request);
}

bool link_has_message(const struct link *link, struct dis_reader in)
{
    uint32_t kind = dis_read_unsigned(&in);

    return link->reads_request || kind == DIS_PROTOCOL_REQUEST || kind == DIS_PROTOCOL_REPLY;
}

enum dis_result link_read(struct link *link, struct dis_reader *in, GString *out)
{
    if (!link->reads_request) {
        const char *start = in->at;
        uint32_t kind = dis_read_unsigned(in);
        uint32_t tag = dis_read_unsigned(in);

        if (kind == DIS_PROTOCOL_REPLY)
            read_reply(link, tag, in, out);
        link->reads_request = dis_end_group(in, start) && kind == DIS_PROTOCOL_REQUEST;
        link->request_tag = tag;
    }
    if (link->reads_request)
        read_request(link, in);
    return in->result;
}
