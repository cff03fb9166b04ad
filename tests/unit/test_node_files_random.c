/* Random files and random edits, from fixed seeds. */
#include "node_listing.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { SEEDS = 60, LINES = 8, EDITS = 12 };

#define PICK(random, choices) ((choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))])

static const char *const file_names[] = {"nodes", "nodes.d/more.nodes"};

/* Each line has a letter of its own, with which its names start. Those of the last letter are in no file. */
static char *random_name(GRand *random)
{
    static const char *const endings[] = {"", "08", "09", "10", "1x1", "2x2", "-1"};

    return g_strdup_printf("%c%s", g_rand_int_range(random, 'a', 'a' + LINES + 1), PICK(random, endings));
}

static char *random_line(GRand *random, char letter)
{
    static const char *const names[] = {"", ":ts", "[08-11]", "[08,09-10]", "[1-2]x[1-3]"};
    static const char *const gaps[] = {" ", "\t", "   "};
    static const char *const words[] = {"fast",           "NP = 04",       "ib,ssd",    "gpus=2",
                                        "note=\"a # b\"", "state=offline", "acl =u==x", "properties=big"};
    static const char *const tails[] = {"", " ", " # np=3"};
    static const char *const endings[] = {"\n", "\r\n", "\n\n", "\n  # comment\n"};
    GString *line = g_string_new(g_rand_boolean(random) ? "" : " ");
    size_t first_word = g_rand_int(random);

    g_string_append(g_string_append_c(line, letter), PICK(random, names));
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_rand_boolean(random))
            g_string_append(g_string_append(line, PICK(random, gaps)), words[(first_word + i) % G_N_ELEMENTS(words)]);
    g_string_append(line, PICK(random, tails));
    g_string_append(line, PICK(random, endings));
    return g_string_free(line, FALSE);
}

static struct node_edit *random_edit(GRand *random, bool with_boards)
{
    static const char *const settings[][2] = {{"num_node_boards", "2"},
                                              {"numa_board_str", "3,1"},
                                              {"np", "4"},
                                              {"np", "9"},
                                              {"np", NULL},
                                              {"gpus", "1"},
                                              {"state", NULL},
                                              {"note", "\"x\" \\"},
                                              {"acl", "np=1"},
                                              {"acl", "#"},
                                              {"properties", "ssd,new,fast"},
                                              {"properties", "big,ib"},
                                              {"properties", NULL}};
    static const enum node_edit_kind kinds[] = {NODE_EDIT_SET, NODE_EDIT_SET, NODE_EDIT_SET, NODE_EDIT_CREATE,
                                                NODE_EDIT_DELETE};
    const char *const *setting = settings[g_rand_int_range(random, with_boards ? 0 : 2, G_N_ELEMENTS(settings))];
    const char *name = unit_keep(random_name(random));

    return node_edit_new(PICK(random, kinds), name, setting[0], setting[1]);
}

static void write_random_files(GRand *random, const char **lines)
{
    const char *texts[] = {"", ""};

    for (int i = 0; i < LINES; i++) {
        lines[i] = unit_keep(random_line(random, (char)('a' + i)));
        texts[i % 2] = unit_keep(g_strconcat(texts[i % 2], lines[i], NULL));
    }
    unit_write(file_names[0], texts[0]);
    unit_write(file_names[1], texts[1]);
}

static int compare_strings(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static const char *sorted(const char *listing)
{
    g_auto(GStrv) nodes = g_strsplit(listing, "; ", -1);

    qsort(nodes, g_strv_length(nodes), sizeof *nodes, compare_strings);
    return unit_keep(g_strjoinv("; ", nodes));
}

/* The model is a table of nodes, edited one step at a time. False for an edit that a server would not accept. */
static bool model_edit(GHashTable *model, const struct node_edit *edit)
{
    struct node_definition *definition = g_hash_table_lookup(model, edit->node);

    if (edit->kind == NODE_EDIT_CREATE)
        return !definition && g_hash_table_insert(model, g_strdup(edit->node), node_definition_new());
    if (edit->kind == NODE_EDIT_DELETE)
        return g_hash_table_remove(model, edit->node);
    return definition && node_definition_set(definition, edit->key, edit->value, NULL);
}

static GHashTable *model_from_files(void)
{
    GHashTable *model = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)node_definition_unref);
    g_autoptr(GArray) entries = node_files_load(unit_path(""), NULL, NULL);

    ck_assert_ptr_nonnull(entries);
    for (unsigned i = 0; i < entries->len; i++) {
        const struct node_entry *entry = &g_array_index(entries, struct node_entry, i);
        g_hash_table_insert(model, g_strdup(entry->name), node_definition_copy(entry->definition));
    }
    return model;
}

static const char *listing_of_model(GHashTable *model)
{
    g_autoptr(GString) text = g_string_new(NULL);
    GHashTableIter nodes;

    g_hash_table_iter_init(&nodes, model);
    for (gpointer name, definition; g_hash_table_iter_next(&nodes, &name, &definition);)
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", listing_of_node(name, definition));
    return sorted(text->str);
}

static void assert_other_lines_stay(const char **lines, const GPtrArray *edits)
{
    bool touched[LINES + 1] = {false};

    for (unsigned i = 0; i < edits->len; i++)
        touched[((struct node_edit *)edits->pdata[i])->node[0] - 'a'] = true;
    for (int i = 0; i < LINES; i++)
        ck_assert_msg(touched[i] || strstr(unit_read(file_names[i % 2]), lines[i]), "lost: %s", lines[i]);
}

static void assert_files_follow(const char **lines, const GPtrArray *edits)
{
    const char *foreseen = listing_of_files(edits);

    ck_assert(node_files_edit(unit_path(""), edits, NULL));
    ck_assert_str_eq(listing_of_files(NULL), foreseen);
    ck_assert_str_eq(sorted(listing_of_files(edits)), sorted(foreseen));
    ck_assert(node_files_edit(unit_path(""), edits, NULL));
    ck_assert_str_eq(sorted(listing_of_files(NULL)), sorted(foreseen));
    assert_other_lines_stay(lines, edits);
}

START_TEST(files_end_up_as_the_edits_one_by_one_would_leave_the_nodes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GPtrArray) edits = g_ptr_array_new_with_free_func(node_edit_free);
    const char *lines[LINES];

    write_random_files(random, lines);

    g_autoptr(GHashTable) model = model_from_files();
    while (edits->len < EDITS) {
        struct node_edit *edit = random_edit(random, false);
        if (model_edit(model, edit))
            g_ptr_array_add(edits, edit);
        else
            node_edit_free(edit);
    }
    assert_files_follow(lines, edits);
    ck_assert_str_eq(sorted(listing_of_files(NULL)), listing_of_model(model));
}
END_TEST

START_TEST(edits_made_for_other_files_leave_files_that_load)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GPtrArray) edits = g_ptr_array_new_with_free_func(node_edit_free);
    const char *lines[LINES];

    write_random_files(random, lines);
    while (edits->len < (unsigned)_i * 4)
        g_ptr_array_add(edits, random_edit(random, true));
    assert_files_follow(lines, edits);
    g_hash_table_unref(model_from_files());
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, files_end_up_as_the_edits_one_by_one_would_leave_the_nodes, 0, SEEDS);
    tcase_add_loop_test(tests, edits_made_for_other_files_leave_files_that_load, 1, SEEDS);
}
