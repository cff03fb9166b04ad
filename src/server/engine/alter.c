/* qalter, qhold, qrls, qmove and qorder. */
#include "engine/engine_private.h"

/* Changes a draft as the request asks. */
typedef bool draft_change(struct engine *engine, struct job *draft, const struct admin_request *request,
                          GError **error);

static bool has_same_fields(const struct job *one, const struct job *other)
{
    if (one->field_count != other->field_count || one->phase != other->phase)
        return false;
    for (const struct job_field *a = one->fields, *b = other->fields; a < one->fields + one->field_count; a++, b++)
        if (a->attribute != b->attribute || a->is_default != b->is_default || strcmp(a->value, b->value) != 0 ||
            g_strcmp0(job_field_resource(a), job_field_resource(b)) != 0)
            return false;
    return true;
}

static void keep(struct engine *engine, struct entry *entry, struct job *draft)
{
    if (phase_is_pending(draft->phase) && entry->key.index != JOB_WHOLE_ARRAY)
        review_settle_phase(draft, engine->now.wall);
    /* Schedulers repeat themselves, and that need not cost a sync. */
    if (has_same_fields(draft, entry->job))
        job_unref(draft);
    else
        registry_change(engine, entry, draft);
}

static bool change_one(struct engine *engine, struct entry *entry, const struct admin_request *request,
                       draft_change *change, GError **error)
{
    auto_job *draft = job_edit(entry->job);

    if (phase_is_over(draft->phase))
        return target_refuse_phase(entry, error);
    if (!change(engine, draft, request, error))
        return false;
    keep(engine, entry, g_steal_pointer(&draft));
    return true;
}

/* Of an array, those members are changed that can be; it fails only if none can. */
static bool change_all(struct engine *engine, struct entry *entry, const struct admin_request *request,
                       draft_change *change, GError **error)
{
    g_autoptr(GPtrArray) entries = target_expand(engine, entry, request, error);
    g_autoptr(GError) first_error = NULL;
    bool has_changed = false;

    for (guint i = 0; entries && i < entries->len; i++)
        has_changed |= change_one(engine, entries->pdata[i], request, change, first_error ? NULL : &first_error);
    if (entries && !has_changed)
        g_propagate_error(error, g_steal_pointer(&first_error));
    return has_changed;
}

static bool apply_attributes(struct engine *engine, struct job *draft, const struct admin_request *request,
                             GError **error)
{
    const char *old_depend = job_get(draft, JOB_DEPEND);
    const struct entry *named = registry_find_id(engine, span_of(request->batch->name));
    unsigned copies = named->key.index == JOB_WHOLE_ARRAY ? named->array->present : 1;

    if (!admission_alter(engine->config, draft, request->batch->attributes, request->privilege, error) ||
        !submit_check_size(draft, copies, error))
        return false;
    return g_strcmp0(old_depend, job_get(draft, JOB_DEPEND)) == 0 ||
           depend_register(engine, draft, request, true, error);
}

static void take_altered(struct engine *engine, struct entry *entry, struct errand *errand)
{
    g_autoptr(GError) error = NULL;

    if (errand->call.failure || errand->call.answer.code != 0)
        return;
    change_one(engine, entry, errand->request, apply_attributes, &error);
    outbox_answer(engine, g_steal_pointer(&errand->request), error);
}

/* What the mom must hear of a change from `job` to `draft`. */
static GPtrArray *changes_for_mom(const struct job *job, const struct job *draft)
{
    GPtrArray *changes = attribute_list_new();

    for (const struct job_field *field = draft->fields; field < draft->fields + draft->field_count; field++) {
        const char *resource = job_field_resource(field);
        const struct job_field *old = job_find(job, field->attribute, resource);
        bool is_acted_on = resource ? field->attribute == JOB_RESOURCES && dispatch_mom_knows_resource(resource) &&
                                          strcmp(resource, "neednodes") != 0
                                    : field->attribute == JOB_OUTPUT_PATH || field->attribute == JOB_ERROR_PATH;
        if (is_acted_on && (!old || strcmp(old->value, field->value) != 0))
            attribute_list_add(changes, job_attributes[field->attribute].name.bytes, resource, field->value,
                               ATTRIBUTE_SET);
    }
    return changes;
}

/* It is stored once the mom has agreed. */
static bool alter_placed(struct engine *engine, struct entry *entry, struct admin_request *request, GError **error)
{
    auto_job *draft = job_edit(entry->job);

    if (!apply_attributes(engine, draft, request, error))
        return false;

    g_autoptr(GPtrArray) changes = changes_for_mom(entry->job, draft);
    if (changes->len == 0) {
        keep(engine, entry, g_steal_pointer(&draft));
        outbox_answer(engine, request, NULL);
        return true;
    }

    struct errand *errand = errand_for_job(engine, entry, take_altered, request);
    errand->is_in_vain_without_job = true;
    mom_errand_add(&errand->call, (struct batch_request){.type = BATCH_MODIFY_JOB,
                                                         .command = BATCH_SET,
                                                         .object = BATCH_JOB,
                                                         .name = (char *)entry->job->id,
                                                         .attributes = changes});
    return true;
}

static bool alter_member(struct engine *engine, struct job *draft, const struct admin_request *request, GError **error)
{
    return (phase_is_pending(draft->phase) ||
            refuse_because(error, PBSE_BADSTATE, "a running member is altered by its own id")) &&
           apply_attributes(engine, draft, request, error);
}

