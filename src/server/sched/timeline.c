#include "sched/timeline.h"

#include "sched/backlog.h"

struct stay {
    int64_t end;
    const struct job *job;
    struct account *account; /* NULL if it is suspended */
    struct load load;
};

struct timeline {
    struct machines *machines;
    struct quotas *quotas;
    GSequence *stays;
    GHashTable *positions; /* by job */
};

struct timeline *timeline_new(struct machines *machines, struct quotas *quotas)
{
    struct timeline *timeline = g_new(struct timeline, 1);

    *timeline = (struct timeline){machines, quotas, g_sequence_new(g_free), g_hash_table_new(NULL, NULL)};
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    g_hash_table_unref(timeline->positions);
    g_sequence_free(timeline->stays);
    g_free(timeline);
}

int64_t end_of(int64_t start, int64_t walltime)
{
    int64_t end;

    return walltime <= 0 || walltime == NEVER || __builtin_add_overflow(start, walltime, &end) ? NEVER : end;
}

static int64_t expected_end(const struct job *job, time_t now)
{
    if (job->phase == PHASE_SUSPENDED || job->phase == PHASE_EXITING)
        return job->phase == PHASE_EXITING ? 0 : NEVER;
    return end_of(job_get(job, JOB_START_TIME) ? job_number(job, JOB_START_TIME) : now,
                  job_resource_seconds(job, "walltime"));
}

/* The oldest of those without an end are the likeliest to end first. */
static int compare_stays(gconstpointer one, gconstpointer other, G_GNUC_UNUSED gpointer data)
{
    const struct stay *a = one, *b = other;

    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return turn_compare(&(struct turn){.key = a->job->key}, &(struct turn){.key = b->job->key});
}

void timeline_add(struct timeline *timeline, const struct job *job)
{
    struct stay *stay = g_new(struct stay, 1);
    auto_demand demand = {0};

    *stay = (struct stay){.end = expected_end(job, timeline->machines->now), .job = job};
    if (phase_holds_slots(job->phase)) {
        if (demand_of_job(job, &demand, NULL))
            stay->load = load_of(&demand, demand_slot_memory_kb(job, demand.slots));
        stay->account = account_open(timeline->quotas, job);
        account_charge(stay->account, &stay->load, 1);
    }
    g_hash_table_insert(timeline->positions, (gpointer)job,
                        g_sequence_insert_sorted(timeline->stays, stay, compare_stays, NULL));
}

void timeline_remove(struct timeline *timeline, const struct job *job)
{
    GSequenceIter *position;

    if (!g_hash_table_steal_extended(timeline->positions, job, NULL, (gpointer *)&position))
        return;

    struct stay *stay = g_sequence_get(position);
    if (stay->account) {
        account_charge(stay->account, &stay->load, -1);
        account_close(timeline->quotas, stay->account);
    }
    g_sequence_remove(position);
}

void timeline_pass_on(struct timeline *timeline, const struct job *old, const struct job *job)
{
    GSequenceIter *position = g_hash_table_lookup(timeline->positions, old);

    ((struct stay *)g_sequence_get(position))->job = job;
    g_hash_table_remove(timeline->positions, old);
    g_hash_table_insert(timeline->positions, (gpointer)job, position);
}

/* A future in which the first so many jobs have ended. */
struct future {
    struct machines *machines;
    GPtrArray *stays; /* the first ones, as far as they have been looked at */
    GSequenceIter *next;
    unsigned ended;
};

static const struct stay *stay_at(const struct future *future, unsigned index)
{
    return future->stays->pdata[index];
}

static void travel(struct future *future, unsigned ended)
{
    for (; future->stays->len < ended; future->next = g_sequence_iter_next(future->next))
        g_ptr_array_add(future->stays, g_sequence_get(future->next));
    while (future->ended < ended)
        machines_suppose(future->machines, stay_at(future, future->ended++)->job, true);
    while (future->ended > ended)
        machines_suppose(future->machines, stay_at(future, --future->ended)->job, false);
}

static bool fits_after(struct future *future, const struct search *search, unsigned ended)
{
    travel(future, ended);
    return fit_exists(future->machines, search);
}

/* Doubles and then halves its steps, so that the work follows the answer and not the number of jobs. */
static unsigned fewest_ends(struct future *future, const struct search *search, unsigned all)
{
    unsigned too_few = 0, enough = MIN(1, all);

    while (enough < all && !fits_after(future, search, enough)) {
        too_few = enough;
        enough = MIN(2 * enough, all);
    }
    while (too_few + 1 < enough) {
        unsigned middle = too_few + (enough - too_few) / 2;

        if (fits_after(future, search, middle))
            enough = middle;
        else
            too_few = middle;
    }
    return enough;
}

static GPtrArray *freed_machines(const struct future *future)
{
    GPtrArray *freed = g_ptr_array_new();

    for (unsigned i = future->ended; i-- > 0;)
        for (const struct holding *holding = machines_holdings_of(future->machines, stay_at(future, i)->job); holding;
             holding = holding->next)
            if (holding->machine->is_defined)
                g_ptr_array_add(freed, holding->machine);
    return freed;
}

/* Nodes that come free late are taken first, which leaves the most to other jobs. */
static void reserve_in(const struct future *future, struct search search)
{
    g_autoptr(GPtrArray) freed = freed_machines(future);
    struct search thrifty = search;

    thrifty.preferred = freed;
    GArray *grants = fit_find(future->machines, &thrifty);
    if (!grants && !(grants = fit_find(future->machines, &search)))
        return;
    for (unsigned i = 0; i < grants->len; i++) {
        const struct grant *grant = &g_array_index(grants, struct grant, i);

        machines_reserve(future->machines, grant->machine, &grant->room);
    }
    g_array_unref(grants);
}

struct forecast timeline_reserve(struct timeline *timeline, struct search search)
{
    g_autoptr(GPtrArray) stays = g_ptr_array_new();
    struct future future = {timeline->machines, stays, g_sequence_get_begin_iter(timeline->stays), 0};
    unsigned ends = fewest_ends(&future, &search, g_hash_table_size(timeline->positions));

    travel(&future, ends);
    reserve_in(&future, search);
    travel(&future, 0);
    return (struct forecast){ends > 0 ? stay_at(&future, ends - 1)->end : NEVER, ends};
}
