/* The text that asks for nodes, as in nodes=2:ppn=4:gpus=1:fast+n07, and in a run request. */
#pragma once

#include "jobs/job.h"

enum {
    NODE_SPEC_MAX_LENGTH = 16 << 20,
    NODE_SPEC_MAX_SLOTS = 1 << 30,
    NODE_SPEC_MAX_WORDS = 32, /* names and properties, in one part */
};

/* Checks the value of `nodes`, and gives its number of nodes and of slots. Fails with Torque's error and the cause. */
bool node_spec_count(const char *spec, unsigned *nodes, unsigned *slots, GError **error);

/* The gpu_flags of a job that has been given GPUs. `default_mode` is the server's default_gpu_mode, or NULL. */
int node_spec_gpu_flags(const struct job *job, const char *default_mode);

/* What stands between two plus signs: `nodes` different nodes, and what it needs on each. */
struct spec_part {
    unsigned nodes;
    unsigned ppn; /* 0 if it is not given, which means 1 */
    unsigned gpus;
    unsigned mics;
    unsigned first_word;
    unsigned word_count;
    bool starts_with_word; /* and not with a number */
};

struct node_spec {
    GArray *parts;
    GPtrArray *words;      /* node names and properties, which only the nodes can tell apart */
    unsigned common_words; /* the first so many hold for every part */
    bool is_exclusive;
    int gpu_mode; /* Torque's number for it, or -1 */
    bool resets_gpu_errors;
};

/* `spec` must be cleared afterwards, whatever the outcome. */
bool node_spec_parse(const char *text, struct node_spec *spec, GError **error);
void node_spec_clear(struct node_spec *spec);

#define auto_node_spec __attribute__((cleanup(node_spec_clear))) struct node_spec

static inline struct spec_part *node_spec_part(const struct node_spec *spec, unsigned index)
{
    return &g_array_index(spec->parts, struct spec_part, index);
}

static inline unsigned spec_part_slots(const struct spec_part *part)
{
    return MAX(part->ppn, 1);
}

/* Adds up the parts. Fails if that is more than any cluster has. */
bool node_spec_total(const struct node_spec *spec, unsigned *nodes, unsigned *slots, GError **error);