static bool alter_array(struct engine *engine, struct entry *entry, const struct admin_request *request, GError **error)
{
    const char *range = target_option(request, "array_range=");
    const char *limit = range ? strchr(range, '%') : NULL;
    int64_t slot_limit = 0;

    if (limit) {
        g_autoptr(GArray) none = job_array_indexes(limit, &slot_limit, error);
        if (!none || !array_check_slot_limit(engine, &slot_limit, error))
            return false;
    }
    if (request->batch->attributes->len > 0 && !change_all(engine, entry, request, alter_member, error))
        return false;

    struct job *draft = job_edit(entry->job);
    /* The array shows what its members have, but for the variables that they share with it. */
    if (!range && admission_alter(engine->config, draft, request->batch->attributes, request->privilege, NULL)) {
        job_set(draft, JOB_VARIABLES, job_get(entry->job, JOB_VARIABLES));
        job_set(draft, JOB_DEPEND, NULL);
    } else {
        job_unref(draft);
        draft = job_edit(entry->job);
    }
    if (limit)
        job_set_number(draft, JOB_ARRAY_SLOT_LIMIT, slot_limit);
    keep(engine, entry, draft);
    return true;
}

bool alter_serve(struct engine *engine, struct admin_request *request, GError **error)
{
    struct entry *entry = target_find(engine, request, request->batch->name, error);

    if (!entry)
        return false;
    if (phase_is_placed(entry->job->phase))
        return alter_placed(engine, entry, request, error);
    if (entry->key.index == JOB_WHOLE_ARRAY && !phase_is_over(entry->job->phase)
            ? !alter_array(engine, entry, request, error)
            : !change_one(engine, entry, request, apply_attributes, error))
        return false;
    if (request->batch->attributes->len != 1 || !attribute_list_find(request->batch->attributes, "comment"))
        outbox_log(engine, entry->job->id, "Job Modified at request of %s", request->author);
    outbox_answer(engine, request, NULL);
    return true;
}

static bool apply_holds(struct engine *engine G_GNUC_UNUSED, struct job *draft, const struct admin_request *request,
                        GError **error)
{
    const char *holds = attribute_list_find(request->batch->attributes, "Hold_Types");
    bool is_release = request->batch->type == BATCH_RELEASE_JOB;

    if (!holds)
        return refuse_because(error, PBSE_IVALREQ, "the request has no Hold_Types");
    if (!admission_hold(draft, holds, is_release, request->privilege, error))
        return false;
    /* A dependency shows as a system hold, and goes with it. */
    if (is_release && strchr(holds, 's'))
        job_set(draft, JOB_DEPEND, NULL);
    return true;
}

/* Serves a request that changes a job, or an array together with its members. */
static bool serve_change(struct engine *engine, struct admin_request *request, draft_change *change, const char *deed,
                         GError **error)
{
    struct entry *entry = target_find(engine, request, request->batch->name, error);

    if (!entry || !change_all(engine, entry, request, change, error))
        return false;
    if (entry->key.index == JOB_WHOLE_ARRAY && !target_option(request, "array_range="))
        change_one(engine, entry, request, change, NULL);
    outbox_log(engine, entry->job->id, "%s at request of %s", deed, request->author);
    outbox_answer(engine, request, NULL);
    return true;
}

bool alter_serve_hold(struct engine *engine, struct admin_request *request, GError **error)
{
    return serve_change(engine, request, apply_holds,
                        request->batch->type == BATCH_HOLD_JOB ? "Holds set" : "Holds released", error);
}

static bool apply_move(struct engine *engine, struct job *draft, const struct admin_request *request, GError **error)
{
    struct census census = submit_census(engine, draft->key.index == JOB_WHOLE_ARRAY ? 0 : 1);

    if (!phase_is_pending(draft->phase))
        return refuse_because(error, PBSE_BADSTATE, "a running job cannot be moved");
    if (!admission_enqueue(engine->config, draft, request->batch->text, request->privilege, &census, error))
        return false;
    job_set_number(draft, JOB_QTIME, engine->now.wall);
    outbox_account(engine, ACCOUNT_QUEUED, draft, NULL);
    return true;
}

bool alter_serve_move(struct engine *engine, struct admin_request *request, GError **error)
{
    return serve_change(engine, request, apply_move, "Job moved", error);
}

static bool check_orderable(const struct entry *entry, GError **error)
{
    if (entry->key.index == JOB_WHOLE_ARRAY)
        return refuse_because(error, PBSE_IVALREQ, "an array is ordered a member at a time");
    return phase_is_pending(entry->job->phase) || target_refuse_phase(entry, error);
}

/* The draft takes the rank of `other`, and its queue. */
static bool take_place(struct engine *engine, struct job *draft, const struct job *other,
                       const struct admin_request *request, GError **error)
{
    struct census census = submit_census(engine, 0);
    const char *queue = job_get(other, JOB_QUEUE);

    job_set(draft, JOB_QUEUE_RANK, job_get(other, JOB_QUEUE_RANK));
    return g_strcmp0(job_get(draft, JOB_QUEUE), queue) == 0 ||
           admission_enqueue(engine->config, draft, queue, request->privilege, &census, error);
}

bool alter_serve_order(struct engine *engine, struct admin_request *request, GError **error)
{
    struct entry *one = target_find(engine, request, request->batch->name, error);
    struct entry *other = one ? target_find(engine, request, request->batch->text, error) : NULL;

    if (!other || !check_orderable(one, error) || !check_orderable(other, error))
        return false;

    auto_job *first = job_edit(one->job);
    auto_job *second = job_edit(other->job);
    if (!take_place(engine, first, other->job, request, error) || !take_place(engine, second, one->job, request, error))
        return false;
    keep(engine, one, g_steal_pointer(&first));
    keep(engine, other, g_steal_pointer(&second));
    outbox_answer(engine, request, NULL);
    return true;
}
