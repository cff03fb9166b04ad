/* How the jobs follow the nodes, and tell them what they occupy. */
#pragma once

#include "nodes/view.h"

enum news {
    NEWS_OF_FACTS, /* nodes whose struct node_facts may have changed, dropped ones among them */
    NEWS_OF_JOBS,  /* nodes that have reported, and that have jobs or list some */
    NEWS_COUNT
};

/* Starts NEWS_OF_FACTS, which a server that has no jobs is spared. */
void cluster_watch(struct cluster *cluster);

/* The nodes of which there has been such news since the last call. */
struct selection *selection_of_news(struct cluster *cluster, enum news kind);

/* Whether hosts have been dropped or reordered since the last call. */
bool cluster_take_loss_of_hosts(struct cluster *cluster);

/* `view` must have VIEW_REPORTS, and outlive the facts. */
struct node_facts node_view_facts(const struct node_view *view);

void cluster_set_occupancy(struct cluster *cluster, const char *node, const struct occupancy *occupancy, time_t now);

/* How a call to the node's mom went: `failure` is NULL if it was answered. */
void cluster_note_call(struct cluster *cluster, const char *node, const char *failure, time_t now);
