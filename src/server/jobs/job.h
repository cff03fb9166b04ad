/* One version of a job. A draft can be changed by its one holder. Freezing it gives a compact version that never
 * changes, so any thread with a reference may read it. Values are text, in the form that the wire has. */
#pragma once

#include "jobs/job_attribute.h"
#include "jobs/job_id.h"
#include "jobs/phase.h"

#include <stdatomic.h>

struct job_field {
    const char *value;
    uint16_t attribute;       /* enum job_attribute */
    uint16_t resource_length; /* 0 for a plain attribute */
    bool is_default;          /* it came from the server or a queue, not from the job's owner */
};

struct job {
    struct job_key key;
    atomic_uint references;
    enum job_phase phase;
    const char *id; /* NULL until it has a number */
    /* In listing order; resources are in the order of setting. */
    struct job_field *fields;
    unsigned field_count;
    /* A member of an array has no Variable_List of its own, unless that was altered: it shares this version's. */
    struct job *array;
    struct job_scratch *scratch; /* NULL once frozen */
};

/* An empty draft in PHASE_NEW, and a draft that starts as a copy. */
struct job *job_new(void);
struct job *job_edit(const struct job *job);

/* Takes over the draft, and returns the frozen version. */
struct job *job_freeze(struct job *draft);

struct job *job_ref(const struct job *job); /* both accept NULL */
void job_unref(struct job *job);

#define auto_job __attribute__((cleanup(job_unref_at))) struct job
void job_unref_at(struct job **job);

/* A long listing finds few jobs in the cache. */
static inline void job_prefetch(const struct job *job)
{
    for (size_t offset = 0; offset < 768; offset += 64)
        __builtin_prefetch((const char *)job + offset);
}

/* What is read stays valid as long as the job, whatever is set later. NULL, 0 or false if it is unset. */
const char *job_get(const struct job *job, enum job_attribute attribute);
int64_t job_number(const struct job *job, enum job_attribute attribute);
bool job_flag(const struct job *job, enum job_attribute attribute);

/* Whether it has a value, or any resource. */
bool job_has(const struct job *job, enum job_attribute attribute);

/* `resource` is NULL for a plain attribute. */
const struct job_field *job_find(const struct job *job, enum job_attribute attribute, const char *resource);

/* From Resource_List. */
const char *job_resource(const struct job *job, const char *resource);

/* A duration from Resource_List, in seconds; 0 if it is unset. */
int64_t job_resource_seconds(const struct job *job, const char *resource);

static inline const char *job_field_resource(const struct job_field *field)
{
    return field->resource_length ? field->value - field->resource_length - 1 : NULL;
}

/* Appends the whole Variable_List. */
void job_show_variables(const struct job *job, GString *out);

/* The bytes of its own fields. */
size_t job_size(const struct job *job);

/* Job_Owner without its host. */
struct span job_owner_name(const struct job *job);

/* What follows the number in its id, without the dot. */
const char *job_suffix(const struct job *job);

/* Whether an id with its number and this suffix means it. */
bool job_answers_to(const struct job *job, struct span suffix);

/* `letter` is u, o or s, or l for its array's slot limit. A dependency counts as s. */
bool job_has_hold(const struct job *job, char letter);

bool job_is_in_routing_queue(const struct job *job);

/* It has run, and exited with 0. */
bool job_has_succeeded(const struct job *job);

/* These change a draft, and copy their arguments. A NULL value unsets. */
void job_set_id(struct job *draft, struct job_key key, const char *suffix);
void job_set(struct job *draft, enum job_attribute attribute, const char *value);
void job_set_number(struct job *draft, enum job_attribute attribute, int64_t value);
void job_set_field(struct job *draft, enum job_attribute attribute, const char *resource, const char *value,
                   bool is_default);

/* Unsets an attribute with all its resources. */
void job_unset(struct job *draft, enum job_attribute attribute);

/* Makes the draft share the Variable_List of `array`, which must be frozen. */
void job_join_array(struct job *draft, const struct job *array);
