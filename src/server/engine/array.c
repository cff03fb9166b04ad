/* Arrays: a job that never runs and stands for its members, with counters of how they have fared. */
#include "engine/engine_private.h"

static bool refuse_range(GError **error, const char *text)
{
    return refuse_because(error, PBSE_BAD_ARRAY_REQ, "\"%s\" is not a list of indexes from 0 to %d, such as 1-10,15%%2",
                          text, JOB_MAX_INDEX);
}

static bool parse_index(struct span text, uint32_t *index)
{
    return item_is_number(text) && (*index = item_number(text)) <= JOB_MAX_INDEX;
}

static gint compare_indexes(gconstpointer one, gconstpointer other)
{
    return *(const int32_t *)one - *(const int32_t *)other;
}

static bool add_range(GArray *indexes, struct span range)
{
    bool has_last = memchr(range.bytes, '-', range.length) != NULL;
    struct span start = SPAN("");
    uint32_t first, last;

    span_split(&range, '-', &start);
    if (!parse_index(start, &first) || !parse_index(has_last ? range : start, &last) || first > last ||
        indexes->len + (last - first) > JOB_MAX_INDEX)
        return false;
    for (; first <= last; first++)
        g_array_append_val(indexes, first);
    return true;
}

GArray *array_parse_request(const char *text, int64_t *slot_limit, GError **error)
{
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(int32_t));
    struct span ranges = {text, strcspn(text, "%")}, limit = span_of(text + ranges.length), range;
    bool is_valid = !span_take(&limit, SPAN("%")) || item_is_number(limit);

    *slot_limit = is_valid && limit.length ? item_number(limit) : 0;
    while (is_valid && span_split(&ranges, ',', &range))
        is_valid = add_range(indexes, range);
    g_array_sort(indexes, compare_indexes);
    for (guint i = 1; is_valid && i < indexes->len; i++)
        is_valid = g_array_index(indexes, int32_t, i) != g_array_index(indexes, int32_t, i - 1);
    return is_valid || refuse_range(error, text) ? g_steal_pointer(&indexes) : NULL;
}

bool array_check_slot_limit(const struct engine *engine, int64_t *slot_limit, GError **error)
{
    long most = config_number(engine->config, "max_slot_limit");

    if (most > 0 && *slot_limit > most)
        return refuse_because(error, PBSE_BAD_ARRAY_REQ, "max_slot_limit is %ld", most);
    if (most > 0 && *slot_limit == 0)
        *slot_limit = most;
    return true;
}

bool array_check(const struct engine *engine, const GArray *indexes, int64_t *slot_limit, GError **error)
{
    long most = config_number(engine->config, "max_job_array_size");

    if (indexes->len == 0)
        return refuse_because(error, PBSE_BAD_ARRAY_REQ, "the array has no members");
    if (most > 0 && indexes->len > most)
        return refuse_because(error, PBSE_BAD_ARRAY_REQ, "max_job_array_size is %ld", most);
    return array_check_slot_limit(engine, slot_limit, error);
}

static void append_index(struct job *draft, enum job_attribute attribute)
{
    const char *base = job_get(draft, attribute);
    g_autofree char *text = g_strdup_printf("%s-%d", base, draft->key.index);

    if (base && !g_str_has_suffix(base, "/dev/null"))
        job_set(draft, attribute, text);
}

static struct job *make_member(const struct job *model, const struct job *array, int32_t index)
{
    struct job *draft = job_edit(model);
    const char *dot = strchr(model->id, '.');

    job_set_id(draft, (struct job_key){model->key.number, index}, dot ? dot + 1 : "");
    job_join_array(draft, array);
    job_set(draft, JOB_VARIABLES, NULL);
    job_set(draft, JOB_ARRAY_REQUEST, NULL);
    job_set_number(draft, JOB_ARRAY_ID, index);
    if (g_strcmp0(job_get(draft, JOB_HOLD_TYPES), "n") == 0)
        job_set(draft, JOB_HOLD_TYPES, NULL);
    append_index(draft, JOB_NAME);
    append_index(draft, JOB_OUTPUT_PATH);
    append_index(draft, JOB_ERROR_PATH);
    return draft;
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
        struct job *member = make_member(model, entry->job, g_array_index(indexes, int32_t, i));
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
    depend_wake(engine, entry);
    if (entry->array->present > 0 &&
        job_number(job, JOB_ARRAY_SUCCEEDED) + job_number(job, JOB_ARRAY_FAILED) < job_number(job, JOB_ARRAY_SIZE))
        return;

    struct job *draft = job_edit(job);
    draft->phase = PHASE_COMPLETE;
    job_set_number(draft, JOB_COMP_TIME, engine->now.wall);
    registry_change(engine, entry, draft);
}
