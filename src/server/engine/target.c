/* The jobs that a request is about. */
#include "config/settings.h"
#include "config/value.h"
#include "engine/engine_private.h"

bool target_is_allowed(const struct admin_request *request, const struct job *job)
{
    return request->privilege >= PRIVILEGE_OPERATOR || span_equal(job_owner_name(job), span_of(request->user));
}

struct entry *target_find(struct engine *engine, const struct admin_request *request, const char *id, GError **error)
{
    struct entry *entry = registry_find_id(engine, span_of(id));

    if (!entry)
        refuse_because(error, PBSE_UNKJOBID, "cannot locate job");
    else if (!target_is_allowed(request, entry->job))
        refuse_because(error, PBSE_PERM, "operation not permitted");
    else
        return entry;
    return NULL;
}

const char *target_option(const struct admin_request *request, const char *key)
{
    const char *extension = request->batch->extension;

    return extension && g_str_has_prefix(extension, key) ? extension + strlen(key) : NULL;
}

GPtrArray *target_expand(const struct engine *engine, struct entry *entry, const struct admin_request *request,
                         GError **error)
{
    const char *range = target_option(request, "array_range=");
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autoptr(GArray) indexes = NULL;
    int64_t slot_limit;

    if (entry->key.index != JOB_WHOLE_ARRAY) {
        g_ptr_array_add(entries, entry);
        return g_steal_pointer(&entries);
    }
    if (range && *range != '%' && !(indexes = job_array_indexes(range, &slot_limit, error)))
        return NULL;
    for (guint i = 0; i < (indexes ? indexes->len : entry->array->members->len); i++) {
        struct entry *member =
            indexes ? registry_find(engine, (struct job_key){entry->key.number, g_array_index(indexes, int32_t, i)})
                    : entry->array->members->pdata[i];
        if (member && member->job && !phase_is_over(member->job->phase))
            g_ptr_array_add(entries, member);
    }
    if (entries->len == 0 && !refuse_because(error, PBSE_BADSTATE, "no such member of the array is unfinished"))
        return NULL;
    return g_steal_pointer(&entries);
}

bool target_refuse_phase(const struct entry *entry, GError **error)
{
    static const char *const names[STATE_COUNT] = {"TRANSIT", "QUEUED",  "HELD",    "WAITING",
                                                   "RUNNING", "EXITING", "COMPLETE"};

    return refuse_because(error, PBSE_BADSTATE, "invalid state for job - %s", names[phases[entry->job->phase].state]);
}

long target_setting(const struct engine *engine, const struct job *job, const char *name)
{
    const struct settings *queue = config_queue(engine->config, span_of(job_get(job, JOB_QUEUE)).bytes);
    const char *own = queue ? settings_get(queue, name, NULL) : NULL;

    return own ? value_number(own) : config_number(engine->config, name);
}
