/* What jobs have of machines. It is read from their exec_host, exec_gpus and exec_mics, and only ever added up. */
#include "sched/demand.h"
#include "sched/machine.h"
#include "sched/placement.h"

static void holding_free(gpointer data)
{
    struct holding *holding = data;

    g_array_unref(holding->slots);
    g_free(holding);
}

void tenants_free(struct tenants *tenants)
{
    if (!tenants)
        return;
    g_ptr_array_unref(tenants->jobs);
    g_ptr_array_unref(tenants->holdings);
    g_free(tenants);
}

/* A card that the machine has lost is not taken from those that it has left. */
static void count_cards(struct holding *holding)
{
    const struct traits *traits = &holding->machine->traits;

    holding->cost.of[ROOM_GPUS] = card_set_overlap(&holding->gpus, &traits->usable_gpus);
    holding->cost.of[ROOM_MICS] = 0;
    for (unsigned mic = 0; mic < traits->mics; mic++)
        holding->cost.of[ROOM_MICS] += card_set_has(&holding->mics, mic);
}

void tenants_recount(struct tenants *tenants)
{
    tenants->used = (struct room){0};
    for (unsigned i = 0; i < tenants->holdings->len; i++) {
        struct holding *holding = tenants->holdings->pdata[i];

        count_cards(holding);
        room_add(&tenants->used, &holding->cost, 1);
    }
}

static void use_changed(struct machines *machines, struct machine *machine)
{
    machines->use_version++;
    machines_room_changed(machines, machine);
    machines_occupancy_changed(machines, machine);
}

static struct holding *move_in(struct machine *machine, const struct job *job, GArray *slots)
{
    struct holding *holding = g_new(struct holding, 1);

    if (!machine->tenants) {
        machine->tenants = g_new0(struct tenants, 1);
        machine->tenants->jobs = g_ptr_array_new();
        machine->tenants->holdings = g_ptr_array_new_with_free_func(holding_free);
    }
    *holding = (struct holding){
        .job = job, .machine = machine, .slots = g_array_ref(slots), .index = machine->tenants->jobs->len};
    g_ptr_array_add(machine->tenants->jobs, (gpointer)job);
    g_ptr_array_add(machine->tenants->holdings, holding);
    return holding;
}

static void move_out(struct holding *holding)
{
    struct machine *machine = holding->machine;
    struct holding *last = machine->tenants->holdings->pdata[machine->tenants->holdings->len - 1];
    unsigned index = last->index = holding->index;

    room_add(&machine->tenants->used, &holding->cost, -1);
    g_ptr_array_remove_index_fast(machine->tenants->jobs, index);
    g_ptr_array_remove_index_fast(machine->tenants->holdings, index);
    if (machine->tenants->jobs->len == 0)
        g_clear_pointer(&machine->tenants, tenants_free);
}

/* The holding of a job that is being added, on the machine that a name such as "n1-gpu" stands for; or NULL. */
static struct holding *holding_with_cards(struct machines *machines, const struct job *job, const char *name)
{
    const char *dash = strrchr(name, '-');
    g_autofree char *node = g_strndup(name, dash ? (size_t)(dash - name) : 0);
    struct machine *machine = g_hash_table_lookup(machines->by_name, node);

    if (!machine || !machine->tenants)
        return NULL;

    struct holding *newest = machine->tenants->holdings->pdata[machine->tenants->holdings->len - 1];
    return newest->job == job ? newest : NULL;
}

static void add_cards(struct card_set *cards, const GArray *runs)
{
    for (unsigned i = 0; i < runs->len; i++) {
        struct index_run run = g_array_index(runs, struct index_run, i);

        for (unsigned card = run.first; card <= MIN(run.last, NODE_MAX_CARDS - 1); card++)
            card_set_add(cards, card);
    }
}

static void read_cards(struct machines *machines, const struct job *job, enum job_attribute attribute)
{
    if (!job_get(job, attribute))
        return;

    g_autoptr(GArray) shares = placement_shares(job_get(job, attribute));
    for (unsigned i = 0; i < shares->len; i++) {
        const struct node_share *share = &g_array_index(shares, struct node_share, i);
        struct holding *holding = holding_with_cards(machines, job, share->node);

        if (holding)
            add_cards(attribute == JOB_EXEC_GPUS ? &holding->gpus : &holding->mics, share->runs);
    }
}

static struct holding *read_holdings(struct machines *machines, const struct job *job)
{
    g_autoptr(GArray) shares = placement_shares(job_get(job, JOB_EXEC_HOST));
    struct holding *first = NULL, **link = &first;

    for (unsigned i = 0; i < shares->len; i++) {
        const struct node_share *share = &g_array_index(shares, struct node_share, i);

        *link = move_in(machines_obtain(machines, share->node), job, share->runs);
        link = &(*link)->next;
    }
    read_cards(machines, job, JOB_EXEC_GPUS);
    read_cards(machines, job, JOB_EXEC_MICS);
    return first;
}

