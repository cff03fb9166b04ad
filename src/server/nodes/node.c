#include "nodes/node.h"

void node_add_reason(struct node *node, enum reason_kind kind, time_t now, char *detail)
{
    if (!node->reasons)
        node->reasons = reason_list_new();
    reason_list_set(node->reasons, kind, now, detail);
    node->reason_bits |= REASON_BIT(kind);
}

void node_remove_reasons(struct node *node, unsigned reason_bits)
{
    node->reason_bits &= ~reason_bits;
    for (guint i = node->reasons->len; i-- > 0;)
        if (REASON_BIT(g_array_index(node->reasons, struct reason, i).kind) & reason_bits)
            g_array_remove_index(node->reasons, i);
    if (!node->reason_bits)
        g_array_unref(g_steal_pointer(&node->reasons));
}

const char *node_reason_detail(const struct node *node, enum reason_kind kind)
{
    for (guint i = 0; node->reason_bits & REASON_BIT(kind) && i < node->reasons->len; i++)
        if (g_array_index(node->reasons, struct reason, i).kind == kind)
            return g_array_index(node->reasons, struct reason, i).detail;
    return NULL;
}

void node_go_down(struct node *node, enum reason_kind kind, time_t now, char *detail)
{
    if (!(node->state & NODE_DOWN)) {
        node->state = (node->state | NODE_DOWN) & ~NODE_UNKNOWN;
        node_clear_reasons(node, REASON_BIT(REASON_UNKNOWN_STATE));
    }
    node_add_reason(node, kind, now, detail);
}

void node_take_state(struct node *node, enum reported_state state, time_t now)
{
    switch (state) {
    case REPORTED_FREE:
        node->state = 0;
        node_clear_reasons(node, REASONS_FOR_DOWN | REASON_BIT(REASON_UNKNOWN_STATE) | REASON_BIT(REASON_BUSY));
        break;
    case REPORTED_BUSY:
        node->state = NODE_BUSY;
        node_clear_reasons(node, REASONS_FOR_DOWN | REASON_BIT(REASON_UNKNOWN_STATE));
        if (!(node->reason_bits & REASON_BIT(REASON_BUSY)))
            node_add_reason(node, REASON_BUSY, now, g_strdup("its load went above the mom's $max_load"));
        break;
    case REPORTED_DOWN:
        node_go_down(node, REASON_REPORTED_DOWN, now, g_strdup("its mom says state=down"));
        break;
    case REPORTED_UNKNOWN:
        node->state |= NODE_UNKNOWN;
        node_add_reason(node, REASON_UNKNOWN_STATE, now, g_strdup("its mom's state is not free, busy or down"));
        break;
    case REPORTED_NOTHING:
        break;
    }
}

unsigned node_state(const struct node *node)
{
    return node->state | (node->record ? node->record->state : 0) |
           (node->host->definition->offline ? NODE_OFFLINE : 0) |
           (node->occupancy && node->occupancy->occupancy.is_full ? NODE_JOB_EXCLUSIVE : 0);
}

static unsigned board_number(const struct node *node)
{
    return (unsigned)(node - node->host->nodes);
}

unsigned node_declared_slots(const struct node *node)
{
    const struct node_definition *definition = node->host->definition;

    return node->host->has_boards ? node_definition_board_slots(definition, board_number(node)) : definition->np;
}

unsigned node_declared_gpus(const struct node *node)
{
    const struct node_definition *definition = node->host->definition;

    return node->host->has_boards ? node_definition_board_gpus(definition, board_number(node)) : definition->gpus;
}

unsigned node_gpu_count(const struct node *node)
{
    if (!node->gpu_ids)
        return node_declared_gpus(node);
    return node->parts[PART_GPUS] ? node->parts[PART_GPUS]->facts.gpu_count : 0;
}

unsigned node_mic_count(const struct node *node)
{
    return MAX(node->host->definition->mics / node->host->node_count, node->reported_mics);
}

/* `guess` is tried first: cards nearly always come in the order of their indexes. */
static bool find_gpu(const struct node *node, uint64_t id_hash, const bool *taken, unsigned guess, unsigned *index)
{
    for (unsigned step = 0; step < node->gpu_id_count; step++) {
        *index = (guess + step) % node->gpu_id_count;
        if (node->gpu_ids[*index] == id_hash && !taken[*index])
            return true;
    }
    return false;
}

/* A vanished card keeps its index for its return, unless the indexes have run out. */
static unsigned add_gpu(struct node *node, uint64_t id_hash, const bool *taken, unsigned expected)
{
    unsigned index = 0;

    if (node->gpu_id_count < NODE_MAX_CARDS) {
        index = node->gpu_id_count++;
        node->gpu_ids = g_renew(uint64_t, node->gpu_ids, MAX(node->gpu_id_count, expected));
    }
    while (taken[index])
        index++;
    node->gpu_ids[index] = id_hash;
    return index;
}

void node_index_gpus(struct node *node, struct report *report)
{
    bool taken[NODE_MAX_CARDS] = {false};

    if (!node->gpu_ids)
        node->gpu_ids = g_new0(uint64_t, MAX(report->facts.gpu_count, 1));
    for (unsigned i = 0; i < report->facts.gpu_count; i++) {
        struct gpu_card *card = &report->gpus[i];
        unsigned index;
        if (!find_gpu(node, card->id_hash, taken, i, &index))
            index = add_gpu(node, card->id_hash, taken, report->facts.gpu_count);
        card->index = index;
        taken[index] = true;
    }
}

void node_check_gpu_count(struct node *node, time_t now)
{
    unsigned found = node_gpu_count(node), declared = node_declared_gpus(node);

    if (found < declared)
        node_add_reason(node, REASON_GPUS_MISSING, now,
                        g_strdup_printf("its mom reports %u of the %u that are configured", found, declared));
    else
        node_clear_reasons(node, REASON_BIT(REASON_GPUS_MISSING));
}
