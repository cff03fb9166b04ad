#include "nodes/why.h"
#include "batch.h"
#include "error.h"
#include "nodes/state_text.h"
#include "nodes/view.h"

struct answer {
    GString *objects;
    uint32_t count;
};

static void add_object(struct answer *answer, enum batch_object kind, const char *name, const GPtrArray *attributes)
{
    dis_write_unsigned(answer->objects, kind);
    dis_write_string(answer->objects, name);
    attribute_list_write(answer->objects, attributes);
    answer->count++;
}

static void add_reason(GPtrArray *attributes, const struct reason *reason, const char *afterword)
{
    const struct reason_wording *wording = reason_wording(reason->kind);
    g_autofree char *text = g_strconcat(wording->title, ": ", reason->detail, afterword, NULL);
    g_autofree char *since = g_strdup_printf("%jd", (intmax_t)reason->since);

    attribute_list_add(attributes, "reason", wording->keyword, text, ATTRIBUTE_SET);
    attribute_list_add(attributes, "since", wording->keyword, since, ATTRIBUTE_SET);
    if (wording->remedy)
        attribute_list_add(attributes, "remedy", wording->keyword, wording->remedy, ATTRIBUTE_SET);
}

static void add_node(struct answer *answer, const struct node_view *view)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    g_autoptr(GString) state = g_string_new(NULL);

    state_show(view->state, state);
    attribute_list_add(attributes, "state", NULL, state->str, ATTRIBUTE_SET);
    if (node_view_own_note(view))
        attribute_list_add(attributes, "note", NULL, node_view_own_note(view), ATTRIBUTE_SET);
    for (guint i = 0; i < view->reasons->len; i++)
        add_reason(attributes, &g_array_index(view->reasons, struct reason, i), NULL);
    add_object(answer, BATCH_NODE, view->name.text, attributes);
}

static void add_refused_senders(struct answer *answer, struct cluster *cluster)
{
    g_autoptr(GArray) senders = cluster_refused_senders(cluster);

    for (guint i = 0; i < senders->len; i++) {
        const struct refused_sender *sender = &g_array_index(senders, struct refused_sender, i);
        g_autoptr(GPtrArray) attributes = attribute_list_new();
        g_autofree char *repeats = g_strdup_printf(" (%lu times, the last %jd s after the first)", sender->count,
                                                   (intmax_t)(sender->last - sender->reason.since));

        add_reason(attributes, &sender->reason, sender->count > 1 ? repeats : NULL);
        add_object(answer, BATCH_REFUSED_SENDER, address_format(sender->address).text, attributes);
    }
}

bool why_write(struct cluster *cluster, const char *id, GString *out, GError **error)
{
    struct selection *selection = selection_new(cluster, id);
    bool names_one = selection_id_names_one(id);

    if (!selection)
        return refuse_because(error, PBSE_UNKNODE, "cannot locate specified node");

    g_autoptr(GString) objects = g_string_new(NULL);
    struct answer answer = {objects, 0};
    add_object(&answer, BATCH_SERVER, "", NULL);
    for (const struct node_view *view; (view = selection_next(selection, VIEW_REASONS));)
        if (names_one || view->reasons->len > 0)
            add_node(&answer, view);
    selection_free(selection);
    if (!names_one)
        add_refused_senders(&answer, cluster);

    batch_reply_write(out, &(struct batch_reply){.choice = BATCH_STATUS, .object_count = answer.count});
    span_append(out, (struct span){objects->str, objects->len});
    return true;
}