void machines_add_job(struct machines *machines, const struct job *job)
{
    struct holding *first = phase_is_placed(job->phase) ? read_holdings(machines, job) : NULL;

    if (!first)
        return;

    int64_t slot_memory_kb = demand_slot_memory_kb(job, placement_slot_count(job_get(job, JOB_EXEC_HOST)));
    int64_t shares = demand_is_exclusive(job) ? ROOM_ALL_SHARES : 1;
    for (struct holding *holding = first; holding; holding = holding->next) {
        unsigned slots = index_runs_count(holding->slots);

        if (phase_holds_slots(job->phase))
            holding->cost = (struct room){{[ROOM_SLOTS] = slots, [ROOM_SHARES] = shares}};
        holding->cost.of[ROOM_MEMORY_KB] = room_memory_for(slots, slot_memory_kb);
        count_cards(holding);
        room_add(&holding->machine->tenants->used, &holding->cost, 1);
        use_changed(machines, holding->machine);
    }
    g_hash_table_insert(machines->holdings, (gpointer)job, first);
}

void machines_remove_job(struct machines *machines, const struct job *job)
{
    struct holding *next = NULL;

    g_hash_table_steal_extended(machines->holdings, job, NULL, (gpointer *)&next);
    while (next) {
        struct holding *holding = next;

        next = holding->next;
        use_changed(machines, holding->machine);
        move_out(holding);
    }
}

static bool bears_on_place(const struct job_field *field)
{
    switch (field->attribute) {
    case JOB_QUEUE:
    case JOB_EXEC_HOST:
    case JOB_EXEC_GPUS:
    case JOB_EXEC_MICS:
    case JOB_RESOURCES:
    case JOB_EUSER:
    case JOB_EGROUP:
    case JOB_START_TIME:
    case JOB_NODE_EXCLUSIVE:
        return true;
    default:
        return false;
    }
}

static const struct job_field *next_field_on_place(const struct job *job, unsigned *index)
{
    while (*index < job->field_count)
        if (bears_on_place(&job->fields[(*index)++]))
            return &job->fields[*index - 1];
    return NULL;
}

bool job_keeps_its_place(const struct job *old, const struct job *job)
{
    if (!old || !job || !phase_is_placed(old->phase) || !job_key_equal(old->key, job->key) ||
        (old->phase != job->phase && !(old->phase == PHASE_STARTING && job->phase == PHASE_RUNNING)))
        return false;
    for (unsigned i = 0, j = 0;;) {
        const struct job_field *one = next_field_on_place(old, &i), *other = next_field_on_place(job, &j);

        if (!one || !other)
            return one == other;
        if (one->attribute != other->attribute || one->is_default != other->is_default ||
            g_strcmp0(job_field_resource(one), job_field_resource(other)) != 0 || strcmp(one->value, other->value) != 0)
            return false;
    }
}

static void pass_on(struct machines *machines, const struct job *old, const struct job *job)
{
    struct holding *first;

    if (!g_hash_table_steal_extended(machines->holdings, old, NULL, (gpointer *)&first))
        return;
    for (struct holding *holding = first; holding; holding = holding->next) {
        holding->job = job;
        holding->machine->tenants->jobs->pdata[holding->index] = (gpointer)job;
    }
    g_hash_table_insert(machines->holdings, (gpointer)job, first);
}

void machines_replace_job(struct machines *machines, const struct job *old, const struct job *job)
{
    if (job_keeps_its_place(old, job)) {
        pass_on(machines, old, job);
        return;
    }
    if (old)
        machines_remove_job(machines, old);
    if (job)
        machines_add_job(machines, job);
}

const struct holding *machines_holdings_of(const struct machines *machines, const struct job *job)
{
    return g_hash_table_lookup(machines->holdings, job);
}

const GPtrArray *machines_jobs_on(const struct machines *machines, const char *node)
{
    const struct machine *machine = g_hash_table_lookup(machines->by_name, node);

    return machine && machine->tenants ? machine->tenants->jobs : NULL;
}

void machines_suppose(struct machines *machines, const struct job *job, bool has_ended)
{
    for (const struct holding *holding = machines_holdings_of(machines, job); holding; holding = holding->next) {
        room_add(&holding->machine->tenants->used, &holding->cost, has_ended ? -1 : 1);
        machines_room_changed(machines, holding->machine);
    }
}

struct taken machine_taken(const struct machine *machine)
{
    struct taken taken = {.slots = g_array_new(false, false, sizeof(struct index_run))};

    for (unsigned i = 0; machine->tenants && i < machine->tenants->holdings->len; i++) {
        const struct holding *holding = machine->tenants->holdings->pdata[i];

        if (holding->cost.of[ROOM_SLOTS] > 0)
            g_array_append_vals(taken.slots, holding->slots->data, holding->slots->len);
        for (unsigned word = 0; word < G_N_ELEMENTS(taken.gpus.words); word++) {
            taken.gpus.words[word] |= holding->gpus.words[word];
            taken.mics.words[word] |= holding->mics.words[word];
        }
    }
    index_runs_tidy(taken.slots);
    return taken;
}
