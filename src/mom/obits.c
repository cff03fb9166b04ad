#include "obits.h"
#include "batch_stream.h"
#include "error.h"
#include "link.h"
#include "log.h"

/* A reply that is merely slow, as when the server's disk is, should not be met with a stream of copies. */
enum { FIRST_RETRY_MS = 250, LAST_RETRY_MS = 8000, ANSWER_MS = 35000 };

struct obits {
    struct mom *mom;
    GHashTable *by_id, *by_tag;
    uint32_t last_tag;
};

struct obit {
    struct obits *obits;
    struct link *link;
    struct batch_request request;
    uint32_t tag;
    struct event *timer;
    int retry_ms;
    void (*answered)(void *data);
    void *data;
};

static void wake_in(struct obit *obit, int milliseconds)
{
    evtimer_add(obit->timer, (&(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000}));
}

static void retry_later(struct obit *obit)
{
    wake_in(obit, g_random_int_range(obit->retry_ms / 2, obit->retry_ms));
    obit->retry_ms = MIN(2 * obit->retry_ms, LAST_RETRY_MS);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct obit *obit = data;

    if (link_send_request(obit->link, obit->tag, &obit->request))
        wake_in(obit, ANSWER_MS);
    else
        retry_later(obit);
}

static void obit_free(void *data)
{
    struct obit *obit = data;

    g_hash_table_remove(obit->obits->by_tag, GUINT_TO_POINTER(obit->tag));
    event_free(obit->timer);
    batch_request_clear(&obit->request);
    g_free(obit);
}

struct obits *obits_new(struct mom *mom)
{
    struct obits obits = {mom, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, obit_free),
                          g_hash_table_new(NULL, NULL), 0};

    return g_memdup2(&obits, sizeof(obits));
}

void obits_send(struct obits *obits, struct link *link, const char *id, int exit_status, GPtrArray *attributes,
                void (*answered)(void *data), void *data)
{
    struct obit *obit = g_new(struct obit, 1);

    *obit = (struct obit){
        .obits = obits,
        .link = link,
        .request = {.type = BATCH_JOB_OBIT,
                    .user = g_strdup("pbs_mom"),
                    .name = g_strdup(id),
                    .exit_status = exit_status,
                    .attributes = g_ptr_array_ref(attributes)},
        .tag = ++obits->last_tag,
        .timer = evtimer_new(obits->mom->base, on_timer, obit),
        .retry_ms = FIRST_RETRY_MS,
        .answered = answered,
        .data = data,
    };
    g_hash_table_replace(obits->by_id, obit->request.name, obit);
    g_hash_table_insert(obits->by_tag, GUINT_TO_POINTER(obit->tag), obit);
    event_active(obit->timer, EV_TIMEOUT, 0);
}

void obits_cancel(struct obits *obits, const char *id)
{
    g_hash_table_remove(obits->by_id, id);
}

void obits_repeat(struct obits *obits, const struct link *link)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, obits->by_id);
    for (struct obit *obit; g_hash_table_iter_next(&each, NULL, (void **)&obit);)
        if (obit->link == link)
            wake_in(obit, 0);
}

void obits_take_reply(struct obits *obits, uint32_t tag, int code)
{
    struct obit *obit = g_hash_table_lookup(obits->by_tag, GUINT_TO_POINTER(tag));

    if (!obit)
        return;
    if (code == BATCH_NO_ANSWER || code == PBSE_SERVER_BUSY) {
        retry_later(obit);
        return;
    }
    if (code != PBSE_NONE && code != PBSE_ALRDYEXIT)
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_JOB, obit->request.name, "the server refused the obit with %d", code);

    struct obit done = *obit;
    obits_cancel(obits, obit->request.name);
    done.answered(done.data);
}
