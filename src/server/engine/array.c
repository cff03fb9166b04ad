/* Arrays: a job that never runs and stands for its members, with counters of how they have fared. */
#include "engine/engine_private.h"

bool array_check_slot_limit(const struct engine *engine, int64_t *slot_limit, GError **error)
{
    long most = config_number(engine->config, "max_slot_limit");

    if (most > 0 && *slot_limit > most)
        return refuse_because(error, PBSE_BAD_ARRAY_REQ, "max_slot_limit is %ld", most);
    if (most > 0 && *slot_limit == 0)
        *slot_limit = most;
    return true;
}

bool array_check(const struct engine *engine, GArray *indexes, int64_t *slot_limit, GError **error)
{
    long most = config_number(engine->config, "max_job_array_size");

    job_array_sort_indexes(indexes);
    for (guint i = 1; i < indexes->len; i++)
        if (g_array_index(indexes, int32_t, i) == g_array_index(indexes, int32_t, i - 1))
            return refuse_because(error, PBSE_BAD_ARRAY_REQ, "the index %d is given twice",
                                  g_array_index(indexes, int32_t, i));
    if (indexes->len == 0)
        return refuse_because(error, PBSE_BAD_ARRAY_REQ, "the array has no members");
    if (most > 0 && indexes->len > most)
        return refuse_because(error, PBSE_BAD_ARRAY_REQ, "max_job_array_size is %ld", most);
    return array_check_slot_limit(engine, slot_limit, error);
}

void array_add(struct engine *engine, struct job *draft, const GArray *indexes, int64_t slot_limit)
{
    auto_job *model = job_freeze(draft);
    struct job *array = job_edit(model);

    array->phase = PHASE_QUEUED;
    job_set(array, JOB_DEPEND, NULL); /* its members do the waiting */
    job_set(array, JOB_QTIME, NULL);
    job_set_number(array, JOB_ETIME, engine->now.wall);
    job_set_number(array, JOB_ARRAY_SIZE, indexes->len);
    job_set_number(array, JOB_ARRAY_SLOT_LIMIT, slot_limit);

    const struct entry *entry = registry_add(engine, array);
    for (guint i = 0; i < indexes->len; i++) {
        struct job *member = job_array_member(model, g_array_index(indexes, int32_t, i));
        job_join_array(member, entry->job);
        job_set(member, JOB_SLOT_HELD, slot_limit && i >= slot_limit ? "True" : NULL);
        submit_enter(engine, member);
    }
}

struct entry *array_of(const struct engine *engine, const struct entry *member)
{
    return registry_find(engine, (struct job_key){member->key.number, JOB_WHOLE_ARRAY});
}

void array_count(struct engine *engine, const struct entry *member, enum job_attribute counter)
{
    if (member->key.index < 0)
        return;

    struct entry *array = array_of(engine, member);
    struct job *draft = job_edit(array->job);
    job_set_number(draft, counter, job_number(draft, counter) + 1);
    registry_change(engine, array, draft);
}

static void set_slot_held(struct engine *engine, struct entry *member, bool is_held)
{
    struct job *draft = job_edit(member->job);

    job_set(draft, JOB_SLOT_HELD, is_held ? "True" : NULL);
    review_settle_phase(draft, engine->now.wall);
    registry_change(engine, member, draft);
}

/* Whether the member is yet to run, and waits for the slot limit or not. */
static bool is_pending(const struct entry *member, bool is_held)
{
    return member && member->job && phase_is_pending(member->job->phase) &&
           job_flag(member->job, JOB_SLOT_HELD) == is_held;
}

static void keep_slot_limit(struct engine *engine, struct array *array, int64_t limit)
{
    for (; (!limit || array->unheld < limit) && array->first_held < array->members->len; array->first_held++)
        if (is_pending(array->members->pdata[array->first_held], true))
            set_slot_held(engine, array->members->pdata[array->first_held], false);
    /* The limit has been lowered. */
    for (guint i = array->members->len; limit && array->unheld > limit && i-- > 0;)
        if (is_pending(array->members->pdata[i], false))
            set_slot_held(engine, array->members->pdata[i], true);
}

void array_review(struct engine *engine, struct entry *entry)
{
    const struct job *job = entry->job;

    keep_slot_limit(engine, entry->array, job_number(job, JOB_ARRAY_SLOT_LIMIT));
    dependents_wake(engine, entry);
    if (entry->array->present > 0 &&
        job_number(job, JOB_ARRAY_SUCCEEDED) + job_number(job, JOB_ARRAY_FAILED) < job_number(job, JOB_ARRAY_SIZE))
        return;

    struct job *draft = job_edit(job);
    draft->phase = PHASE_COMPLETE;
    job_set_number(draft, JOB_COMP_TIME, engine->now.wall);
    registry_change(engine, entry, draft);
}
