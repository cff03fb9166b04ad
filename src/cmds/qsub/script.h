/* A job's script: made ready to run, and searched for directives. */
#pragma once

#include "span.h"

enum { SCRIPT_MAX_SIZE = 64 << 20 };

/* All that `fd` gives, or NULL. */
GString *script_read(int fd, GError **error);

/* Takes out a BOM and turns line endings into LF, but not those in a binary payload. Fails if it is no script. */
bool script_clean(GString *script, GError **error);

/* `words` is a directive without its prefix, or NULL for a comment that would be one in other letter case. Returning
 * false ends the search. */
typedef bool directive_visitor(const char *words, unsigned line, void *context);

/* Visits the lines that start with `prefix`, up to the first command. A directive that goes on after a backslash is
 * made one line in the script too, or the shell would run the rest. */
bool script_visit_directives(GString *script, const char *prefix, directive_visitor *visit, void *context);
