/* The text of a job's `depend`: afterok:7.head:8.head,afteranyarray:9[][3].head,on:2 */
#pragma once

#include "jobs/job_id.h"

enum condition_event { EVENT_START, EVENT_OK, EVENT_NOT_OK, EVENT_ANY };

struct condition {
    enum condition_event event;
    bool is_before;
    struct job_key key;
    uint32_t members; /* of an array, how many it takes; 0 for all */
    struct span suffix;
};

struct conditions {
    GArray *list;     /* of struct condition, pointing into the text */
    uint32_t awaited; /* on:N, the before* conditions of other jobs that are still to come */
};

/* `text` may be NULL. Clear the conditions whatever the result. */
bool conditions_parse(struct conditions *conditions, const char *text, GError **error);
void conditions_clear(struct conditions *conditions);

/* NULL if there are none. */
char *conditions_format(const struct conditions *conditions);

#define auto_conditions __attribute__((cleanup(conditions_clear))) struct conditions
