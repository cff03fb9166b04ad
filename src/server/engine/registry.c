/* Each version of a job passes through `install`, which keeps all that is derived from jobs. So nothing can drift, and
 * a failed commit is undone by installing the old versions again. */
#include "engine/engine_private.h"
#include "jobs/job_store.h"

static void entry_free(gpointer data)
{
    struct entry *entry = data;

    job_unref(entry->job);
    job_unref(entry->committed);
    job_unref(entry->live);
    if (entry->alarm)
        g_sequence_remove(entry->alarm);
    if (entry->key.index == JOB_WHOLE_ARRAY) {
        g_ptr_array_unref(entry->array->members);
        g_free(entry->array);
    }
    g_free(entry->supervision);
    g_free(entry);
}

void registry_init(struct engine *engine)
{
    engine->entries = g_hash_table_new_full(job_key_hash, job_keys_equal, entry_free, NULL);
    engine->census = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    engine->dependents = dependents_new();
    engine->alarms = g_sequence_new(NULL);
    engine->changed = g_ptr_array_new();
    engine->reposted = g_ptr_array_new();
    engine->expired = g_ptr_array_new();
}

void registry_clear(struct engine *engine)
{
    g_hash_table_unref(engine->entries);
    g_hash_table_unref(engine->census);
    g_hash_table_unref(engine->dependents);
    g_sequence_free(engine->alarms);
    g_queue_clear(&engine->to_review);
    g_ptr_array_unref(engine->changed);
    g_ptr_array_unref(engine->reposted);
    g_ptr_array_unref(engine->expired);
}

struct entry *registry_find(const struct engine *engine, struct job_key key)
{
    struct entry *entry = g_hash_table_lookup(engine->entries, &key);

    return entry && entry->job ? entry : NULL;
}

static struct entry *find_by_id(const struct engine *engine, struct span id, bool (*agree)(struct span, struct span))
{
    struct job_key key;
    struct span suffix;
    struct entry *entry = job_id_parse(id, &key, &suffix) ? registry_find(engine, key) : NULL;

    return entry && agree(span_of(job_suffix(entry->job)), suffix) ? entry : NULL;
}

struct entry *registry_find_id(const struct engine *engine, struct span id)
{
    return find_by_id(engine, id, job_suffixes_agree);
}

struct entry *registry_find_for_mom(const struct engine *engine, struct span id)
{
    return find_by_id(engine, id, job_suffixes_match);
}

static char *census_key(const char *queue, struct span user)
{
    return g_strdup_printf("%s %.*s", queue ? queue : "", SPAN_ARGS(user));
}

unsigned registry_count(void *data, const char *queue, const char *user)
{
    const struct engine *engine = data;
    g_autofree char *key = census_key(queue, span_of(user));
    const int *count = g_hash_table_lookup(engine->census, key);

    return count ? (unsigned)*count : 0;
}

/* The queue that the job counts in, or NULL. */
static const char *counted_queue(const struct job *job)
{
    return job && !phase_is_over(job->phase) && job->key.index != JOB_WHOLE_ARRAY ? job_get(job, JOB_QUEUE) : NULL;
}

static void count_in_census(struct engine *engine, const struct job *job, int change)
{
    for (int which = 0; counted_queue(job) && which < 4; which++) {
        g_autofree char *key =
            census_key(which & 1 ? counted_queue(job) : NULL, which & 2 ? job_owner_name(job) : SPAN(""));
        int *count = g_hash_table_lookup(engine->census, key);
        if (!count)
            g_hash_table_insert(engine->census, g_strdup(key), count = g_new0(int, 1));
        if ((*count += change) == 0)
            g_hash_table_remove(engine->census, key);
    }
}

static const char *awaited(const struct job *job)
{
    return job && phase_is_pending(job->phase) ? job_get(job, JOB_DEPEND) : NULL;
}

static void count_in_array(struct entry *entry, const struct job *job, int change)
{
    struct array *array = entry->array;

    if (!job || entry->key.index < 0)
        return;
    array->present += (guint)change;
    if (!phase_is_over(job->phase) && job_flag(job, JOB_SLOT_HELD))
        array->first_held = MIN(array->first_held, entry->place_in_array);
    else if (!phase_is_over(job->phase))
        array->unheld += (guint)change;
}

static void begin_supervision(struct engine *engine, struct entry *entry)
{
    if (!entry->supervision)
        entry->supervision = g_new(struct supervision, 1);
    *entry->supervision = (struct supervision){.number = ++engine->last_supervision, .heard_at = engine->now.wall};
}

