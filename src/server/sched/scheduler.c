/* A pass goes through the waiting jobs in order. Jobs start until one has to wait for room. That one gets the
 * reservation, and those after it start only if they cannot delay it. While a pass lasts, room only gets scarcer, so a
 * class that has no job to offer is not asked again. */
#include "sched/scheduler.h"

#include "sched/backlog.h"
#include "sched/grants.h"
#include "sched/timeline.h"
#include "sched/waits.h"

enum {
    MAX_STARTS = 256,       /* in one run */
    CLASSES_WHEN_FULL = 64, /* to go on explaining once nothing more can start */
    COSTLY_ENDS = 256,      /* a forecast of more is made at most once a second */
};

struct reservation {
    char *id; /* NULL if there is none */
    struct job_class *class;
    struct standing standing;
    struct load load;
    struct forecast forecast;
    enum room_kind shortage;
    time_t made_at;
};

struct scheduler {
    struct machines *machines;
    struct quotas *quotas;
    struct timeline *timeline;
    struct backlog backlog;
    struct reservation reservation;
    struct waits *waits;
    /* While these hold, the jobs that the last pass left waiting must go on waiting, and only new ones need a look. */
    bool is_settled;
    uint64_t facts_version;
    uint64_t use_version;
    bool verdicts_are_old; /* since the nodes or the config changed */
    bool is_full;
    bool is_passing;
    bool got_jobs; /* during the pass */
};

/* A class, and a standing before which it has no job to offer. */
struct bid {
    struct standing standing;
    struct job_class *class;
};

struct pass {
    struct scheduler *scheduler;
    time_t now;
    GSequenceIter *next_class; /* NULL if only `bids` take part */
    GSequence *bids;
    struct job_class *class; /* that is being asked */
    bool has_reserved;
    unsigned starts;
    job_starter *start;
    void *data;
};

struct scheduler *scheduler_new(struct machines *machines)
{
    struct scheduler *scheduler = g_new0(struct scheduler, 1);

    scheduler->machines = machines;
    scheduler->quotas = quotas_new();
    scheduler->timeline = timeline_new(machines, scheduler->quotas);
    scheduler->waits = waits_new();
    backlog_init(&scheduler->backlog, scheduler->quotas);
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    backlog_clear(&scheduler->backlog);
    timeline_free(scheduler->timeline);
    quotas_free(scheduler->quotas);
    waits_unref(scheduler->waits);
    g_free(scheduler->reservation.id);
    g_free(scheduler);
}

static void cancel_reservation(struct scheduler *scheduler)
{
    machines_clear_reservation(scheduler->machines);
    g_free(scheduler->reservation.id);
    scheduler->reservation = (struct reservation){0};
}

static void drop_class(struct scheduler *scheduler, struct job_class *class)
{
    waits_set_verdict(&scheduler->waits, class->hash, (struct verdict){WAIT_UNSEEN});
    backlog_drop(&scheduler->backlog, class);
}

void scheduler_add_job(struct scheduler *scheduler, const struct job *job)
{
    if (phase_is_placed(job->phase))
        timeline_add(scheduler->timeline, job);
    if (!job_is_ready(job))
        return;

    struct job_class *class = backlog_add(&scheduler->backlog, job);
    struct standing standing = {account_queue(class->account)->priority, turn_of(job)};
    if (scheduler->reservation.id && standing_compare(&standing, &scheduler->reservation.standing) < 0)
        scheduler->is_settled = false;
    scheduler->got_jobs = true;
}

void scheduler_remove_job(struct scheduler *scheduler, const struct job *job)
{
    if (phase_is_placed(job->phase))
        timeline_remove(scheduler->timeline, job);
    if (!job_is_ready(job))
        return;

    struct job_class *class = backlog_remove(&scheduler->backlog, job);
    if (scheduler->reservation.id && job_key_equal(job->key, scheduler->reservation.standing.turn.key)) {
        cancel_reservation(scheduler);
        scheduler->is_settled = false;
    }
    if (!class->lineup && !scheduler->is_passing)
        drop_class(scheduler, class);
}

static struct search search_for(const struct pass *pass, struct extent extent, enum view view)
{
    return (struct search){.demand = &pass->class->demand, .slot_memory_kb = extent.slot_memory_kb, .view = view};
}

static bool fits(const struct pass *pass, struct extent extent, enum view view)
{
    struct search search = search_for(pass, extent, view);

    return fit_exists(pass->scheduler->machines, &search);
}

static bool is_allowed(const struct pass *pass, struct extent extent, struct breach *breach)
{
    struct load load = load_of(&pass->class->demand, extent.slot_memory_kb);

    return account_allows(pass->class->account, &load, breach);
}

/* A job that ends before the reserved one starts may use all that is free. */
static enum view view_for(const struct pass *pass, struct extent extent)
{
    int64_t end = end_of(pass->now, extent.walltime);

    return !pass->has_reserved || (end != NEVER && end <= pass->scheduler->reservation.forecast.start) ? VIEW_FREE
                                                                                                       : VIEW_SPARE;
}

