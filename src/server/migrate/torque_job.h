/* A job of Torque's, turned into one of ours. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"
#include "migrate/torque_file.h"

struct torque_job {
    struct job *draft;  /* in PHASE_NEW if its submission was never finished */
    bool has_script;    /* says the file */
    GPtrArray *remarks; /* what could not be kept as it was: each ends a sentence about some jobs */
};

/* Clear `job` whatever the result. Its pending phase takes no account of its array or its start time. */
bool torque_job_convert(struct torque_job *job, const struct torque_file *file, bool mom_is_old, GError **error);
void torque_job_clear(struct torque_job *job);

/* Adds what Torque does not save, and the settings tell. It may look up a user. */
void torque_job_complete(struct torque_job *job, const struct config *config, const struct settings *queue);

/* The phase of a job that has no nodes. */
enum job_phase torque_job_pending_phase(const struct job *job);
