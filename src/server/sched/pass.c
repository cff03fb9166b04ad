/* Jobs start in order until one has to wait for room. That one gets the reservation, and those after it start only if
 * they cannot delay it. While a pass lasts, room only gets scarcer, so a class that has no job to offer is not asked
 * again. */
#include "sched/pass.h"

#include "sched/grants.h"
#include "sched/shortage.h"

enum {
    MAX_STARTS = 256,
    CLASSES_WHEN_FULL = 64, /* to go on explaining once nothing more can start */
    COSTLY_ENDS = 256,      /* a forecast of more is kept for a second, */
    ENDS_A_SECOND = 5000,   /* and another for each so many */
};

static const struct known_fit nothing_known = {0, INT64_MAX};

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
    struct known_fit when_free;
    struct known_fit when_spare;
    bool has_reserved;
    unsigned starts;
    job_starter *start;
    void *data;
};

static struct search search_for(const struct pass *pass, struct extent extent, enum view view)
{
    return (struct search){.demand = &pass->class->demand, .slot_memory_kb = extent.slot_memory_kb, .view = view};
}

static bool fits(struct pass *pass, struct extent extent, enum view view)
{
    struct known_fit *known = (struct known_fit *[]){[VIEW_FREE] = &pass->when_free,
                                                     [VIEW_SPARE] = &pass->when_spare,
                                                     [VIEW_UP] = &pass->class->when_up,
                                                     [VIEW_DEFINED] = &pass->class->when_defined}[view];

    if (extent.slot_memory_kb >= known->fits_below_kb && extent.slot_memory_kb < known->fails_from_kb) {
        struct search search = search_for(pass, extent, view);

        if (fit_exists(pass->scheduler->machines, &search))
            known->fits_below_kb = extent.slot_memory_kb + 1;
        else
            known->fails_from_kb = extent.slot_memory_kb;
    }
    return extent.slot_memory_kb < known->fits_below_kb;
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
    bool is_harmless = !pass->has_reserved || (end != NEVER && end <= pass->scheduler->reservation.forecast.start);

    return is_harmless ? VIEW_FREE : VIEW_SPARE;
}

static bool needs_only_room(void *pass, struct extent extent)
{
    struct breach breach;

    return is_allowed(pass, extent, &breach) && fits(pass, extent, VIEW_UP);
}

/* It must not use up a quota that the reserved job needs, either. */
static bool may_backfill(void *data, struct extent extent)
{
    struct pass *pass = data;
    const struct reservation *reservation = &pass->scheduler->reservation;
    struct breach breach;

    if (!is_allowed(pass, extent, &breach) || !fits(pass, extent, view_for(pass, extent)))
        return false;

    struct load load = load_of(&pass->class->demand, extent.slot_memory_kb);
    account_charge(pass->class->account, &load, 1);
    bool leaves_enough = account_allows(reservation->class->account, &reservation->load, &breach);
    account_charge(pass->class->account, &load, -1);
    return leaves_enough;
}

/* What holds for the class whatever else runs; WAIT_UNSEEN if nothing does. */
static enum wait_reason lasting_reason(struct pass *pass)
{
    const struct queue_rules *queue = account_queue(pass->class->account);
    struct extent least = pass->class->lineup->least;

    if (!queue->is_execution)
        return WAIT_ROUTING;
    if (!queue->is_started)
        return WAIT_STOPPED;
    if (!pass->class->is_valid)
        return WAIT_INVALID;
    if (!fits(pass, least, VIEW_UP))
        return fits(pass, least, VIEW_DEFINED) ? WAIT_NODES_DOWN : WAIT_NO_SUCH_NODES;
    return WAIT_UNSEEN;
}

/* Why even the least of the class's jobs cannot start at present. */
static struct verdict passing_verdict(struct pass *pass)
{
    struct extent least = pass->class->lineup->least;
    struct breach breach;

    if (!is_allowed(pass, least, &breach))
        return (struct verdict){.reason = WAIT_QUOTA, .scope = breach.scope, .quota = breach.quota};
    if (!fits(pass, least, VIEW_FREE))
        return (struct verdict){.reason = WAIT_ROOM,
                                .shortage = shortage_of(pass->scheduler->machines, search_for(pass, least, VIEW_FREE))};
    return (struct verdict){.reason = pass->class->memory_varies ? WAIT_RESERVED_OR_MEMORY : WAIT_RESERVED};
}

static void reserve(struct pass *pass, const struct waiter *waiter)
{
    struct scheduler *scheduler = pass->scheduler;
    struct reservation *reservation = &scheduler->reservation;
    struct search search = search_for(pass, waiter->extent, VIEW_FREE);

    pass->has_reserved = true;
    reservation->is_due = g_strcmp0(reservation->id, waiter->job->id) == 0 && pass->now < reservation->kept_until &&
                          !scheduler->verdicts_are_old;
    if (reservation->is_due)
        return;
    scheduler_cancel_reservation(scheduler);
    *reservation = (struct reservation){.id = g_strdup(waiter->job->id),
                                        .class = pass->class,
                                        .standing = class_standing(pass->class, waiter),
                                        .load = load_of(search.demand, search.slot_memory_kb),
                                        .shortage = shortage_of(scheduler->machines, search)};
    reservation->forecast = timeline_reserve(scheduler->timeline, search);
    reservation->forecast.start = MAX(reservation->forecast.start, pass->now);
    if (reservation->forecast.ends > COSTLY_ENDS)
        reservation->kept_until = pass->now + 1 + reservation->forecast.ends / ENDS_A_SECOND;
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

    class->last_pass = pass->scheduler->passes;
    g_sequence_insert_sorted(pass->bids, g_memdup2(&bid, sizeof(bid)), compare_bids, NULL);
}