static bool needs_only_room(void *data, struct extent extent)
{
    struct breach breach;

    return is_allowed(data, extent, &breach) && fits(data, extent, VIEW_UP);
}

/* It must not use up a quota that the reserved job needs, either. */
static bool may_backfill(void *data, struct extent extent)
{
    const struct pass *pass = data;
    const struct reservation *reservation = &pass->scheduler->reservation;
    struct breach breach;

    if (!fits(pass, extent, view_for(pass, extent)) || !is_allowed(pass, extent, &breach))
        return false;

    struct load load = load_of(&pass->class->demand, extent.slot_memory_kb);
    account_charge(pass->class->account, &load, 1);
    bool leaves_enough = account_allows(reservation->class->account, &reservation->load, &breach);
    account_charge(pass->class->account, &load, -1);
    return leaves_enough;
}

/* Why even the least of the class's jobs cannot start. */
static struct verdict judge(const struct pass *pass)
{
    const struct job_class *class = pass->class;
    const struct queue_rules *queue = account_queue(class->account);
    struct extent least = class->lineup->least;
    struct breach breach;

    if (!queue->is_execution || !queue->is_started || !class->is_valid)
        return (struct verdict){.reason = !queue->is_execution ? WAIT_ROUTING
                                          : !queue->is_started ? WAIT_STOPPED
                                                               : WAIT_INVALID};
    if (!fits(pass, least, VIEW_UP))
        return (struct verdict){.reason = fits(pass, least, VIEW_DEFINED) ? WAIT_NODES_DOWN : WAIT_NO_SUCH_NODES};
    if (!is_allowed(pass, least, &breach))
        return (struct verdict){.reason = WAIT_QUOTA, .scope = breach.scope, .quota = breach.quota};
    if (!fits(pass, least, VIEW_FREE))
        return (struct verdict){.reason = WAIT_ROOM,
                                .shortage =
                                    fit_shortage(pass->scheduler->machines, search_for(pass, least, VIEW_FREE))};
    return (struct verdict){.reason = class->memory_varies ? WAIT_RESERVED_OR_MEMORY : WAIT_RESERVED};
}

static void reserve(struct pass *pass, const struct waiter *waiter)
{
    struct scheduler *scheduler = pass->scheduler;
    struct reservation *reservation = &scheduler->reservation;
    struct search search = search_for(pass, waiter->extent, VIEW_FREE);

    pass->has_reserved = true;
    if (g_strcmp0(reservation->id, waiter->job->id) == 0 && reservation->made_at == pass->now &&
        reservation->forecast.ends > COSTLY_ENDS && !scheduler->verdicts_are_old)
        return;
    cancel_reservation(scheduler);
    *reservation = (struct reservation){.id = g_strdup(waiter->job->id),
                                        .class = pass->class,
                                        .standing = class_standing(pass->class, waiter),
                                        .load = load_of(search.demand, search.slot_memory_kb),
                                        .shortage = fit_shortage(scheduler->machines, search),
                                        .made_at = pass->now};
    reservation->forecast = timeline_reserve(scheduler->timeline, search);
    reservation->forecast.start = MAX(reservation->forecast.start, pass->now);
}

static bool try_start(struct pass *pass, const struct waiter *waiter)
{
    struct machines *machines = pass->scheduler->machines;
    struct search search = search_for(pass, waiter->extent, view_for(pass, waiter->extent));

    search.avoided = job_get(waiter->job, JOB_FAILED_NODE);
    g_autoptr(GArray) grants = fit_find(machines, &search);
    if (!grants)
        return false;
    for (unsigned i = 0; search.view == VIEW_SPARE && i < grants->len; i++) {
        const struct grant *grant = &g_array_index(grants, struct grant, i);

        if (grant->machine->spare)
            machines_reserve(machines, grant->machine, &grant->room);
    }

    struct placement placement = grants_place(grants, search.demand);
    pass->starts++;
    pass->start(pass->data, waiter->job, &placement);
    placement_clear(&placement);
    return true;
}

static int compare_bids(gconstpointer one, gconstpointer other, G_GNUC_UNUSED gpointer data)
{
    return standing_compare(&((const struct bid *)one)->standing, &((const struct bid *)other)->standing);
}

static void add_bid(struct pass *pass, struct job_class *class, struct standing standing)
{
    struct bid bid = {standing, class};

    g_sequence_insert_sorted(pass->bids, g_memdup2(&bid, sizeof(bid)), compare_bids, NULL);
}

/* The earliest of the bids and of the classes that have not been asked yet. Its class is NULL if there is none. */
static struct bid first_bid(const struct pass *pass, bool *is_new)
{
    const struct bid *bid =
        g_sequence_is_empty(pass->bids) ? NULL : g_sequence_get(g_sequence_get_begin_iter(pass->bids));
    struct job_class *class =
        pass->next_class && !g_sequence_iter_is_end(pass->next_class) ? g_sequence_get(pass->next_class) : NULL;

    *is_new = class && (!bid || standing_compare(&class->standing, &bid->standing) < 0);
    return *is_new ? (struct bid){class->standing, class} : bid ? *bid : (struct bid){0};
}

