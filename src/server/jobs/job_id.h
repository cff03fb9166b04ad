/* Job ids: 7.head, 8[].head for an array, 8[3].head for one of its members. */
#pragma once

#include "span.h"

#include <stdint.h>

enum { JOB_MAX_NUMBER = 99999999, JOB_MAX_INDEX = 99999, JOB_PLAIN = -2, JOB_WHOLE_ARRAY = -1 };

struct job_key {
    uint32_t number;
    int32_t index; /* a member's, JOB_PLAIN or JOB_WHOLE_ARRAY */
};

/* `*suffix` is what follows the first dot, up to any @server or :port; it is empty for a bare number. */
bool job_id_parse(struct span id, struct job_key *key, struct span *suffix);
char *job_id_format(struct job_key key, const char *suffix);

/* Whether two suffixes can name the same server: one may be empty, or the other's short form. */
bool job_suffixes_agree(struct span one, struct span other);

/* The same for ids that moms give, which are never shortened to a bare number. */
static inline bool job_suffixes_match(struct span one, struct span other)
{
    return (one.length == 0) == (other.length == 0) && job_suffixes_agree(one, other);
}

static inline bool job_key_equal(struct job_key one, struct job_key other)
{
    return one.number == other.number && one.index == other.index;
}

/* By number; an array comes before its members. */
static inline int job_key_compare(struct job_key one, struct job_key other)
{
    if (one.number != other.number)
        return one.number < other.number ? -1 : 1;
    return one.index - other.index;
}

/* For a GHashTable whose keys are, or start with, a struct job_key. */
guint job_key_hash(gconstpointer key);
gboolean job_keys_equal(gconstpointer one, gconstpointer other);
