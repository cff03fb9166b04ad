#include "sched/allocator.h"

#include "error.h"
#include "sched/grants.h"
#include "sched/selector.h"
#include "sched/shortage.h"

/* In Torque's words, which scripts match. */
static bool refuse_for_ever(GError **error)
{
    return refuse_because(error, PBSE_EXCQRESC,
                          "cannot locate feasible nodes (nodes file is empty, all systems are busy, or no nodes have "
                          "the requested feature)");
}

static bool fits_in(struct machines *machines, struct search search, enum view view)
{
    search.view = view;
    search.trusts_names = false;
    search.avoided = NULL;
    return fit_exists(machines, &search);
}

static bool check_words(const struct machines *machines, const struct node_spec *spec, GError **error)
{
    for (unsigned i = 0; i <= spec->parts->len; i++) {
        struct selector selector = selector_of(machines, spec, i < spec->parts->len ? node_spec_part(spec, i) : NULL);

        selector_clear(&selector);
        if (selector.unknown)
            return refuse_because(error, PBSE_UNKNODE, "no node has the name or property '%s'", selector.unknown);
    }
    return true;
}

static bool check_named_node(const struct machine *machine, bool trusts_names, GError **error)
{
    if (machine->foreign_jobs)
        return refuse_because(error, PBSE_RESCUNAV, "node %s runs jobs that this server did not issue: %s",
                              machine->name, machine->foreign_jobs);
    if (machine->is_expired)
        return refuse_because(error, PBSE_RESCUNAV, "node %s is past its TTL", machine->name);
    if (machine->traits.fitness == UNFIT)
        return refuse_because(error, PBSE_RESCUNAV, "node %s is down, offline, reserved or asleep", machine->name);
    if (machine->traits.fitness == FIT_IF_NAMED && !trusts_names)
        return refuse_because(error, PBSE_RESCUNAV, "node %s is busy or does not answer", machine->name);
    return true;
}

static bool check_named_nodes(const struct machines *machines, const struct search *search, GError **error)
{
    const GPtrArray *words = search->demand->spec.words;

    for (unsigned i = 0; i < words->len; i++) {
        const struct machine *machine = g_hash_table_lookup(machines->by_name, words->pdata[i]);

        if (machine && machine->is_defined && !check_named_node(machine, search->trusts_names, error))
            return false;
    }
    return true;
}

/* Says why a search has failed. */
static bool refuse_search(struct machines *machines, const struct search *search, GError **error)
{
    if (machines->order->len == 0 && !search->trusts_names)
        return refuse_because(error, PBSE_RESCUNAV, "no nodes are defined");
    if (!check_words(machines, &search->demand->spec, error))
        return false;
    if (machines->order->len > 0 && !fits_in(machines, *search, VIEW_DEFINED))
        return refuse_for_ever(error);
    if (!check_named_nodes(machines, search, error))
        return false;
    if (!search->trusts_names && !fits_in(machines, *search, VIEW_UP))
        return refuse_because(error, PBSE_RESCUNAV,
                              "nodes or cards that the job needs are down, offline or busy, or have jobs that this "
                              "server did not issue");
    return refuse_because(error, PBSE_RESCUNAV, "not enough %s", shortage_text(shortage_of(machines, *search)));
}

bool allocator_place(struct machines *machines, const struct job *job, const char *where, struct placement *placement,
                     GError **error)
{
    bool is_directed = where && *where;
    auto_demand demand = {0};

    if (is_directed ? !demand_of_spec(where, &demand, error) : !demand_of_job(job, &demand, error))
        return false;
    demand.spec.is_exclusive |= demand_is_exclusive(job);

    /* Whoever names the nodes has judged their memory, perhaps by other rules than ours. */
    struct search search = {.demand = &demand,
                            .slot_memory_kb = is_directed ? 0 : demand_slot_memory_kb(job, demand.slots),
                            .view = VIEW_FREE,
                            .trusts_names = is_directed,
                            .avoided = job_get(job, JOB_FAILED_NODE)};
    g_autoptr(GArray) grants = fit_find(machines, &search);
    if (!grants)
        return refuse_search(machines, &search, error);
    *placement = grants_place(grants, &demand);
    return true;
}

