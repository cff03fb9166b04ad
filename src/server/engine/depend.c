/* Dependencies. A job stores only what it still waits for; who waits for it is derived. */
#include "engine/engine_private.h"

enum outcome { OUTCOME_OPEN, OUTCOME_MET, OUTCOME_IMPOSSIBLE };

#define CONDITION(conditions, i) g_array_index((conditions).list, struct condition, i)

void depend_set(struct job *draft, const struct conditions *conditions)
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
    g_array_append_vals(its_own.list,
                        &(struct condition){condition.event, false, draft->key, 0, span_of(job_suffix(draft))}, 1);
    depend_set(changed, &its_own);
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
        condition->suffix = span_of(job_suffix(other->job));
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
    depend_set(draft, &conditions);
    for (guint i = 0; i < before->len; i++)
        hand_over(engine, draft, g_array_index(before, struct condition, i));
    return true;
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
        depend_set(draft, &conditions);
    }
    return NULL;
}

bool depend_is_open(const struct engine *engine, const struct condition *condition)
{
    return judge(engine, condition) == OUTCOME_OPEN;
}
