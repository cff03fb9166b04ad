#include "admin/plan.h"
#include "nodefiles/keys.h"

enum step_kind { STEP_DEFINE, STEP_RESET_SLOTS, STEP_DROP, STEP_RECORD, STEP_STATE };

struct step {
    enum step_kind kind;
    char *name;
    struct node_definition *definition;
    struct node_record *record;
    struct state_change state;
};

static void step_clear(gpointer data)
{
    struct step *step = data;

    g_free(step->name);
    node_definition_unref(step->definition);
    node_record_unref(step->record);
}

struct plan *plan_new(void)
{
    struct plan *plan = g_new0(struct plan, 1);

    plan->steps = g_array_new(FALSE, FALSE, sizeof(struct step));
    g_array_set_clear_func(plan->steps, step_clear);
    plan->edits = g_ptr_array_new_with_free_func(node_edit_free);
    plan->names = g_ptr_array_new_with_free_func(g_free);
    return plan;
}

void plan_free(struct plan *plan)
{
    g_array_unref(plan->steps);
    g_ptr_array_unref(plan->edits);
    g_ptr_array_unref(plan->names);
    g_free(plan->answer);
    g_free(plan);
}

void plan_depend_on(struct plan *plan, const char *name)
{
    g_ptr_array_add(plan->names, g_ascii_strdown(name, -1));
}

static void add_step(struct plan *plan, const char *name, struct step step)
{
    step.name = g_strdup(name);
    g_array_append_val(plan->steps, step);
}

static void add_edit(struct plan *plan, enum node_edit_kind kind, const char *host, const char *key, const char *value)
{
    g_ptr_array_add(plan->edits, node_edit_new(kind, host, key, value));
}

static void add_list_edits(struct plan *plan, const char *host, const char *key, const char *before, const char *after)
{
    g_autofree char *added = member_list_change(after, before, false);
    g_autofree char *removed = member_list_change(before, after, false);

    add_edit(plan, NODE_EDIT_REMOVE, host, key, removed);
    add_edit(plan, NODE_EDIT_ADD, host, key, added);
}

void plan_define(struct plan *plan, const char *host, const struct node_definition *in_file,
                 struct node_definition *definition, bool is_relative)
{
    if (!in_file)
        add_edit(plan, NODE_EDIT_CREATE, host, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(file_keys); i++) {
        const char *key = file_keys[i].name;
        g_autofree char *before = in_file ? node_definition_get(in_file, key) : NULL;
        g_autofree char *after = node_definition_get(definition, key);

        if (g_strcmp0(before, after) == 0)
            continue;
        if (is_relative && (strcmp(key, "properties") == 0 || strcmp(key, "acl") == 0))
            add_list_edits(plan, host, key, before, after);
        else if (is_relative && in_file && strcmp(key, "gpus") == 0 && definition->gpus > in_file->gpus)
            add_edit(plan, NODE_EDIT_RAISE, host, key, after);
        else
            add_edit(plan, NODE_EDIT_SET, host, key, after);
    }
    add_step(plan, host, (struct step){STEP_DEFINE, .definition = node_definition_ref(definition)});
}

void plan_reset_slots(struct plan *plan, const char *host)
{
    add_step(plan, host, (struct step){.kind = STEP_RESET_SLOTS});
}

void plan_drop(struct plan *plan, const char *host)
{
    add_edit(plan, NODE_EDIT_DELETE, host, NULL, NULL);
    add_step(plan, host, (struct step){.kind = STEP_DROP});
}

void plan_put_record(struct plan *plan, struct node_record *record)
{
    add_step(plan, record->name.text, (struct step){STEP_RECORD, .record = record});
}

void plan_change_state(struct plan *plan, const char *node, struct state_change change)
{
    add_step(plan, node, (struct step){STEP_STATE, .state = change});
}

void plan_store(const struct plan *plan, struct store_batch *batch, guint64 *edit_number)
{
    for (guint i = 0; i < plan->steps->len; i++)
        if (g_array_index(plan->steps, struct step, i).kind == STEP_RECORD)
            saved_put_record(batch, g_array_index(plan->steps, struct step, i).record);
    for (guint i = 0; i < plan->edits->len; i++)
        saved_put_edit(batch, (*edit_number)++, plan->edits->pdata[i]);
}

void plan_install(const struct plan *plan, struct cluster *cluster, struct moment now)
{
    for (guint i = 0; i < plan->steps->len; i++) {
        const struct step *step = &g_array_index(plan->steps, struct step, i);

        switch (step->kind) {
        case STEP_DEFINE:
            cluster_define(cluster, step->name, step->definition, now);
            break;
        case STEP_RESET_SLOTS:
            cluster_reset_slots(cluster, step->name);
            break;
        case STEP_DROP:
            cluster_drop(cluster, step->name, now);
            break;
        case STEP_RECORD:
            cluster_put_record(cluster, step->record, now);
            break;
        case STEP_STATE:
            cluster_change_state(cluster, step->name, &step->state, now);
            break;
        }
    }
}
