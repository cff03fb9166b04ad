/* Attributes as the batch protocol carries them. A list is a GPtrArray of struct attribute, which it owns. */
#pragma once

#include "dis.h"

enum attribute_op {
    ATTRIBUTE_SET = 0,
    ATTRIBUTE_UNSET = 1,
    ATTRIBUTE_INCREASE = 2,
    ATTRIBUTE_DECREASE = 3,
    ATTRIBUTE_EQUAL = 4, /* this and the next five compare, in a selection */
    ATTRIBUTE_NOT_EQUAL = 5,
    ATTRIBUTE_AT_LEAST = 6,
    ATTRIBUTE_ABOVE = 7,
    ATTRIBUTE_AT_MOST = 8,
    ATTRIBUTE_BELOW = 9,
    ATTRIBUTE_DEFAULT = 10, /* the value is the server's or a queue's */
    ATTRIBUTE_MERGE = 11,
    ATTRIBUTE_APPEND = 12, /* qmgr's += */
};

struct attribute {
    char *name;
    char *resource; /* NULL if it has none */
    char *value;
    enum attribute_op op;
};

/* The same, pointing into a message. `resource` is empty if it has none. */
struct attribute_view {
    struct span name;
    struct span resource;
    struct span value;
    enum attribute_op op;
};

GPtrArray *attribute_list_new(void);

/* Copies its arguments. */
void attribute_list_add(GPtrArray *list, const char *name, const char *resource, const char *value,
                        enum attribute_op op);
void attribute_list_add_view(GPtrArray *list, const struct attribute_view *view);

/* The value of the first attribute of that name, or NULL. */
const char *attribute_list_find(const GPtrArray *list, const char *name);

/* A count and the attributes. NULL is an empty list. */
void attribute_list_write(GString *out, const GPtrArray *list);

/* Reads a whole list; NULL if `in` fails. */
GPtrArray *attribute_list_read(struct dis_reader *in);

void attribute_write(GString *out, const struct attribute_view *attribute);
struct attribute_view attribute_read(struct dis_reader *in);
