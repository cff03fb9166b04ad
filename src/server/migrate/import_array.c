#include "jobs/job_array.h"
#include "migrate/importer.h"
#include "migrate/torque_job.h"

struct counts {
    int64_t size;
    int64_t slot_limit; /* below 1 if there is none */
    int64_t made;
    int64_t started;
    int64_t succeeded;
};

static bool read_counts(struct counts *counts, const struct torque_file *file, GError **error)
{
    return torque_file_number(file, "number_jobs", 0, JOB_MAX_INDEX + 1, &counts->size, error) &&
           torque_file_number(file, "slot_limit", INT32_MIN, INT32_MAX, &counts->slot_limit, error) &&
           torque_file_number(file, "number_cloned", 0, INT32_MAX, &counts->made, error) &&
           torque_file_number(file, "number_started", INT32_MIN, INT32_MAX, &counts->started, error) &&
           torque_file_number(file, "number_successful", INT32_MIN, INT32_MAX, &counts->succeeded, error);
}

static int compare_members(gconstpointer one, gconstpointer other)
{
    return (*(struct job *const *)one)->key.index - (*(struct job *const *)other)->key.index;
}

/* Leaves in `indexes` those that Torque had not come to. 6.1 makes members as asked, and saves the last one that it
 * made; 4.2 makes them in rising order, and counts them. */
static void drop_made(GArray *indexes, const struct torque_file *file, const struct counts *counts)
{
    int64_t last_made;
    guint made = 0;

    if (torque_file_number(file, "highest_id_created", -1, JOB_MAX_INDEX, &last_made, NULL)) {
        for (guint i = 0; i < indexes->len; i++)
            if (g_array_index(indexes, int, i) == last_made)
                made = i + 1;
    } else {
        job_array_sort_indexes(indexes);
    }
    g_array_remove_range(indexes, 0, (guint)MIN(MAX(made, counts->made), indexes->len));
}

static struct job *make_member(const struct job *model, const struct job *latest, int index)
{
    struct job *member = job_array_member(model, index);

    job_set(member, JOB_QTIME, job_get(model, JOB_CTIME));
    job_set(member, JOB_QUEUE_RANK, job_get(latest, JOB_QUEUE_RANK));
    /* The template keeps conditions that have long been met. */
    job_set(member, JOB_DEPEND, job_get(latest, JOB_DEPEND));
    member->phase = torque_job_pending_phase(member);
    return member;
}

static void add_unmade(GPtrArray *members, const struct job *model, const GArray *indexes)
{
    g_autofree bool *exists = g_new0(bool, JOB_MAX_INDEX + 1);
    const struct job *latest = model;

    for (guint i = 0; i < members->len; i++) {
        const struct job *member = members->pdata[i];
        exists[member->key.index] = true;
        if (job_number(member, JOB_QUEUE_RANK) >= job_number(latest, JOB_QUEUE_RANK) &&
            (!phase_is_over(member->phase) || job_get(member, JOB_EXEC_HOST)))
            latest = member;
    }
    for (guint i = 0; i < indexes->len; i++) {
        int index = g_array_index(indexes, int, i);
        if (!exists[index])
            g_ptr_array_add(members, job_freeze(make_member(model, latest, index)));
        exists[index] = true;
    }
}

/* Who gets a place under the slot limit first: those on nodes, those ready to run, and then the held. */
static int precedence(const struct job *member)
{
    if (phase_is_over(member->phase))
        return -1;
    if (phase_is_placed(member->phase))
        return 0;
    return member->phase == PHASE_HELD ? 2 : 1;
}

/* Torque 4 does not save these holds, so they are worked out afresh. One flag for each member. */
static bool *find_slot_holds(const GPtrArray *members, int64_t limit)
{
    bool *is_held = g_new0(bool, members->len);
    int64_t admitted = 0;

    for (int turn = 0; limit > 0 && turn <= 2; turn++)
        for (guint i = 0; i < members->len; i++)
            if (precedence(members->pdata[i]) == turn)
                is_held[i] = admitted++ >= limit && turn > 0;
    return is_held;
}

/* Torque's counters drift, so they are made to agree with the members that are left. */
static struct job *make_array(const struct job *model, const struct counts *counts, const GPtrArray *members)
{
    struct job *array = job_edit(model);
    int64_t size = MAX(counts->size, members->len), ended = size, succeeded = counts->succeeded, placed = 0,
            last_end = 0;
    int64_t failed = 0;

    for (guint i = 0; i < members->len; i++) {
        const struct job *member = members->pdata[i];
        ended -= !phase_is_over(member->phase);
        failed += phase_is_over(member->phase) && g_strcmp0(job_get(member, JOB_EXIT_STATUS), "0") != 0;
        placed += phase_is_placed(member->phase);
        succeeded -= member->phase == PHASE_EXITING && job_number(member, JOB_EXIT_STATUS) == 0;
        last_end = MAX(last_end, job_number(member, JOB_COMP_TIME));
    }
    succeeded = CLAMP(succeeded, 0, ended - failed);
    job_unset(array, JOB_DEPEND);
    job_set_number(array, JOB_ARRAY_SIZE, size);
    job_set_number(array, JOB_ARRAY_STARTED, CLAMP(counts->started, placed + succeeded, size));
    job_set_number(array, JOB_ARRAY_SUCCEEDED, succeeded);
    job_set_number(array, JOB_ARRAY_FAILED, ended - succeeded);
    if (counts->slot_limit > 0)
        job_set_number(array, JOB_ARRAY_SLOT_LIMIT, counts->slot_limit);
    array->phase = ended == size ? PHASE_COMPLETE : PHASE_QUEUED;
    if (ended == size)
        job_set_number(array, JOB_COMP_TIME, last_end);
    return job_freeze(array);
}

static struct job *join(const struct job *member, const struct job *array, bool is_slot_held)
{
    struct job *draft = job_edit(member);

    job_join_array(draft, array);
    job_set_number(draft, JOB_ARRAY_ID, member->key.index);
    if (is_slot_held) {
        job_set(draft, JOB_SLOT_HELD, "True");
        draft->phase = PHASE_HELD;
    }
    return job_freeze(draft);
}

bool import_array(const struct job *model, const struct torque_file *counters, GPtrArray *members, GPtrArray *jobs,
                  GError **error)
{
    struct counts counts = {0};
    int64_t first_slot_limit;
    g_autoptr(GArray) indexes =
        job_array_indexes(span_of(job_get(model, JOB_ARRAY_REQUEST)).bytes, &first_slot_limit, error);

    if (!indexes || !read_counts(&counts, counters, error))
        return false;
    drop_made(indexes, counters, &counts);
    if (!phase_is_over(model->phase))
        add_unmade(members, model, indexes);
    if (members->len == 0)
        return true;
    g_ptr_array_sort(members, compare_members);

    g_autofree bool *is_slot_held = find_slot_holds(members, counts.slot_limit);
    struct job *array = make_array(model, &counts, members);
    g_ptr_array_add(jobs, array);
    for (guint i = 0; i < members->len; i++)
        g_ptr_array_add(jobs, join(members->pdata[i], array, is_slot_held[i]));
    return true;
}