static struct job_class *take_next_class(struct pass *pass)
{
    bool is_new;
    struct bid bid = first_bid(pass, &is_new);

    if (is_new)
        pass->next_class = g_sequence_iter_next(pass->next_class);
    else if (bid.class)
        g_sequence_remove(g_sequence_get_begin_iter(pass->bids));
    return bid.class;
}

static const struct waiter *offer_of(struct pass *pass)
{
    const struct queue_rules *queue = account_queue(pass->class->account);

    if (!queue->is_execution || !queue->is_started || !pass->class->is_valid)
        return NULL;
    return lineup_find(pass->class->lineup, pass->has_reserved ? may_backfill : needs_only_room, pass);
}

/* Starts or reserves for the first job that the class can offer, unless another class may have an earlier one. */
static void ask_class(struct pass *pass)
{
    struct job_class *class = pass->class;
    const struct waiter *waiter = offer_of(pass);

    if (!waiter) {
        if (class->lineup)
            waits_set_verdict(&pass->scheduler->waits, class->hash, judge(pass));
        return;
    }

    bool is_new;
    struct standing standing = class_standing(class, waiter);
    struct bid rival = first_bid(pass, &is_new);
    if ((!rival.class || standing_compare(&standing, &rival.standing) <= 0) && !try_start(pass, waiter))
        reserve(pass, waiter);
    add_bid(pass, class, standing);
}

static bool is_full(const struct scheduler *scheduler)
{
    return room_index_total(scheduler->machines->indexes[VIEW_FREE])->slots == 0;
}

/* A job that is started may take the reserved one with it. */
static bool must_start_over(const struct pass *pass)
{
    return pass->starts >= MAX_STARTS || pass->scheduler->got_jobs ||
           (pass->has_reserved && !pass->scheduler->reservation.id);
}

/* False if it was cut short. */
static bool go_through(struct pass *pass)
{
    struct scheduler *scheduler = pass->scheduler;
    unsigned asked_in_vain = 0;

    while ((pass->class = take_next_class(pass))) {
        ask_class(pass);
        if (must_start_over(pass))
            return false;
        if (pass->next_class && pass->has_reserved && !scheduler->verdicts_are_old && is_full(scheduler) &&
            ++asked_in_vain == CLASSES_WHEN_FULL) {
            scheduler->is_full = true;
            pass->next_class = NULL;
        }
    }
    return true;
}

/* Those that have changed bid at once, so that they get a verdict even if the pass does not reach them in order. */
static void sort_changes(struct scheduler *scheduler, struct pass *pass)
{
    for (struct job_class *class; (class = g_queue_peek_head(&scheduler->backlog.changed));) {
        if (!class->lineup) {
            drop_class(scheduler, class);
            continue;
        }
        backlog_sort_in(&scheduler->backlog, class);
        if (pass)
            add_bid(pass, class, class->standing);
    }
}

static void notice_changes(struct scheduler *scheduler, const struct config *config, time_t now)
{
    const struct machines *machines = scheduler->machines;

    machines_set_time(scheduler->machines, now);
    if (quotas_set_config(scheduler->quotas, config)) {
        backlog_sort_all(&scheduler->backlog);
        scheduler->verdicts_are_old = true;
    }
    scheduler->verdicts_are_old |= scheduler->facts_version != machines->facts_version;
    if (scheduler->verdicts_are_old || scheduler->use_version != machines->use_version)
        scheduler->is_settled = false;
}

static void publish_outlook(struct scheduler *scheduler)
{
    const struct reservation *reservation = &scheduler->reservation;

    waits_set_outlook(&scheduler->waits, &(struct outlook){reservation->id, reservation->forecast.start,
                                                           reservation->shortage, scheduler->is_full});
}

bool scheduler_run(struct scheduler *scheduler, const struct config *config, time_t now, job_starter *start, void *data)
{
    struct pass pass = {.scheduler = scheduler, .now = now, .start = start, .data = data};

    notice_changes(scheduler, config, now);
    if (scheduler->is_settled && g_queue_is_empty(&scheduler->backlog.changed))
        return false;

    pass.bids = g_sequence_new(g_free);
    sort_changes(scheduler, &pass);
    if (scheduler->is_settled) {
        pass.has_reserved = scheduler->reservation.id;
    } else {
        pass.next_class = g_sequence_get_begin_iter(scheduler->backlog.order);
        scheduler->is_full = false;
    }
    scheduler->got_jobs = false;
    scheduler->is_passing = true;
    scheduler->is_settled = go_through(&pass);
    scheduler->is_passing = false;
    g_sequence_free(pass.bids);

    if (!pass.has_reserved)
        cancel_reservation(scheduler);
    if (scheduler->is_settled) {
        sort_changes(scheduler, NULL);
        scheduler->verdicts_are_old = false;
    }
    scheduler->facts_version = scheduler->machines->facts_version;
    scheduler->use_version = scheduler->machines->use_version;
    publish_outlook(scheduler);
    return !scheduler->is_settled;
}

struct waits *scheduler_waits(struct scheduler *scheduler)
{
    return waits_ref(scheduler->waits);
}
