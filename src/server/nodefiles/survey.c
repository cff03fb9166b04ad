#include "nodefiles/survey.h"

#include "error.h"
#include "hostrange.h"
#include "nodefiles/line.h"
#include "nodefiles/name_table.h"
#include "text_file.h"

struct reader {
    struct survey *survey;
    const char *path;
    unsigned file;
    struct text_lines lines;
    struct node_line line;
    GString *name;
    struct span last_settings; /* lines that repeat them share `last_definition` */
    struct node_definition *last_definition;
};

static void clear_file(gpointer data)
{
    struct surveyed_file *file = data;

    g_free(file->path);
    g_free(file->text);
}

static void clear_node(gpointer data)
{
    struct surveyed_node *node = data;

    g_free(node->name);
    node_definition_unref(node->definition);
}

struct survey *survey_new(void)
{
    struct survey *survey = g_new0(struct survey, 1);

    survey->files = g_array_new(FALSE, FALSE, sizeof(struct surveyed_file));
    g_array_set_clear_func(survey->files, clear_file);
    survey->nodes = g_array_new(FALSE, FALSE, sizeof(struct surveyed_node));
    g_array_set_clear_func(survey->nodes, clear_node);
    survey->by_name = name_table_new(NULL);
    return survey;
}

void survey_free(struct survey *survey)
{
    g_hash_table_unref(survey->by_name);
    g_array_unref(survey->nodes);
    g_array_unref(survey->files);
    faults_clear(&survey->faults);
    g_free(survey->unnamed_line);
    g_free(survey);
}

struct surveyed_node *survey_find(const struct survey *survey, const char *name)
{
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(survey->by_name, name));

    return place ? survey_node(survey, place - 1) : NULL;
}

/* The reader keeps the reference. */
static struct node_definition *define(struct reader *reader, GError **error)
{
    if (!reader->last_definition || !span_equal(reader->line.settings, reader->last_settings)) {
        node_definition_unref(reader->last_definition);
        reader->last_definition = node_line_define(&reader->line, error);
        reader->last_settings = reader->line.settings;
    }
    return reader->last_definition;
}

static void add_node(struct reader *reader, struct node_definition *definition)
{
    struct survey *survey = reader->survey;
    struct surveyed_node node = {g_strdup(reader->name->str), definition ? node_definition_ref(definition) : NULL,
                                 reader->file, reader->lines.number};

    g_array_append_val(survey->nodes, node);
    g_hash_table_insert(survey->by_name, node.name, GUINT_TO_POINTER(survey->nodes->len));
}

static void distrust_nodes_from(struct survey *survey, unsigned first)
{
    for (unsigned i = first; i < survey->nodes->len; i++)
        g_clear_pointer(&survey_node(survey, i)->definition, node_definition_unref);
}

/* False if the names cannot be told. One that is repeated is a fault, but hides no other. */
static bool add_range(struct reader *reader, const struct hostrange *range, struct node_definition *definition,
                      GError **error)
{
    struct survey *survey = reader->survey;
    unsigned first = survey->nodes->len, repeats = 0;
    bool named = true;

    for (unsigned i = 0; i < range->count; i++) {
        hostrange_name(range, i, g_string_truncate(reader->name, 0));
        named = node_name_check(reader->name->str, error);
        if (!named)
            break;

        struct surveyed_node *earlier = survey_find(survey, reader->name->str);
        if (!earlier) {
            add_node(reader, definition);
            continue;
        }
        g_clear_pointer(&earlier->definition, node_definition_unref);
        if (repeats++ == 0)
            faults_add(&survey->faults, reader->path, reader->lines.number, "node \"%s\" is defined already at %s:%u",
                       reader->name->str, survey_file(survey, earlier->file)->path, earlier->line);
    }
    if (repeats > 0 || !named)
        distrust_nodes_from(survey, first);
    return named;
}

static bool add_names(struct reader *reader, struct node_definition *definition, GError **error)
{
    struct hostrange range;

    if (!hostrange_parse(&range, reader->line.names, error)) {
        g_prefix_error(error, "%s: ", quoted(reader->line.names).text);
        return false;
    }

    uint64_t size = reader->survey->size + (uint64_t)range.count * (1 + (definition ? definition->board_count : 0));
    if (size > NODE_MAX_COUNT)
        return fail(error, "%s makes more than %d nodes in all", quoted(reader->line.names).text, NODE_MAX_COUNT);
    reader->survey->size = (unsigned)size;
    return add_range(reader, &range, definition, error);
}

static void read_line(struct reader *reader, struct span text)
{
    struct survey *survey = reader->survey;
    g_autoptr(GError) bad_settings = NULL;
    g_autoptr(GError) bad_names = NULL;
    bool split = node_line_split(&reader->line, text, &bad_settings);

    if (reader->line.names.length == 0)
        return;
    if (!add_names(reader, split ? define(reader, &bad_settings) : NULL, &bad_names) && !survey->unnamed_line)
        survey->unnamed_line = g_strdup_printf("%s:%u", reader->path, reader->lines.number);

    const GError *fault = bad_names ? bad_names : bad_settings;
    if (fault)
        faults_add(&survey->faults, reader->path, reader->lines.number, "%s", fault->message);
}

void survey_add_file(struct survey *survey, const char *path, char *text)
{
    struct surveyed_file file = {g_strdup(path), text};
    struct reader reader = {.survey = survey,
                            .path = path,
                            .file = survey->files->len,
                            .lines = text_lines_of(text),
                            .line = node_line_new(),
                            .name = g_string_new(NULL)};

    g_array_append_val(survey->files, file);
    for (struct span line; text_lines_next(&reader.lines, &line);)
        read_line(&reader, line);
    node_definition_unref(reader.last_definition);
    g_string_free(reader.name, TRUE);
    node_line_clear(&reader.line);
}

char *board_name_split(const char *name, unsigned *board)
{
    const char *dash = strrchr(name, '-');
    guint64 number = 0;

    if (!dash || (dash[1] == '0' && dash[2]) ||
        !g_ascii_string_to_unsigned(dash + 1, 10, 0, NODE_MAX_BOARDS - 1, &number, NULL))
        return NULL;
    *board = (unsigned)number;
    return g_strndup(name, (size_t)(dash - name));
}

static void check_is_no_board(struct survey *survey, const struct surveyed_node *node)
{
    unsigned board = 0;
    g_autofree char *host_name = board_name_split(node->name, &board);
    const struct surveyed_node *host = host_name ? survey_find(survey, host_name) : NULL;

    if (host && host->definition && board < host->definition->board_count)
        faults_add(&survey->faults, survey_file(survey, node->file)->path, node->line,
                   "node \"%s\" has the name of a board of \"%s\" at %s:%u", node->name, host->name,
                   survey_file(survey, host->file)->path, host->line);
}

bool survey_check(struct survey *survey, GError **error)
{
    bool has_boards = survey->size > survey->nodes->len;

    for (unsigned i = 0; has_boards && i < survey->nodes->len; i++)
        check_is_no_board(survey, survey_node(survey, i));
    return faults_check(&survey->faults, error);
}
