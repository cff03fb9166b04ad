#include "nodefiles/edit_plan.h"

#include "error.h"
#include "nodefiles/keys.h"
#include "nodefiles/name_table.h"

/* All the edits of one node. */
struct history {
    const char *name;
    const struct surveyed_node *node; /* or NULL */
    bool deleted;                     /* at some point, so that its line no longer counts */
    const struct node_edit *creation; /* the one that stands, or NULL */
    GPtrArray *settings;              /* the edits since it was last created or deleted */
};

struct planner {
    struct edit_plan *plan;
    GHashTable *histories; /* by name */
    GHashTable *added;     /* name to definition */
    unsigned size;         /* hosts and boards, as planned so far */
};

static void history_free(gpointer data)
{
    struct history *history = data;

    g_ptr_array_unref(history->settings);
    g_free(history);
}

static struct history *history_of(struct planner *planner, const char *name)
{
    struct history *history = g_hash_table_lookup(planner->histories, name);

    if (!history) {
        history = g_new(struct history, 1);
        *history = (struct history){name, survey_find(planner->plan->survey, name), .settings = g_ptr_array_new()};
        g_hash_table_insert(planner->histories, (gpointer)name, history);
    }
    return history;
}

/* Settings from before a creation belong to an earlier node of that name. Forgetting them also makes a retry, which
 * finds the node in the file, end as the first try did. */
static void history_add(struct history *history, struct node_edit *edit)
{
    if (edit->kind != NODE_EDIT_CREATE && edit->kind != NODE_EDIT_DELETE) {
        g_ptr_array_add(history->settings, edit);
    } else if (edit->kind == NODE_EDIT_DELETE || !history->creation) {
        history->deleted |= edit->kind == NODE_EDIT_DELETE;
        history->creation = edit->kind == NODE_EDIT_CREATE ? edit : NULL;
        g_ptr_array_set_size(history->settings, 0);
    }
}

static bool check_place_is_certain(const struct survey *survey, const struct history *history, GError **error)
{
    const struct surveyed_node *node = history->node;

    if (node && !node->definition)
        return fail(error, "%s:%u: node \"%s\" cannot be edited while this line is bad or the name is repeated",
                    survey_file(survey, node->file)->path, node->line, node->name);
    if (!node && survey->unnamed_line)
        return fail(error, "%s: node %s cannot be edited while this line, which may define it, is bad",
                    survey->unnamed_line, quoted(span_of(history->name)).text);
    return true;
}

static struct node_definition **planned_definition(const struct edit_plan *plan, const struct surveyed_node *node)
{
    return &plan->definitions[node - survey_node(plan->survey, 0)];
}

/* What is planned for a name so far; NULL if there is to be no such host. */
static const struct node_definition *find_host(const struct planner *planner, const char *name)
{
    const struct surveyed_node *node = survey_find(planner->plan->survey, name);
    const struct node_definition *definition = node ? *planned_definition(planner->plan, node) : NULL;

    return definition ? definition : g_hash_table_lookup(planner->added, name);
}

static bool is_board_name(const struct planner *planner, const char *name)
{
    unsigned board = 0;
    g_autofree char *host_name = board_name_split(name, &board);
    const struct node_definition *host = host_name ? find_host(planner, host_name) : NULL;

    return host && board < host->board_count;
}

static bool boards_fit(const struct planner *planner, const char *host, const struct node_definition *before,
                       const struct node_definition *after)
{
    for (unsigned board = before->board_count; board < after->board_count; board++) {
        g_autofree char *name = g_strdup_printf("%s-%u", host, board);
        if (find_host(planner, name))
            return false;
    }
    return planner->size - before->board_count + after->board_count <= NODE_MAX_COUNT &&
           node_definition_check(after, NULL);
}

static void apply_setting(struct node_definition *definition, const struct node_edit *edit)
{
    g_autofree char *old = edit->kind == NODE_EDIT_SET ? NULL : node_definition_get(definition, edit->key);
    g_autofree char *list = NULL;

    if (edit->kind == NODE_EDIT_ADD || edit->kind == NODE_EDIT_REMOVE) {
        list = member_list_change(old, edit->value, edit->kind == NODE_EDIT_ADD);
        node_definition_set(definition, edit->key, *list ? list : NULL, NULL);
    } else if (!old || (edit->value && g_ascii_strtoull(old, NULL, 10) < g_ascii_strtoull(edit->value, NULL, 10))) {
        node_definition_set(definition, edit->key, edit->value, NULL);
    }
}

static struct node_definition *with_settings(const struct node_definition *before, const GPtrArray *settings,
                                             bool reshape_boards)
{
    struct node_definition *after = node_definition_copy(before);

    for (unsigned i = 0; i < settings->len; i++) {
        const struct node_edit *edit = settings->pdata[i];
        const struct file_key *key = file_key_find(span_of(edit->key));

        if (key && (reshape_boards || !key->shapes_boards))
            apply_setting(after, edit);
    }
    return after;
}

/* Takes over `before`. */
static struct node_definition *apply_settings(struct planner *planner, const struct history *history,
                                              struct node_definition *before)
{
    struct node_definition *after = with_settings(before, history->settings, true);

