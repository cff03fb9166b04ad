/* What the tests of placing and scheduling share: nodes, jobs and a clock. Settings are made with admit_configure. */
#pragma once

#include "admitting.h"
#include "sched/scheduler.h"

struct site {
    struct machines *machines;
    struct scheduler *scheduler;
    GPtrArray *jobs; /* by number; NULL for those that are gone */
    GString *started;
    time_t now;
};

extern struct site site;

void site_set_up(void);
void site_tear_down(void);

/* Its host is its name unless that is given, its port is 15003, and its GPUs are usable unless some are given. */
void site_update(struct node_facts facts);
#define site_node(node, ...) site_update((struct node_facts){.name = node, __VA_ARGS__})

/* n1, n2 and so on. */
void site_nodes(unsigned count, unsigned np);

/* `attributes` are `name=value`, separated by blanks; a name that is no job attribute is a resource, and a default if
 * it ends with `*`. Unless they say otherwise the job is alice's, in `batch`. Jobs are numbered from 1. */
unsigned site_submit(const char *attributes);
void site_alter(unsigned number, enum job_phase phase, const char *attributes);
void site_end(unsigned number);
const struct job *site_job(unsigned number);

/* Makes the job run there. */
void site_place(unsigned number, const struct placement *placement);

/* As qrun. Gives exec_host, then any cards; or the error's code and message. */
const char *site_run(unsigned number, const char *where);

/* Submits a job and runs it. */
const char *site_try(const char *attributes, const char *where);

/* Runs the scheduler until it is done. Gives the jobs that it started, as "1 2". */
const char *site_schedule(void);
const char *site_comment(unsigned number);

/* The occupancies that have changed, as "n1[0-1/1.head] n2[]"; `!` follows one that is full. */
const char *site_changes(bool list_each_slot);

#define assert_contains(text, words)                                                                                   \
    do {                                                                                                               \
        const char *whole = text;                                                                                      \
        ck_assert_msg(strstr(span_of(whole).bytes, words), "\"%s\" lacks \"%s\"", whole, words);                       \
    } while (0)
