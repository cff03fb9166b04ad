/* Dependencies. A job stores only what it still waits for; who waits for it is derived. */
#include "engine/condition.h"
#include "engine/engine_private.h"

enum { MAX_SHOWN_DEPENDENTS = 256 };

enum outcome { OUTCOME_OPEN, OUTCOME_MET, OUTCOME_IMPOSSIBLE };

#define CONDITION(conditions, i) g_array_index((conditions).list, struct condition, i)

static struct span suffix_of(const struct job *job)
{
    const char *dot = strchr(job->id, '.');

    return span_of(dot ? dot + 1 : NULL);
}

static void set_conditions(struct job *draft, const struct conditions *conditions)
{
    g_autofree char *text = conditions_format(conditions);

    job_set(draft, JOB_DEPEND, text);
}

static bool may_be_waited_for(const struct entry *other, const struct job *draft, const struct condition *condition,
                              const struct admin_request *request, GError **error)
{
    if (!other || !job_answers_to(other->job, condition->suffix))
        return refuse(error, PBSE_BADDEPEND);
    if (draft->id && other->key.number == draft->key.number &&
        (other->key.index < 0 || other->key.index == draft->key.index))
        return refuse_because(error, PBSE_BADDEPEND, "a job cannot depend on itself");
    if (!condition->is_before)
        return true;

    auto_conditions its_own = {0};
    conditions_parse(&its_own, job_get(other->job, JOB_DEPEND), NULL);
    if (!target_is_allowed(request, other->job))
        return refuse_because(error, PBSE_PERM, "%s is another user's job", other->job->id);
    return (phase_is_pending(other->job->phase) && its_own.awaited > 0) ||
           refuse_because(error, PBSE_BADDEPEND, "%s does not wait for others by depend=on:N", other->job->id);
}

/* A before* condition of `draft` becomes an after* condition of the job that it names. */
static void hand_over(struct engine *engine, const struct job *draft, struct condition condition)
{
    struct entry *other = registry_find(engine, condition.key);
    struct job *changed = job_edit(other->job);
    auto_conditions its_own = {0};

    conditions_parse(&its_own, job_get(changed, JOB_DEPEND), NULL);
    its_own.awaited -= its_own.awaited > 0;
    g_array_append_vals(its_own.list, &(struct condition){condition.event, false, draft->key, 0, suffix_of(draft)}, 1);
    set_conditions(changed, &its_own);
    registry_change(engine, other, changed);
}

bool depend_register(struct engine *engine, struct job *draft, const struct admin_request *request, bool is_final,
                     GError **error)
{
    auto_conditions conditions = {0};

    if (!conditions_parse(&conditions, job_get(draft, JOB_DEPEND), error))
        return false;
    for (guint i = 0; i < conditions.list->len; i++) {
        struct condition *condition = &CONDITION(conditions, i);
        const struct entry *other = registry_find(engine, condition->key);
        if (!may_be_waited_for(other, draft, condition, request, error))
            return false;
        condition->suffix = suffix_of(other->job);
    }
    if (!is_final)
        return true;

    g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(struct condition));
    for (guint i = conditions.list->len; i-- > 0;) {
        if (CONDITION(conditions, i).is_before) {
            g_array_append_val(before, CONDITION(conditions, i));
            g_array_remove_index(conditions.list, i);
        }
    }
    set_conditions(draft, &conditions);
    for (guint i = 0; i < before->len; i++)
        hand_over(engine, draft, g_array_index(before, struct condition, i));
    return true;
}

void depend_index(struct engine *engine, struct entry *entry, const char *text, bool is_added)
{
    auto_conditions conditions = {0};

    if (!text)
        return;
    conditions_parse(&conditions, text, NULL);
    for (guint i = 0; i < conditions.list->len; i++) {
        const struct job_key *key = &CONDITION(conditions, i).key;
        GHashTable *waiting = g_hash_table_lookup(engine->dependents, key);
        struct entry *awaited = registry_find(engine, *key);

        if (is_added && !waiting)
            g_hash_table_insert(engine->dependents, g_memdup2(key, sizeof(*key)),
                                waiting = g_hash_table_new(NULL, NULL));
        if (is_added)
            g_hash_table_add(waiting, entry);
        else if (waiting && g_hash_table_remove(waiting, entry) && g_hash_table_size(waiting) == 0)
            g_hash_table_remove(engine->dependents, key);
        if (awaited)
            registry_note_dependents(engine, awaited);
    }
}

