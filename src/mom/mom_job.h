/* A job as the mom knows it, from its Commit until the server has answered its obit. */
#pragma once

#include "caller.h"
#include "control.h"
#include "order.h"

struct mom_job;

/* Takes up the jobs from before a restart. The links must exist. */
bool mom_jobs_recover(struct mom *mom, GError **error);

/* The value of `jobs=` in a report on `link`. */
char *mom_jobs_list(const struct mom *mom, const struct link *link);

/* Takes over `order`. Unless it fails, it answers `commit` when the job has started, or could not. */
bool mom_job_start(const struct caller *caller, struct order *order, const GString *script, struct ticket *commit,
                   GError **error);

/* NULL if the mom does not have it. A server that asks after a job has taken it over, and gets its obit. */
struct mom_job *mom_job_find(const struct caller *caller, const char *id);

struct mom_usage mom_job_usage(const struct mom_job *job);

/* For a job that has ended, this does nothing and succeeds. */
bool mom_job_command(struct mom_job *job, const struct command *command, GError **error);

/* Kills it, and forgets it without an obit once it is gone. */
bool mom_job_delete(struct mom_job *job, GError **error);
