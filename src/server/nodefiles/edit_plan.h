/* What a list of edits comes to, given the files as they are. Where an edit would make files that do not load, because
 * the administrator has changed them since it was accepted, the edit gives way. No I/O. */
#pragma once

#include "nodefiles/node_files.h"
#include "nodefiles/survey.h"

struct edit_plan {
    const struct survey *survey;
    struct node_definition **definitions; /* for each node of the survey; NULL if its line is to lose it */
    GArray *added;                        /* of struct node_entry: the nodes that go at the end of `nodes` */
};

/* `edits` may be NULL. Fails if a bad line may be the one that an edit is meant for. */
struct edit_plan *edit_plan_new(const struct survey *survey, const GPtrArray *edits, GError **error);
void edit_plan_free(struct edit_plan *plan);

/* The nodes afterwards, as node_files_load gives them, of a survey that passed its check. */
GArray *edit_plan_nodes(const struct edit_plan *plan);
