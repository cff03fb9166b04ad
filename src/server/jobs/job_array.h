/* What a request for an array makes: its indexes, and a member for each. */
#pragma once

#include "jobs/job.h"

/* The indexes of `7,1-3%2`, as given, in a GArray of int32_t. `*slot_limit` is 0 if there is none. */
GArray *job_array_indexes(const char *request, int64_t *slot_limit, GError **error);
void job_array_sort_indexes(GArray *indexes);

/* A draft of a member, from the job as it was submitted. It has yet to join its array. */
struct job *job_array_member(const struct job *model, int32_t index);
