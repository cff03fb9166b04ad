/* One qmgr command: VERB OBJECT [NAME[@SERVER],...] [ATTRIBUTE[.RESOURCE] [OPERATOR VALUE],...]. No I/O. */
#pragma once

#include "batch.h"

enum verb {
    VERB_CREATE = BATCH_CREATE,
    VERB_DELETE = BATCH_DELETE,
    VERB_SET = BATCH_SET,
    VERB_UNSET = BATCH_UNSET,
    VERB_LIST,
    VERB_PRINT,
    VERB_ACTIVE,
    VERB_HELP,
    VERB_QUIT,
    VERB_NONE, /* the text was blank */
};

struct target {
    char *name;   /* empty for all */
    char *server; /* empty for the default one, NULL for the active ones */
};

/* A list of struct target, which it owns. */
GPtrArray *target_list_new(void);
void target_list_add(GPtrArray *list, const char *name, const char *server);

struct command {
    enum verb verb;
    enum batch_object object;
    GPtrArray *targets;    /* empty for the active ones */
    GPtrArray *attributes; /* in the order of sending */
    char *topic;           /* for VERB_HELP */
};

/* The error is Torque's message, perhaps of several lines. Whatever the result, the caller clears `command`. */
bool command_parse(const char *text, struct command *command, GError **error);
void command_clear(struct command *command);

/* "server", "queue" or "node"; and the same with a capital. */
const char *object_word(enum batch_object object);
const char *object_title(enum batch_object object);
