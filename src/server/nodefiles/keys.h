/* The keys of a nodes file, and the values that each takes. */
#pragma once

#include "span.h"

enum value_type {
    VALUE_COUNT,      /* unsigned */
    VALUE_PORT,       /* uint16_t */
    VALUE_STATE,      /* bool */
    VALUE_COUNT_LIST, /* this and the rest are strings */
    VALUE_TIME,
    VALUE_TEXT,
    VALUE_PROPERTIES,
};

struct file_key {
    const char *name;
    size_t offset; /* in struct node_definition */
    enum value_type type;
    unsigned least, most; /* of a number, or of a text's length */
    unsigned usual;
    bool shapes_boards; /* node_definition_check looks at it */
};

/* In the order in which Torque writes them. */
enum { FILE_KEY_COUNT = 14 };
extern const struct file_key file_keys[FILE_KEY_COUNT];
#define FILE_KEY_PROPERTIES (&file_keys[FILE_KEY_COUNT - 1])

/* In any letter case; NULL if there is none. */
const struct file_key *file_key_find(struct span name);

/* Reads a count, a port or a state, which is 1 for offline. */
bool file_key_read_number(const struct file_key *key, const char *value, unsigned *number, GError **error);

/* Reads any other value into its one spelling, which the caller frees; that is NULL if the value means "none". */
bool file_key_read_text(const struct file_key *key, const char *value, char **text, GError **error);
