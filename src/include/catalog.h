/* The attributes and resources that exist: Torque 6.1.3's and our own. The tables are constant and hold no pointers, so
 * they cost a client nothing at start-up. */
#pragma once

#include "batch.h"

enum catalog_type {
    CATALOG_TEXT,
    CATALOG_FLAG,
    CATALOG_NUMBER,
    CATALOG_DURATION,
    CATALOG_SIZE,
    CATALOG_LIST,        /* joined by commas, in the order of adding */
    CATALOG_HOSTS,       /* a list of host patterns */
    CATALOG_USERS,       /* a list of user[@host] patterns */
    CATALOG_RESOURCES,   /* a value for each resource, named attribute.resource */
    CATALOG_TASK_LIMITS, /* the same for the parts of a qsub -L request */
};

/* The least that it takes to set something. */
enum catalog_writer { CATALOG_USER, CATALOG_OPERATOR, CATALOG_MANAGER, CATALOG_READ_ONLY };

/* Some queue attributes suit only one type of queue. */
enum catalog_scope { CATALOG_ANYWHERE, CATALOG_EXECUTION, CATALOG_ROUTE };

struct catalog_entry {
    char name[28];
    enum catalog_type type : 8;
    enum catalog_writer writer : 8;
    enum catalog_scope scope : 8;
};

struct catalog {
    const struct catalog_entry *entries;
    size_t count;
};

/* The attributes of BATCH_SERVER, BATCH_QUEUE or BATCH_NODE, in the order in which Torque lists them. Any other object
 * has none. */
struct catalog catalog_of(enum batch_object object);

/* NULL for an unknown name. As in Torque, letter case matters for a resource but not for an attribute. */
const struct catalog_entry *catalog_attribute(enum batch_object object, const char *name);
const struct catalog_entry *catalog_resource(const char *name);

static inline bool catalog_is_list(const struct catalog_entry *entry)
{
    return entry->type == CATALOG_LIST || entry->type == CATALOG_HOSTS || entry->type == CATALOG_USERS;
}

static inline bool catalog_has_resources(const struct catalog_entry *entry)
{
    return entry->type == CATALOG_RESOURCES || entry->type == CATALOG_TASK_LIMITS;
}
