/* Makes a line of a nodes file say something else, changing as few of its words as it can. */
#pragma once

#include "nodefiles/line.h"

/* Appends what takes the place of `line->settings`, which say `before`, for them to say `after`. */
void line_edit_settings(GString *out, const struct node_line *line, const struct node_definition *before,
                        const struct node_definition *after);