static struct job_class *first_without_bid(struct pass *pass)
{
    for (; pass->next_class && !g_sequence_iter_is_end(pass->next_class);
         pass->next_class = g_sequence_iter_next(pass->next_class)) {
        struct job_class *class = g_sequence_get(pass->next_class);

        if (class->last_pass != pass->scheduler->passes)
            return class;
    }
    return NULL;
}

/* Of the class whose turn is next; which is NULL if there is none. */
static struct bid first_bid(struct pass *pass)
{
    struct job_class *class = first_without_bid(pass);
    GSequenceIter *first = g_sequence_get_begin_iter(pass->bids);
    const struct bid *bid = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);

    if (class && (!bid || standing_compare(&class->standing, &bid->standing) < 0))
        return (struct bid){class->standing, class};
    return bid ? *bid : (struct bid){0};
}

static bool turn_to_next_class(struct pass *pass)
{
    struct job_class *class = pass->class = first_bid(pass).class;

    if (!class)
        return false;
    if (class->last_pass == pass->scheduler->passes)
        g_sequence_remove(g_sequence_get_begin_iter(pass->bids));
    class->last_pass = pass->scheduler->passes;
    pass->when_free = pass->when_spare = nothing_known;
    if (class->facts_version != pass->scheduler->machines->facts_version)
        class->when_up = class->when_defined = nothing_known;
    class->facts_version = pass->scheduler->machines->facts_version;
    return true;
}

/* Starts or reserves for the first job that the class can offer, unless another class may have an earlier one. */
static void ask_class(struct pass *pass)
{
    struct job_class *class = pass->class;
    enum wait_reason reason = lasting_reason(pass);
    const struct waiter *waiter =
        reason ? NULL : lineup_find(class->lineup, pass->has_reserved ? may_backfill : needs_only_room, pass);

    if (!waiter) {
        waits_set_verdict(&pass->scheduler->waits, class->hash,
                          reason ? (struct verdict){.reason = reason} : passing_verdict(pass));
        return;
    }

    struct standing standing = class_standing(class, waiter);
    struct bid rival = first_bid(pass);
    if ((!rival.class || standing_compare(&standing, &rival.standing) <= 0) && !try_start(pass, waiter))
        reserve(pass, waiter);
    add_bid(pass, class, standing);
}

static bool nothing_more_can_start(const struct pass *pass)
{
    return pass->has_reserved && room_index_total(pass->scheduler->machines->indexes[VIEW_FREE])->slots == 0;
}

/* The start of one job may bring others in, or take the reserved one away. */
static bool must_start_over(const struct pass *pass)
{
    return pass->starts >= MAX_STARTS || pass->scheduler->got_jobs ||
           (pass->has_reserved && !pass->scheduler->reservation.id);
}

static bool go_through(struct pass *pass)
{
    struct scheduler *scheduler = pass->scheduler;
    unsigned asked_in_vain = 0;

    while (turn_to_next_class(pass)) {
        if (pass->class->lineup)
            ask_class(pass);
        if (must_start_over(pass))
            return false;
        if (pass->next_class && !scheduler->verdicts_are_old && nothing_more_can_start(pass) &&
            ++asked_in_vain == CLASSES_WHEN_FULL) {
            scheduler->is_full = true;
            pass->next_class = NULL;
        }
    }
    return true;
}

/* With `pass`, the classes bid at once, so that they get a verdict even if it does not reach them in order. */
static void sort_changes(struct scheduler *scheduler, struct pass *pass)
{
    for (struct job_class *class; (class = g_queue_peek_head(&scheduler->backlog.changed));) {
        if (!class->lineup) {
            scheduler_drop_class(scheduler, class);
            continue;
        }
        backlog_sort_in(&scheduler->backlog, class);
        if (pass)
            add_bid(pass, class, class->standing);
    }
}

bool pass_run(struct scheduler *scheduler, time_t now, job_starter *start, void *data)
{
    struct pass pass = {
        .scheduler = scheduler, .now = now, .bids = g_sequence_new(g_free), .start = start, .data = data};

    scheduler->passes++;
    sort_changes(scheduler, &pass);
    if (scheduler->is_settled) {
        pass.has_reserved = scheduler->reservation.id;
    } else {
        pass.next_class = g_sequence_get_begin_iter(scheduler->backlog.order);
        scheduler->is_full = false;
    }

    scheduler->got_jobs = false;
    scheduler->is_passing = true;
    bool is_whole = go_through(&pass);
    scheduler->is_passing = false;

    g_sequence_free(pass.bids);
    if (!pass.has_reserved)
        scheduler_cancel_reservation(scheduler);
    if (is_whole)
        sort_changes(scheduler, NULL);
    return is_whole;
}
