/* A job as one reader sees it: the object in a status reply. */
#pragma once

#include "engine/board.h"

struct job_view {
    enum job_attribute wanted[JOB_ATTRIBUTE_COUNT]; /* in listing order */
    unsigned wanted_count;
    struct span user;
    bool is_operator;
    struct board_notes notes;
    time_t now;
    GString *value;
    GString *attributes; /* of one job: their count must be written first */
    uint32_t attribute_count;
};

/* Takes over the reference in `notes`. */
void job_view_init(struct job_view *view, struct board_notes notes, time_t now);
void job_view_clear(struct job_view *view);
void job_view_write(struct job_view *view, const struct posting *posting, GString *out);
