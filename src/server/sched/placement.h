/* Where a job runs: the text of exec_host, exec_port, exec_gpus and exec_mics. They are kept in Torque 6.1's form,
 * with one entry a node, as in "n1/0-1,3+n2/0". What is read may also have one entry a slot, and repeat a node. */
#pragma once

#include "span.h"

/* Strings are NULL where the job has none. */
struct placement {
    char *exec_host;
    char *exec_port;
    char *exec_gpus;
    char *exec_mics;
};

void placement_clear(struct placement *placement);

/* Takes the next entry off `*rest`, the unread part of an exec_host, and gives its node. False at the end. */
bool placement_next_node(struct span *rest, struct span *node);

/* The node of the job's mother superior. The caller frees it. */
char *placement_first_node(const char *exec_host);
bool placement_has_node(const char *exec_host, const char *node);
unsigned placement_slot_count(const char *exec_host);
unsigned placement_node_count(const char *exec_host);

/* Append the forms with one entry a slot, which a 4.2 mom and Maui need: "n1/0+n1/1+n1/3+n2/0", and a port for each. */
void placement_show_slots(const char *exec_host, GString *out);
void placement_show_ports(const char *exec_host, const char *exec_port, GString *out);

/* Turns those forms into ours. */
void placement_gather(struct placement *placement);

/* Slots or cards by number, from `first` to `last`. */
struct index_run {
    unsigned first;
    unsigned last;
};

/* These take a GArray of them. Tidying sorts the runs and joins those that touch. They are shown as "0-1,3". */
void index_runs_tidy(GArray *runs);
unsigned index_runs_count(const GArray *runs);
void index_runs_show(const GArray *runs, GString *out);

/* All that an exec_host, exec_gpus or exec_mics says of one name. */
struct node_share {
    char *node;
    unsigned entry; /* the first that names it */
    GArray *runs;   /* tidy */
};

/* A GArray that owns them, in order of first mention. `list` may be NULL. */
GArray *placement_shares(const char *list);