static bool is_ready(const struct job *job)
{
    return job && job->phase == PHASE_QUEUED && !job_get(job, JOB_RETRY_AT);
}

/* Takes over the reference to `job`, which may be NULL, and returns that to the version before. */
static struct job *install(struct engine *engine, struct entry *entry, struct job *job)
{
    struct job *old = entry->job;

    machines_replace_job(engine->machines, old, job);
    scheduler_replace_job(engine->scheduler, old, job);
    if (g_strcmp0(counted_queue(old), counted_queue(job)) != 0) {
        count_in_census(engine, old, -1);
        count_in_census(engine, job, 1);
    }
    if (g_strcmp0(awaited(old), awaited(job)) != 0)
        dependents_change(engine, entry, awaited(old), awaited(job));
    count_in_array(entry, old, -1);
    count_in_array(entry, job, 1);
    if (job && phase_is_placed(job->phase) && !(old && phase_is_placed(old->phase)))
        begin_supervision(engine, entry);

    engine->may_start_more = true;
    if (is_ready(job) && !is_ready(old))
        engine->scheduler_call = SCHEDULE_NEW_JOB;
    else if (old && phase_is_placed(old->phase) &&
             !(job && (phase_is_placed(job->phase) || job_get(job, JOB_RETRY_AT))))
        engine->scheduler_call = SCHEDULE_JOB_ENDED;
    entry->job = job;
    return old;
}

static struct entry *entry_for(struct engine *engine, struct job_key key)
{
    struct entry *entry = g_hash_table_lookup(engine->entries, &key);

    if (entry)
        return entry;
    entry = g_new0(struct entry, 1);
    entry->key = key;
    if (key.index == JOB_WHOLE_ARRAY) {
        entry->array = g_new0(struct array, 1);
        entry->array->members = g_ptr_array_new();
    } else if (key.index >= 0) {
        entry->array = array_of(engine, entry)->array;
        entry->place_in_array = entry->array->members->len;
        g_ptr_array_add(entry->array->members, entry);
    }
    g_hash_table_add(engine->entries, entry);
    return entry;
}

static void repost(struct engine *engine, struct entry *entry)
{
    if (!entry->is_reposted)
        g_ptr_array_add(engine->reposted, entry);
    entry->is_reposted = true;
}

void registry_load(struct engine *engine, struct job *job)
{
    struct entry *entry = entry_for(engine, job->key);

    install(engine, entry, job);
    engine->last_rank = MAX(engine->last_rank, job_number(job, JOB_QUEUE_RANK));
    entry->has_new_dependents = g_hash_table_contains(engine->dependents, &entry->key);
    repost(engine, entry);
    registry_review_soon(engine, entry);
}

static void replace(struct engine *engine, struct entry *entry, struct job *job)
{
    struct job *old = install(engine, entry, job);

    if (entry->is_changed) {
        job_unref(old);
        return;
    }
    entry->is_changed = true;
    entry->committed = old;
    g_ptr_array_add(engine->changed, entry);
    repost(engine, entry);
}

void registry_change(struct engine *engine, struct entry *entry, struct job *draft)
{
    enum job_phase from = entry->job ? entry->job->phase : PHASE_NEW;

    if (!phase_may_become(from, draft->phase))
        g_error("job %s cannot go from %s to %s", draft->id, phases[from].name, phases[draft->phase].name);
    job_set_number(draft, JOB_MTIME, engine->now.wall);
    replace(engine, entry, job_freeze(draft));
    registry_review_soon(engine, entry);
}

struct entry *registry_add(struct engine *engine, struct job *draft)
{
    struct entry *entry = entry_for(engine, draft->key);

    job_set_number(draft, JOB_QUEUE_RANK, ++engine->last_rank);
    entry->has_new_dependents = g_hash_table_contains(engine->dependents, &entry->key);
    registry_change(engine, entry, draft);
    return entry;
}

void registry_purge_soon(struct engine *engine, struct entry *entry)
{
    g_ptr_array_add(engine->expired, entry);
}

bool registry_purge_expired(struct engine *engine)
{
    guint count = engine->expired->len;

    for (guint i = 0; i < count; i++) {
        struct entry *entry = engine->expired->pdata[i];
        if (entry->job && entry->key.index >= 0)
            registry_review_soon(engine, array_of(engine, entry));
        if (entry->job)
            replace(engine, entry, NULL);
    }
    g_ptr_array_set_size(engine->expired, 0);
    return count > 0;
}

