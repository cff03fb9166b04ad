#include "admin/plan.h"
#include "nodefiles/keys.h"

enum step_kind { STEP_DEFINE, STEP_DROP, STEP_RECORD, STEP_STATE };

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

void plan_define(struct plan *plan, const char *host, const struct node_definition *in_file,
                 struct node_definition *definition)
{
    if (!in_file)
        g_ptr_array_add(plan->edits, node_edit_new(NODE_EDIT_CREATE, host, NULL, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(file_keys); i++) {
        g_autofree char *before = in_file ? node_definition_get(in_file, file_keys[i].name) : NULL;
        g_autofree char *after = node_definition_get(definition, file_keys[i].name);
        if (g_strcmp0(before, after) != 0)
            g_ptr_array_add(plan->edits, node_edit_new(NODE_EDIT_SET, host, file_keys[i].name, after));
    }
    add_step(plan, host, (struct step){STEP_DEFINE, .definition = node_definition_ref(definition)});
}

void plan_drop(struct plan *plan, const char *host)
{
    g_ptr_array_add(plan->edits, node_edit_new(NODE_EDIT_DELETE, host, NULL, NULL));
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