static enum outcome judge_by_members(const struct job *array, const struct condition *condition)
{
    int64_t size = job_number(array, JOB_ARRAY_SIZE), succeeded = job_number(array, JOB_ARRAY_SUCCEEDED);
    int64_t failed = job_number(array, JOB_ARRAY_FAILED), unfinished = size - succeeded - failed;
    int64_t reached[] = {[EVENT_START] = job_number(array, JOB_ARRAY_STARTED),
                         [EVENT_OK] = succeeded,
                         [EVENT_NOT_OK] = failed,
                         [EVENT_ANY] = succeeded + failed};
    /* As in Torque, one member is enough to have started or failed. */
    bool takes_one = condition->event == EVENT_START || condition->event == EVENT_NOT_OK;
    int64_t needed = condition->members ? MIN(condition->members, size) : takes_one ? 1 : size;

    if (reached[condition->event] >= needed)
        return OUTCOME_MET;
    return reached[condition->event] + unfinished < needed ? OUTCOME_IMPOSSIBLE : OUTCOME_OPEN;
}

static enum outcome judge(const struct engine *engine, const struct condition *condition)
{
    const struct entry *other = registry_find(engine, condition->key);

    if (!other)
        return condition->event == EVENT_ANY ? OUTCOME_MET : OUTCOME_IMPOSSIBLE;
    if (other->key.index == JOB_WHOLE_ARRAY)
        return judge_by_members(other->job, condition);
    if (condition->event == EVENT_START && job_number(other->job, JOB_START_COUNT) > 0)
        return OUTCOME_MET;
    if (!phase_is_over(other->job->phase))
        return OUTCOME_OPEN;
    return condition->event == EVENT_ANY ||
                   condition->event == (job_has_succeeded(other->job) ? EVENT_OK : EVENT_NOT_OK)
               ? OUTCOME_MET
               : OUTCOME_IMPOSSIBLE;
}

char *depend_evaluate(const struct engine *engine, struct job *draft)
{
    auto_conditions conditions = {0};
    guint open = 0;

    /* Text that cannot be read holds the job until it is altered. */
    if (!conditions_parse(&conditions, job_get(draft, JOB_DEPEND), NULL))
        return NULL;
    for (guint i = 0; i < conditions.list->len; i++) {
        struct condition condition = CONDITION(conditions, i);
        enum outcome outcome = judge(engine, &condition);
        if (outcome == OUTCOME_OPEN)
            CONDITION(conditions, open++) = condition;
        if (outcome == OUTCOME_IMPOSSIBLE) {
            g_autofree char *suffix = span_copy(condition.suffix);
            g_autofree char *id = job_id_format(condition.key, suffix);
            return g_strdup_printf("Job %s deleted because its dependency of job %s can never be satisfied", draft->id,
                                   id);
        }
    }
    if (open < conditions.list->len) {
        g_array_set_size(conditions.list, open);
        set_conditions(draft, &conditions);
    }
    return NULL;
}

static void wake_one(gpointer entry, gpointer same G_GNUC_UNUSED, gpointer engine)
{
    registry_review_soon(engine, entry);
}

void depend_wake(struct engine *engine, const struct entry *entry)
{
    GHashTable *waiting = g_hash_table_lookup(engine->dependents, &entry->key);

    if (waiting)
        g_hash_table_foreach(waiting, wake_one, engine);
}

static gint compare_conditions(gconstpointer one, gconstpointer other)
{
    const struct condition *a = one, *b = other;

    if (a->event != b->event)
        return (int)a->event - (int)b->event;
    return a->key.number != b->key.number ? (a->key.number < b->key.number ? -1 : 1) : a->key.index - b->key.index;
}

static void add_reverse(struct conditions *shown, const struct job *dependent, struct job_key key)
{
    auto_conditions conditions = {0};

    conditions_parse(&conditions, job_get(dependent, JOB_DEPEND), NULL);
    for (guint i = 0; i < conditions.list->len; i++)
        if (job_key_equal(CONDITION(conditions, i).key, key))
            g_array_append_vals(
                shown->list,
                &(struct condition){CONDITION(conditions, i).event, true, dependent->key, 0, suffix_of(dependent)}, 1);
}

void depend_show_dependents(struct engine *engine, struct entry *entry)
{
    GHashTable *waiting = g_hash_table_lookup(engine->dependents, &entry->key);
    auto_conditions shown = {0};
    GHashTableIter each;
    gpointer dependent;

    /* As in Torque, a job that has ended keeps the list that it had. */
    if (phase_is_over(entry->job->phase))
        return;
    conditions_parse(&shown, NULL, NULL);
    if (waiting)
        g_hash_table_iter_init(&each, waiting);
    while (waiting && shown.list->len < MAX_SHOWN_DEPENDENTS && g_hash_table_iter_next(&each, &dependent, NULL))
        add_reverse(&shown, ((const struct entry *)dependent)->job, entry->key);
    g_array_sort(shown.list, compare_conditions);

    struct job *live = entry->live ? job_edit(entry->live) : job_new();
    set_conditions(live, &shown);
    registry_set_live(engine, entry, live);
}
