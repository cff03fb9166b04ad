/* The jobs as they have been committed, for any thread to read. Its lock is held only to copy pointers and counts. */
#pragma once

#include "jobs/job.h"
#include "sched/scheduler.h"

struct board;

struct posting {
    struct job *job;
    struct job *live; /* what is never stored: its usage so far, and the jobs that depend on it; or NULL */
    char letter;      /* its state; an array's follows from its members' */
};

struct board *board_new(void);
void board_free(struct board *board);

/* These take references of their own. An array is posted before its members, and removed after them. */
void board_post(struct board *board, const struct job *job, const struct job *live);
void board_remove(struct board *board, struct job_key key);

/* What a listing needs besides the jobs. */
struct board_notes {
    struct waits *waits; /* NULL unless the built-in scheduler is on */
    uint32_t next_number;
    bool list_each_slot;
};

void board_set_notes(struct board *board, const struct board_notes *notes);

/* The caller releases `waits`. */
struct board_notes board_notes(struct board *board);

enum board_arrays { BOARD_MEMBERS, BOARD_SUMMARIES };

/* Each gives a GArray of struct posting, in listing order, which holds references. */
GArray *board_copy_all(struct board *board, enum board_arrays arrays);

/* One job, or for BOARD_MEMBERS the members of an array. NULL if there is no such job. */
GArray *board_copy(struct board *board, const char *id, enum board_arrays arrays);

/* As struct job_figures wants. */
void board_add_figures(void *board, const char *queue, GPtrArray *attributes);

/* Whether a queue has jobs that have not ended. */
bool board_queue_is_busy(struct board *board, const char *queue);