    if (!boards_fit(planner, history->name, before, after)) {
        node_definition_unref(after);
        after = with_settings(before, history->settings, false);
    }
    planner->size = planner->size - before->board_count + after->board_count;
    node_definition_unref(before);
    return after;
}

static void plan_deletion(struct planner *planner, const struct history *history)
{
    struct node_definition **definition = planned_definition(planner->plan, history->node);

    planner->size -= 1 + (*definition)->board_count;
    g_clear_pointer(definition, node_definition_unref);
}

static void plan_change(struct planner *planner, const struct history *history)
{
    struct node_definition **definition = planned_definition(planner->plan, history->node);

    *definition = apply_settings(planner, history, *definition);
}

static void plan_creation(struct planner *planner, const struct history *history)
{
    const char *name = history->creation->node;

    if (!node_name_check(name, NULL) || is_board_name(planner, name) || planner->size >= NODE_MAX_COUNT)
        return;
    planner->size++;

    struct node_entry entry = {g_strdup(name), apply_settings(planner, history, node_definition_new())};
    g_array_append_val(planner->plan->added, entry);
    g_hash_table_insert(planner->added, entry.name, entry.definition);
}

static bool keeps_its_line(const struct history *history)
{
    return history->node && !history->deleted;
}

/* Deletions come first, since they free names; creations come last, in the order in which they were made. */
static void plan_histories(struct planner *planner, const GPtrArray *edits, const GPtrArray *histories)
{
    for (unsigned i = 0; i < histories->len; i++) {
        const struct history *history = histories->pdata[i];
        if (history->node && history->deleted)
            plan_deletion(planner, history);
    }
    for (unsigned i = 0; i < histories->len; i++)
        if (keeps_its_line(histories->pdata[i]))
            plan_change(planner, histories->pdata[i]);
    for (unsigned i = 0; i < edits->len; i++) {
        const struct node_edit *edit = edits->pdata[i];
        const struct history *history = history_of(planner, edit->node);
        if (edit == history->creation && !keeps_its_line(history))
            plan_creation(planner, history);
    }
}

static bool plan_edits(struct edit_plan *plan, const GPtrArray *edits, GError **error)
{
    g_autoptr(GHashTable) by_name = name_table_new(history_free);
    g_autoptr(GHashTable) added = name_table_new(NULL);
    g_autoptr(GPtrArray) histories = g_ptr_array_new();
    struct planner planner = {plan, by_name, added, plan->survey->size};

    for (unsigned i = 0; i < edits->len; i++) {
        struct node_edit *edit = edits->pdata[i];
        struct history *history = history_of(&planner, edit->node);

        if (!check_place_is_certain(plan->survey, history, error))
            return false;
        if (g_hash_table_size(by_name) > histories->len)
            g_ptr_array_add(histories, history);
        history_add(history, edit);
    }
    plan_histories(&planner, edits, histories);
    return true;
}

static void clear_entry(gpointer data)
{
    struct node_entry *entry = data;

    g_free(entry->name);
    node_definition_unref(entry->definition);
}

static GArray *entry_list_new(unsigned room)
{
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(struct node_entry), room);

    g_array_set_clear_func(entries, clear_entry);
    return entries;
}

struct edit_plan *edit_plan_new(const struct survey *survey, const GPtrArray *edits, GError **error)
{
    struct edit_plan *plan = g_new(struct edit_plan, 1);

    *plan = (struct edit_plan){survey, g_new(struct node_definition *, survey->nodes->len), entry_list_new(0)};
    for (unsigned i = 0; i < survey->nodes->len; i++) {
        struct node_definition *definition = survey_node(survey, i)->definition;
        plan->definitions[i] = definition ? node_definition_ref(definition) : NULL;
    }
    if (edits && !plan_edits(plan, edits, error))
        g_clear_pointer(&plan, edit_plan_free);
    return plan;
}

void edit_plan_free(struct edit_plan *plan)
{
    for (unsigned i = 0; i < plan->survey->nodes->len; i++)
        node_definition_unref(plan->definitions[i]);
    g_free(plan->definitions);
    g_array_unref(plan->added);
    g_free(plan);
}

static void list_node(GArray *entries, const char *name, struct node_definition *definition)
{
    if (definition)
        g_array_append_vals(entries, &(struct node_entry){g_strdup(name), node_definition_ref(definition)}, 1);
}

GArray *edit_plan_nodes(const struct edit_plan *plan)
{
    const struct survey *survey = plan->survey;
    GArray *entries = entry_list_new(survey->nodes->len + plan->added->len);
    unsigned next = 0;

    for (; next < survey->nodes->len && survey_node(survey, next)->file == 0; next++)
        list_node(entries, survey_node(survey, next)->name, plan->definitions[next]);
    for (unsigned i = 0; i < plan->added->len; i++) {
        const struct node_entry *added = &g_array_index(plan->added, struct node_entry, i);
        list_node(entries, added->name, added->definition);
    }
    for (; next < survey->nodes->len; next++)
        list_node(entries, survey_node(survey, next)->name, plan->definitions[next]);
    return entries;
}
