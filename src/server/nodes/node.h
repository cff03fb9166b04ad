/* The state of one node, and the reasons for it. The caller holds the cluster's lock. */
#pragma once

#include "is.h"
#include "nodes/host.h"

/* The reasons that keep a node down until it is heard from again. */
#define REASONS_FOR_ABSENCE (REASON_BIT(REASON_SILENT) | REASON_BIT(REASON_DISCONNECTED) | REASON_BIT(REASON_SHUT_DOWN))
#define REASONS_FOR_DOWN                                                                                               \
    (REASONS_FOR_ABSENCE | REASON_BIT(REASON_HEALTH) | REASON_BIT(REASON_REPORTED_DOWN) |                              \
     REASON_BIT(REASON_MARKED_DOWN) | REASON_BIT(REASON_CALLS_FAIL))

/* Takes over `detail`. A reason that the node has already keeps its time. */
void node_add_reason(struct node *node, enum reason_kind kind, time_t now, char *detail);
void node_remove_reasons(struct node *node, unsigned reason_bits);

static inline void node_clear_reasons(struct node *node, unsigned reason_bits)
{
    if (node->reason_bits & reason_bits)
        node_remove_reasons(node, reason_bits);
}

/* The detail of that reason, or NULL if the node does not have it. */
const char *node_reason_detail(const struct node *node, enum reason_kind kind);

void node_go_down(struct node *node, enum reason_kind kind, time_t now, char *detail);

/* Applies the mom's word, by the rules of Torque: "busy" stays beside "down" until the node is free. */
void node_take_state(struct node *node, enum reported_state state, time_t now);

/* Every bit that pbsnodes shows. */
unsigned node_state(const struct node *node);

unsigned node_declared_slots(const struct node *node);
unsigned node_declared_gpus(const struct node *node);
unsigned node_gpu_count(const struct node *node);
unsigned node_mic_count(const struct node *node);

/* Gives each card of `report` its index on the node. */
void node_index_gpus(struct node *node, struct report *report);

/* Adds or removes the reason for a shortfall of GPUs. */
void node_check_gpu_count(struct node *node, time_t now);