/* The node need not be fit for new work: the job is there already. */
static bool can_resume_on(const struct holding *holding, int64_t shares, GError **error)
{
    const struct machine *machine = holding->machine;
    const struct room *used = &machine->tenants->used;

    if (!machine->is_defined)
        return refuse_because(error, PBSE_UNKNODE, "node %s is no longer defined", machine->name);
    if (used->of[ROOM_SLOTS] + index_runs_count(holding->slots) > machine->traits.np ||
        used->of[ROOM_SHARES] + shares > ROOM_ALL_SHARES)
        return refuse_because(error, PBSE_RESCUNAV, "other jobs have taken its place on node %s", machine->name);
    return true;
}

bool allocator_resume(struct machines *machines, const struct job *job, struct placement *placement, GError **error)
{
    const struct holding *first = machines_holdings_of(machines, job);
    int64_t shares = demand_is_exclusive(job) ? ROOM_ALL_SHARES : 1;
    g_autoptr(GString) hosts = g_string_new(NULL);

    if (!first || job->phase != PHASE_SUSPENDED)
        return refuse_because(error, PBSE_BADSTATE, "the job is not suspended");
    for (const struct holding *holding = first; holding; holding = holding->next) {
        if (!can_resume_on(holding, shares, error))
            return false;
        grant_show_slots(holding->machine, index_runs_count(holding->slots), holding->slots, hosts);
    }
    *placement = (struct placement){g_strdup(hosts->str), g_strdup(job_get(job, JOB_EXEC_PORT)),
                                    g_strdup(job_get(job, JOB_EXEC_GPUS)), g_strdup(job_get(job, JOB_EXEC_MICS))};
    return true;
}

bool allocator_is_feasible(struct machines *machines, const struct job *job, GError **error)
{
    auto_demand demand = {0};

    if (!demand_of_job(job, &demand, error))
        return false;

    struct search search = {.demand = &demand, .slot_memory_kb = demand_slot_memory_kb(job, demand.slots)};
    return machines->order->len == 0 || fits_in(machines, search, VIEW_DEFINED) || refuse_for_ever(error);
}

/* Sorts the nodes that could serve a part by whether they can now. */
static void count_nodes(const struct machines *machines, const struct node_spec *spec, struct resource_count *count)
{
    const struct spec_part *part = node_spec_part(spec, 0);
    struct selector selector = selector_of(machines, spec, part);
    struct room need = {{spec_part_slots(part), part->gpus, part->mics, 0, 1}};

    for (unsigned i = 0; i < machines->order->len; i++) {
        const struct machine *machine = machines->order->pdata[i];
        struct room free = machine_room(machine, VIEW_FREE), whole = machine_room(machine, VIEW_DEFINED);

        if (!selector_matches(&selector, machine))
            continue;
        if (machine->traits.fitness == UNFIT)
            count->down++;
        else if (room_covers(&free, &need))
            count->available++;
        else if (room_covers(&whole, &need))
            count->allocated++;
    }
    selector_clear(&selector);
}

bool allocator_count(struct machines *machines, const char *query, struct resource_count *count, GError **error)
{
    struct span spec = span_of(query + strspn(query, " \t")), name = {0};
    auto_demand demand = {0};

    *count = (struct resource_count){0};
    if (!span_split(&spec, '=', &name) || !span_equal(name, SPAN("nodes")))
        return refuse_because(error, PBSE_UNKRESC, "only nodes can be counted");
    if (!demand_of_spec(spec.length > 0 ? spec.bytes : "1", &demand, error))
        return false;

    /* Torque answers -1 to what could never run, and pbs_sched then deletes the job. But more nodes may yet come. */
    if (!g_ascii_isdigit(spec.bytes[0]) && demand.spec.parts->len == 1)
        count_nodes(machines, &demand.spec, count);
    else if (fits_in(machines, (struct search){.demand = &demand}, VIEW_FREE))
        count->available = (int)demand.nodes;
    return true;
}
