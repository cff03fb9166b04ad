#include "admin/node_marks.h"
#include "error.h"

enum { RECORDED_BITS = NODE_OFFLINE | NODE_RESERVE, REPORTED_BITS = NODE_DOWN | NODE_BUSY | NODE_UNKNOWN };

struct node_record *node_record_draft(struct cluster *cluster, const char *name)
{
    struct node_record *current = cluster_get_record(cluster, name);
    struct node_record *draft = node_record_new(name, current);

    node_record_unref(current);
    return draft;
}

static void set_text(char **field, const char *text)
{
    char *copy = text && *text ? g_strdup(text) : NULL;

    g_free(*field);
    *field = copy;
}

static void mark_state(const struct planning *planning, struct node_record *record)
{
    const struct node_change *change = planning->change;
    unsigned state = ((record->state & ~change->state_clear) | change->state_set) & RECORDED_BITS;

    if (state & ~record->state) {
        set_text(&record->marked_by, planning->author);
        record->marked_at = planning->now;
    }
    record->state = state;
}

/* `view` is NULL for a new node. */
static bool mark_note(const struct attribute *note, const struct node_view *view, struct node_record *record,
                      GError **error)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    struct span given = span_of(note->value);

    /* `pbsnodes -A` sends back the note as it was shown, with the health error after it. */
    if (view)
        node_view_show_note(view, shown);
    bool extends = note->op != ATTRIBUTE_SET ||
                   (record->note && shown->len > strlen(record->note) && span_take(&given, span_of(shown->str)));
    g_autofree char *text = g_strconcat(extends && record->note ? record->note : "", given.bytes, NULL);

    if (strlen(text) > NODE_MAX_NOTE)
        return refuse_because(error, PBSE_BADNDATVAL, "a note has at most %d bytes", NODE_MAX_NOTE);
    set_text(&record->note, text);
    return true;
}

static void mark_power(const struct planning *planning, const struct node_view *view, struct node_record *record)
{
    struct span mac =
        view && view->parts[PART_STATUS] ? report_find(view->parts[PART_STATUS], SPAN("macaddr=")) : SPAN("");
    g_autofree char *mac_address = span_copy(mac);

    record->power = planning->change->power;
    record->power_changed_at = planning->now;
    /* Status is not stored, and the node may sleep through a restart of the server. */
    if (record->power != POWER_RUNNING && mac.length)
        set_text(&record->mac_address, mac_address);
}

static bool apply_marks(const struct planning *planning, const struct node_view *view, struct node_record *record,
                        GError **error)
{
    const struct node_change *change = planning->change;

    mark_state(planning, record);
    if (change->changes_power)
        mark_power(planning, view, record);
    return !change->note || mark_note(change->note, view, record, error);
}

bool node_marks_plan_new(const struct planning *planning, const char *host, GError **error)
{
    struct node_record *record = node_record_draft(planning->cluster, host);

    plan_put_record(planning->plan, record);
    return apply_marks(planning, NULL, record, error);
}

static bool clears_offline(const struct node_change *change)
{
    return change->state_clear & ~change->state_set & NODE_OFFLINE;
}

/* The node's record, with the marks that it has from its host, or from a key that leaves its line, made its own. */
static struct node_record *draft_with_inherited_marks(const struct planning *planning, const struct node_view *view)
{
    struct node_record *record = node_record_draft(planning->cluster, view->name.text);

    if (view->record) {
        record->state = view->record->state;
        record->marked_at = view->record->marked_at;
        set_text(&record->marked_by, view->record->marked_by);
        set_text(&record->note, view->record->note);
    }
    if (view->definition->offline && clears_offline(planning->change)) {
        record->state |= NODE_OFFLINE;
        record->marked_at = planning->now;
        set_text(&record->marked_by, "the nodes file");
    }
    if (view->definition->note && planning->change->note)
        set_text(&record->note, view->definition->note);
    return record;
}

static bool plan_node(const struct planning *planning, const struct node_view *view, bool is_target, GError **error)
{
    const struct node_change *change = planning->change;
    struct node_record *record = draft_with_inherited_marks(planning, view);
    bool planned = !is_target || apply_marks(planning, view, record, error);
    bool is_offline = record->state & NODE_OFFLINE || (view->definition->offline && !clears_offline(change));
    struct state_change state = {change->state_clear & REPORTED_BITS, change->state_set & REPORTED_BITS, is_offline,
                                 planning->author};

    /* In the order that never lets the node look free in between. */
    if (is_offline)
        plan_put_record(planning->plan, record);
    if (is_target && change->changes_state)
        plan_change_state(planning->plan, view->name.text, state);
    if (!is_offline)
        plan_put_record(planning->plan, record);
    return planned;
}

/* A host's own marks hold for the boards that it may be given later, or for itself once it has none. When one board is
 * marked apart, each board keeps them for itself. */
static bool plan_host_of_boards(const struct planning *planning, const char *host, bool is_target, GError **error)
{
    struct node_record *record = node_record_draft(planning->cluster, host);

    plan_put_record(planning->plan, record);
    if (!is_target) {
        record->state = 0;
        set_text(&record->note, NULL);
        return true;
    }
    mark_state(planning, record);
    return !planning->change->note || mark_note(planning->change->note, NULL, record, error);
}

bool node_marks_plan(const struct planning *planning, const char *host, const char *board,
                     struct node_definition *definition, GError **error)
{
    struct selection *nodes = selection_new(planning->cluster, host);
    const struct node_view *view;
    bool planned = true, has_boards = false;

    while (planned && (view = selection_next(nodes, VIEW_REPORTS))) {
        has_boards = view->definition->board_count > 0;
        planned = plan_node(planning, view, !board || g_ascii_strcasecmp(board, view->name.text) == 0, error);
    }
    selection_free(nodes);
    if (clears_offline(planning->change))
        definition->offline = false;
    if (planning->change->note)
        set_text(&definition->note, NULL);
    return planned && (!has_boards || plan_host_of_boards(planning, host, !board, error));
}

bool node_key_plan(const struct planning *planning, const char *host, GError **error)
{
    struct node_record *record = node_record_draft(planning->cluster, host);

    plan_put_record(planning->plan, record);
    record->has_key = planning->change->key == KEY_ISSUE;
    record->key_used = record->key_used && record->has_key;
    if (!record->has_key)
        return true;
    if (!node_key_generate(&record->key, error))
        return false;
    planning->plan->answer = node_key_file_text(host, &record->key);
    return true;
}
