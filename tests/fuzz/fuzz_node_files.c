/* The input is a nodes file, a line "%%", and edits, a line each: "+NODE", "-NODE" or "NODE KEY [VALUE]".
 * A file that loads still does after any edits, and defines what they were planned to give. */
#include "fuzz.h"
#include "nodefiles/rewrite.h"

/* Large ranges would take all the time, and try nothing new. */
enum { MAX_NODES = 2000 };

static GPtrArray *edits_from(const char *script)
{
    GPtrArray *edits = g_ptr_array_new_with_free_func(node_edit_free);
    g_auto(GStrv) steps = g_strsplit(script, "\n", -1);

    for (char **step = steps; *step; step++) {
        g_auto(GStrv) words = g_strsplit(*step, " ", 3);
        if (**step == '+' || **step == '-')
            g_ptr_array_add(edits,
                            node_edit_new(**step == '+' ? NODE_EDIT_CREATE : NODE_EDIT_DELETE, *step + 1, NULL, NULL));
        else if (words[0] && words[1])
            g_ptr_array_add(edits, node_edit_new(NODE_EDIT_SET, words[0], words[1], words[2]));
    }
    return edits;
}

static struct survey *survey_of(const char *text)
{
    struct survey *survey = survey_new();

    survey_add_file(survey, "nodes", g_strdup(text));
    return survey;
}

static void check_defines(const char *text, const struct edit_plan *plan)
{
    g_autoptr(GArray) planned = edit_plan_nodes(plan);
    g_autoptr(GError) error = NULL;
    struct survey *survey = survey_of(text);

    survey_check(survey, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(survey->nodes->len, ==, planned->len);
    for (unsigned i = 0; i < planned->len; i++) {
        const struct node_entry *entry = &g_array_index(planned, struct node_entry, i);
        g_assert_cmpstr(survey_node(survey, i)->name, ==, entry->name);
        g_assert_true(node_definition_equal(survey_node(survey, i)->definition, entry->definition));
    }
    survey_free(survey);
}

static void check_edits(struct survey *survey, const GPtrArray *edits)
{
    bool sound = survey_check(survey, NULL);
    struct edit_plan *plan = edit_plan_new(survey, edits, NULL);

    if (!plan) {
        g_assert_false(sound);
        return;
    }

    g_autoptr(GPtrArray) texts = rewrite_files(plan);
    if (edits->len == 0)
        g_assert_cmpstr(texts->pdata[0], ==, survey_file(survey, 0)->text);
    if (sound)
        check_defines(texts->pdata[0], plan);
    edit_plan_free(plan);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autofree char *input = g_strndup(data, size);
    g_auto(GStrv) parts = g_strsplit(input, "%%\n", 2);

    if (!parts[0])
        return 0;

    g_autoptr(GPtrArray) edits = edits_from(parts[1] ? parts[1] : "");
    struct survey *survey = survey_of(parts[0]);
    bool small = survey->size <= MAX_NODES;
    if (small)
        check_edits(survey, edits);
    survey_free(survey);
    return small ? 0 : -1; /* -1 keeps it out of the corpus */
}
