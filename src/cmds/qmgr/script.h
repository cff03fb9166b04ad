/* Cuts qmgr's input into commands: at `;` and line ends, less comments, with continued lines joined. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { SCRIPT_MAX_LINE = 16 << 20 };

struct script;

/* Prompts go to `prompts`, if that is not NULL. */
struct script *script_new(FILE *in, FILE *prompts);
void script_free(struct script *script);

/* The next command, which is never blank; valid until the next call. NULL at the end, and on failure. */
const char *script_next(struct script *script, GError **error);
