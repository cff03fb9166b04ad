#include "jobs/job_id.h"

static bool take_number(struct span *text, uint32_t max, uint32_t *number)
{
    size_t length = text->length;

    for (*number = 0; text->length && g_ascii_isdigit(*text->bytes) && *number <= max; text->bytes++, text->length--)
        *number = *number * 10 + (uint32_t)(*text->bytes - '0');
    return text->length < length && *number <= max;
}

bool job_id_parse(struct span id, struct job_key *key, struct span *suffix)
{
    uint32_t index;

    if (!take_number(&id, JOB_MAX_NUMBER, &key->number))
        return false;
    key->index = JOB_PLAIN;
    if (span_take(&id, SPAN("[]"))) {
        key->index = JOB_WHOLE_ARRAY;
    } else if (span_take(&id, SPAN("["))) {
        if (!take_number(&id, JOB_MAX_INDEX, &index) || !span_take(&id, SPAN("]")))
            return false;
        key->index = (int32_t)index;
    }
    if (!span_take(&id, SPAN(".")) && id.length && *id.bytes != '@')
        return false;
    *suffix = (struct span){id.bytes, 0};
    while (suffix->length < id.length && id.bytes[suffix->length] != '@' && id.bytes[suffix->length] != ':')
        suffix->length++;
    return true;
}

char *job_id_format(struct job_key key, const char *suffix)
{
    const char *dot = *suffix ? "." : "";

    if (key.index >= 0)
        return g_strdup_printf("%u[%d]%s%s", key.number, key.index, dot, suffix);
    return g_strdup_printf("%u%s%s%s", key.number, key.index == JOB_WHOLE_ARRAY ? "[]" : "", dot, suffix);
}

bool job_suffixes_agree(struct span one, struct span other)
{
    struct span shorter = one.length < other.length ? one : other, longer = one.length < other.length ? other : one;

    return shorter.length == 0 || (g_ascii_strncasecmp(shorter.bytes, longer.bytes, shorter.length) == 0 &&
                                   (longer.length == shorter.length || longer.bytes[shorter.length] == '.'));
}

guint job_key_hash(gconstpointer key)
{
    const struct job_key *job = key;

    return job->number * 100003U + (guint)job->index;
}

gboolean job_keys_equal(gconstpointer one, gconstpointer other)
{
    return job_key_equal(*(const struct job_key *)one, *(const struct job_key *)other);
}
