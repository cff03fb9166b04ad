/* What the texts of the nodes files define, where, and what is wrong with them. No I/O. */
#pragma once

#include "nodefiles/definition.h"
#include "nodefiles/faults.h"

struct surveyed_file {
    char *path;
    char *text;
};

struct surveyed_node {
    char *name;
    struct node_definition *definition; /* NULL if its line is bad, or it has two lines */
    unsigned file;
    unsigned line;
};

struct survey {
    GArray *files; /* of struct surveyed_file; the first is `nodes` */
    GArray *nodes; /* of struct surveyed_node, in file order */
    GHashTable *by_name;
    unsigned size; /* hosts and boards */
    struct faults faults;
    char *unnamed_line; /* "path:line" of a line whose nodes cannot be told, or NULL */
};

struct survey *survey_new(void);
void survey_free(struct survey *survey);

/* Takes over `text`. */
void survey_add_file(struct survey *survey, const char *path, char *text);

/* Call once, after the last file. False, naming each fault, unless the files define their nodes beyond doubt. */
bool survey_check(struct survey *survey, GError **error);

/* NULL if no line has the name. */
struct surveyed_node *survey_find(const struct survey *survey, const char *name);

static inline struct surveyed_file *survey_file(const struct survey *survey, unsigned index)
{
    return &g_array_index(survey->files, struct surveyed_file, index);
}

static inline struct surveyed_node *survey_node(const struct survey *survey, unsigned index)
{
    return &g_array_index(survey->nodes, struct surveyed_node, index);
}

/* If `name` has the form of a board's, HOST-N, gives N and returns HOST, which the caller frees. Otherwise NULL. */
char *board_name_split(const char *name, unsigned *board);