void registry_set_live(struct engine *engine, struct entry *entry, struct job *live)
{
    job_unref(entry->live);
    entry->live = live->field_count ? job_freeze(live) : NULL;
    if (!entry->live)
        job_unref(live);
    repost(engine, entry);
}

void registry_note_dependents(struct engine *engine, struct entry *entry)
{
    entry->has_new_dependents = true;
    repost(engine, entry);
}

void registry_review_soon(struct engine *engine, struct entry *entry)
{
    if (!entry->awaits_review)
        g_queue_push_tail(&engine->to_review, entry);
    entry->awaits_review = true;
}

static gint compare_due(gconstpointer one, gconstpointer other, gpointer unused G_GNUC_UNUSED)
{
    const struct entry *a = one, *b = other;

    return (a->due > b->due) - (a->due < b->due);
}

void registry_review_at(struct engine *engine, struct entry *entry, time_t due)
{
    if (entry->alarm && entry->due == due)
        return;
    g_clear_pointer(&entry->alarm, g_sequence_remove);
    entry->due = due;
    if (due)
        entry->alarm = g_sequence_insert_sorted(engine->alarms, entry, compare_due, NULL);
}

void registry_review_early(struct engine *engine)
{
    GSequenceIter *alarm = g_sequence_get_begin_iter(engine->alarms);

    for (; !g_sequence_iter_is_end(alarm); alarm = g_sequence_iter_next(alarm))
        registry_review_soon(engine, g_sequence_get(alarm));
}

struct entry *registry_next_to_review(struct engine *engine)
{
    struct entry *entry;

    while (!g_sequence_is_empty(engine->alarms) &&
           (entry = g_sequence_get(g_sequence_get_begin_iter(engine->alarms)))->due <= engine->now.wall) {
        registry_review_at(engine, entry, 0);
        registry_review_soon(engine, entry);
    }
    while ((entry = g_queue_pop_head(&engine->to_review))) {
        entry->awaits_review = false;
        if (entry->job)
            break;
    }
    return entry;
}

void registry_store_changes(struct engine *engine)
{
    for (guint i = 0; i < engine->changed->len; i++) {
        const struct entry *entry = engine->changed->pdata[i];
        if (entry->job)
            job_store_put(engine->batch, entry->job);
        else
            job_store_delete(engine->batch, entry->key);
    }
}

static void settle_change(struct engine *engine, struct entry *entry, bool was_committed)
{
    struct job *unused = g_steal_pointer(&entry->committed);

    entry->is_changed = false;
    if (!was_committed) {
        unused = install(engine, entry, unused);
        /* Not at once: the store needs time to recover. */
        registry_review_at(engine, entry, engine->now.wall + 1);
    }
    job_unref(unused);
    if (!(entry->job && phase_is_placed(entry->job->phase)))
        g_clear_pointer(&entry->supervision, g_free);
}

static void forget(struct engine *engine, struct entry *entry)
{
    board_remove(engine->world.board, entry->key);
    if (entry->key.index >= 0)
        entry->array->members->pdata[entry->place_in_array] = NULL;
    g_hash_table_remove(engine->entries, entry);
}

void registry_end_round(struct engine *engine, bool was_committed)
{
    GPtrArray *reposted = engine->reposted;
    g_autoptr(GPtrArray) purged_arrays = g_ptr_array_new();

    for (guint i = 0; i < engine->changed->len; i++)
        settle_change(engine, engine->changed->pdata[i], was_committed);
    g_ptr_array_set_size(engine->changed, 0);

    /* A new array comes before its members here; a purged one must go after them. */
    for (guint i = 0; i < reposted->len; i++) {
        struct entry *entry = reposted->pdata[i];
        if (entry->job && entry->has_new_dependents)
            dependents_show(engine, entry);
        entry->is_reposted = entry->has_new_dependents = false;
        if (entry->job)
            board_post(engine->world.board, entry->job, entry->live);
        else if (entry->key.index == JOB_WHOLE_ARRAY)
            g_ptr_array_add(purged_arrays, entry);
        else
            forget(engine, entry);
    }
    g_ptr_array_set_size(reposted, 0);
    for (guint i = 0; i < purged_arrays->len; i++)
        forget(engine, purged_arrays->pdata[i]);
}
