/* The messages that were refused, by sender and cause. */
#include "nodes/cluster_private.h"

/* Anyone can add to the list, so it is short, and what has stopped is forgotten. */
enum { MAX_REFUSALS = 256, KEEP_SECONDS = 3600 };

void refusal_free(gpointer data)
{
    struct refused_sender *refusal = data;

    g_free(refusal->reason.detail);
    g_free(refusal);
}

/* Finds or makes the entry, and moves it to the front. */
static struct refused_sender *touch(GQueue *refusals, struct address sender, enum reason_kind kind, time_t now)
{
    for (GList *link = refusals->head; link; link = link->next) {
        struct refused_sender *refusal = link->data;
        if (refusal->reason.kind == kind && address_equal(refusal->address, sender)) {
            g_queue_unlink(refusals, link);
            g_queue_push_head_link(refusals, link);
            return refusal;
        }
    }
    if (refusals->length == MAX_REFUSALS)
        refusal_free(g_queue_pop_tail(refusals));
    g_queue_push_head(refusals, g_memdup2(&(struct refused_sender){.address = sender, .reason = {kind, now, NULL}},
                                          sizeof(struct refused_sender)));
    return refusals->head->data;
}

void refusal_note(struct cluster *cluster, struct address sender, struct host *blamed, enum reason_kind kind,
                  time_t now, const char *format, ...)
{
    struct refused_sender *refusal = touch(&cluster->refusals, sender, kind, now);
    va_list arguments;

    g_free(refusal->reason.detail);
    va_start(arguments, format);
    char *detail = refusal->reason.detail = reason_format_detail(format, arguments);
    va_end(arguments);

    bool is_repeat = refusal->last == now && blamed && blamed->nodes[0].reason_bits & REASON_BIT(kind);
    for (unsigned i = 0; blamed && !is_repeat && i < blamed->node_count; i++)
        node_add_reason(&blamed->nodes[i], kind, now, g_strdup(detail));
    /* The log throttles too, but one message can hold thousands of these. */
    if (refusal->last != now || kind == REASON_BAD_MESSAGE)
        cluster_cause(cluster, (struct effect){.kind = EFFECT_LOG,
                                               .name = g_strdup(address_format(sender).text),
                                               .text = g_strdup(detail),
                                               .reason = kind});
    refusal->last = now;
    refusal->count++;
}

void refusal_forget_old(struct cluster *cluster, time_t now)
{
    const struct refused_sender *oldest;

    while ((oldest = g_queue_peek_tail(&cluster->refusals)) && now - oldest->last > KEEP_SECONDS)
        refusal_free(g_queue_pop_tail(&cluster->refusals));
}

void cluster_note_refusal(struct cluster *cluster, struct address sender, enum reason_kind kind, const char *cause,
                          struct moment now)
{
    cluster_lock(cluster);
    struct host *host = host_table_find_by_address(&cluster->hosts, sender, 0);
    refusal_note(cluster, sender, host_if_down(host), kind, now.wall, "%s%s%s", cause, host ? ", from " : "",
                 host ? host->name.text : "");
    cluster_unlock(cluster);
}

static void clear_copy(gpointer refusal)
{
    g_free(((struct refused_sender *)refusal)->reason.detail);
}

GArray *cluster_refused_senders(struct cluster *cluster)
{
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(struct refused_sender));

    g_array_set_clear_func(copies, clear_copy);
    cluster_lock(cluster);
    for (const GList *link = cluster->refusals.head; link; link = link->next) {
        struct refused_sender copy = *(const struct refused_sender *)link->data;
        copy.reason.detail = g_strdup(copy.reason.detail);
        g_array_append_val(copies, copy);
    }
    cluster_unlock(cluster);
    return copies;
}
