/* What a line of a nodes file says of its nodes, but for their names: the nodes of a range share one definition.
 * It is changed only while its maker holds the one reference; after that any thread may read it. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    NODE_MAX_NAME = 255,
    NODE_MAX_SLOTS = 1 << 20,
    NODE_MAX_CARDS = 256, /* GPUs, and MICs */
    NODE_MAX_BOARDS = 1024,
    NODE_MAX_NOTE = 8192,       /* bytes; also of acl and requestid */
    NODE_MAX_PROPERTIES = 8192, /* bytes, joined by commas */
    NODE_MAX_COUNT = 1000000,   /* hosts and boards */
};

/* Strings are NULL when not given. */
struct node_definition {
    atomic_uint references;
    unsigned np;
    unsigned gpus;
    unsigned mics;
    unsigned board_count; /* 0 for a host without NUMA boards */
    uint16_t service_port;
    uint16_t manager_port;
    bool offline;     /* state=offline */
    char *properties; /* joined by commas */
    char *board_slots;
    char *board_gpus;
    char *ttl;
    char *acl;
    char *request_id;
    char *note;
};

/* One slot and the default ports. */
struct node_definition *node_definition_new(void);
struct node_definition *node_definition_copy(const struct node_definition *definition);
struct node_definition *node_definition_ref(struct node_definition *definition);
void node_definition_unref(struct node_definition *definition); /* accepts NULL */
bool node_definition_equal(const struct node_definition *one, const struct node_definition *other);

/* Whether `key`, in any letter case, is a key of the nodes file or "properties". */
bool node_definition_has_key(const char *key);

/* Sets a key, or with NULL restores its default. The key "properties" takes the whole list, joined by commas. It takes
 * only values that a nodes file can hold and give back. */
bool node_definition_set(struct node_definition *definition, const char *key, const char *value, GError **error);

/* A key's value as node_definition_set takes it, or NULL if it has the default. The caller frees it. */
char *node_definition_get(const struct node_definition *definition, const char *key);

/* The members of `list`, which may be NULL, with those of `others` added or removed. All are joined by commas. */
char *member_list_change(const char *list, const char *others, bool adds);

/* Checks that the keys agree with each other, once all are set. */
bool node_definition_check(const struct node_definition *definition, GError **error);

/* A board's share, of a checked definition. */
unsigned node_definition_board_slots(const struct node_definition *definition, unsigned board);
unsigned node_definition_board_gpus(const struct node_definition *definition, unsigned board);

/* Whether a nodes file can hold this as the name of one node. */
bool node_name_check(const char *name, GError **error);
