#include "sched/lineup.h"

// NOLINTBEGIN(misc-no-recursion): the depth of a treap is logarithmic

struct turn turn_of(const struct job *job)
{
    return (struct turn){job_number(job, JOB_PRIORITY), job_number(job, JOB_QUEUE_RANK), job->key};
}

int turn_compare(const struct turn *one, const struct turn *other)
{
    if (one->priority != other->priority)
        return one->priority > other->priority ? -1 : 1;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    if (one->key.number != other->key.number)
        return one->key.number < other->key.number ? -1 : 1;
    return one->key.index - other->key.index;
}

/* Heavier nodes are nearer the root. The weights only have to look random. */
static uint64_t weight_of(const struct waiter *waiter)
{
    uint64_t bits = (uint64_t)waiter->turn.key.number << 32 | (uint32_t)waiter->turn.key.index;

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static struct waiter *summed_up(struct waiter *waiter)
{
    waiter->least = waiter->extent;
    for (unsigned side = 0; side < 2; side++) {
        const struct waiter *under = waiter->under[side];

        if (under) {
            waiter->least.walltime = MIN(waiter->least.walltime, under->least.walltime);
            waiter->least.slot_memory_kb = MIN(waiter->least.slot_memory_kb, under->least.slot_memory_kb);
        }
    }
    return waiter;
}

static struct waiter *insert(struct waiter *root, struct waiter *waiter)
{
    if (!root)
        return waiter;

    unsigned side = turn_compare(&waiter->turn, &root->turn) > 0;
    struct waiter *child = root->under[side] = insert(root->under[side], waiter);
    if (weight_of(child) <= weight_of(root))
        return summed_up(root);
    root->under[side] = child->under[!side];
    child->under[!side] = summed_up(root);
    return summed_up(child);
}

struct waiter *lineup_add(struct waiter *lineup, const struct job *job, struct extent extent)
{
    struct waiter *waiter = g_new(struct waiter, 1);

    *waiter = (struct waiter){.job = job, .turn = turn_of(job), .extent = extent, .least = extent};
    return insert(lineup, waiter);
}

static struct waiter *join(struct waiter *before, struct waiter *after)
{
    if (!before || !after)
        return before ? before : after;
    if (weight_of(before) > weight_of(after)) {
        before->under[1] = join(before->under[1], after);
        return summed_up(before);
    }
    after->under[0] = join(before, after->under[0]);
    return summed_up(after);
}

struct waiter *lineup_remove(struct waiter *lineup, const struct turn *turn)
{
    if (!lineup)
        return NULL;

    int order = turn_compare(turn, &lineup->turn);
    if (order != 0) {
        lineup->under[order > 0] = lineup_remove(lineup->under[order > 0], turn);
        return summed_up(lineup);
    }

    struct waiter *rest = join(lineup->under[0], lineup->under[1]);
    g_free(lineup);
    return rest;
}

void lineup_free(struct waiter *lineup)
{
    if (!lineup)
        return;
    lineup_free(lineup->under[0]);
    lineup_free(lineup->under[1]);
    g_free(lineup);
}

const struct waiter *lineup_first(const struct waiter *lineup)
{
    while (lineup && lineup->under[0])
        lineup = lineup->under[0];
    return lineup;
}

const struct waiter *lineup_find(const struct waiter *lineup, extent_test *test, void *data)
{
    if (!lineup || !test(data, lineup->least))
        return NULL;

    const struct waiter *found = lineup_find(lineup->under[0], test, data);
    if (found)
        return found;
    return test(data, lineup->extent) ? lineup : lineup_find(lineup->under[1], test, data);
}

// NOLINTEND(misc-no-recursion)
