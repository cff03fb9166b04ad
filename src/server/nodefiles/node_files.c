#include "nodefiles/node_files.h"

#include "nodefiles/rewrite.h"
#include "text_file.h"

#include <dirent.h>
#include <stdlib.h>

struct node_edit *node_edit_new(enum node_edit_kind kind, const char *node, const char *key, const char *value)
{
    struct node_edit *edit = g_new(struct node_edit, 1);

    *edit = (struct node_edit){kind, g_strdup(node), g_strdup(key), g_strdup(value)};
    return edit;
}

void node_edit_free(gpointer edit)
{
    struct node_edit *unused = edit;

    g_free(unused->node);
    g_free(unused->key);
    g_free(unused->value);
    g_free(unused);
}

/* Editors keep their locks and copies as .#a.nodes, #a.nodes#, a.nodes~ and the like. */
static int is_nodes_file(const struct dirent *entry)
{
    return !strchr(".#~", entry->d_name[0]) && g_str_has_suffix(entry->d_name, ".nodes");
}

static int by_name(const struct dirent **one, const struct dirent **other)
{
    return strcmp((*one)->d_name, (*other)->d_name);
}

static bool survey_path(struct survey *survey, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = text_file_read(path, error);

    if (text)
        survey_add_file(survey, path, text);
    return text != NULL;
}

static bool survey_files(struct survey *survey, const char *server_priv, GError **error)
{
    if (!survey_path(survey, server_priv, "nodes", error))
        return false;

    g_autofree char *folder = g_build_filename(server_priv, "nodes.d", NULL);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_nodes_file, by_name);
    bool read = count >= 0 || text_file_is_missing(folder, error);

    for (int i = 0; i < count; i++) {
        read = read && survey_path(survey, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return read;
}

GArray *node_files_load(const char *server_priv, const GPtrArray *edits, GError **error)
{
    struct survey *survey = survey_new();
    bool sound = survey_files(survey, server_priv, error) && survey_check(survey, error);
    struct edit_plan *plan = sound ? edit_plan_new(survey, edits, error) : NULL;
    GArray *entries = plan ? edit_plan_nodes(plan) : NULL;

    g_clear_pointer(&plan, edit_plan_free);
    survey_free(survey);
    return entries;
}

/* `nodes` comes last: a node that moves there is then never in two files, wherever a crash falls. */
static bool replace_files(const struct edit_plan *plan, GError **error)
{
    g_autoptr(GPtrArray) texts = rewrite_files(plan);

    for (unsigned i = texts->len; i-- > 0;) {
        const struct surveyed_file *file = survey_file(plan->survey, i);
        if (strcmp(texts->pdata[i], file->text) != 0 &&
            !text_file_replace(file->path, texts->pdata[i], file->text, error))
            return false;
    }
    return true;
}

bool node_files_edit(const char *server_priv, const GPtrArray *edits, GError **error)
{
    struct survey *survey = survey_new();
    struct edit_plan *plan = survey_files(survey, server_priv, error) ? edit_plan_new(survey, edits, error) : NULL;
    bool edited = plan && replace_files(plan, error);

    g_clear_pointer(&plan, edit_plan_free);
    survey_free(survey);
    return edited;
}
