/* Jobs and their scripts in the store. */
#pragma once

#include "jobs/job.h"
#include "store/store.h"

enum { JOB_MAX_SCRIPT = 16 << 20 };

/* An array must be put before its members are first put. */
void job_store_put(struct store_batch *batch, const struct job *job);

/* With its script, unless it is a member of an array. */
void job_store_delete(struct store_batch *batch, struct job_key key);

/* The members of an array share the script of its number. */
void job_store_put_script(struct store_batch *batch, uint32_t number, struct span script);

/* Empty if there is none. */
GBytes *job_store_get_script(struct store *store, uint32_t number, GError **error);

/* Every job, frozen, as a GPtrArray that owns them. */
GPtrArray *job_store_load(struct store *store, GError **error);
