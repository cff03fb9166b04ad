/* The durable state: records, each a list of attributes under a kind and a name. One thread uses a store at a time. */
#pragma once

#include "attribute.h"

struct store;

/* Changes that are committed together or not at all. */
struct store_batch;

enum store_mode {
    STORE_READ_WRITE, /* makes the store, readable by its owner alone, if there is none */
    STORE_READ_ONLY,  /* changes nothing on disk; a missing store is empty */
};

/* Fails on a damaged store, and on one in a later format. */
struct store *store_open(const char *path, enum store_mode mode, GError **error);
void store_close(struct store *store); /* accepts NULL */

/* Deletes the store at `path`, which must not be open. */
bool store_destroy(const char *path, GError **error);

typedef bool store_visitor(void *data, const char *name, const GPtrArray *attributes, GError **error);

/* Visits the records of a kind in the order in which they were first put, until a visit fails. */
bool store_load(struct store *store, const char *kind, store_visitor *visit, void *data, GError **error);

/* Visits one record, if it is there. */
bool store_get(struct store *store, const char *kind, const char *name, store_visitor *visit, void *data,
               GError **error);

/* When this returns true the batch survives a power cut. After a failure nothing has changed, and the store can still
 * be used. An empty batch costs nothing. */
bool store_commit(struct store *store, const struct store_batch *batch, GError **error);

struct store_batch *store_batch_new(void);
void store_batch_free(struct store_batch *batch);

/* These copy their arguments, and take effect in the order given. */
void store_batch_put(struct store_batch *batch, const char *kind, const char *name, const GPtrArray *attributes);
void store_batch_delete(struct store_batch *batch, const char *kind, const char *name);
