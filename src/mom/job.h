/* A job as the mom knows it, from its Commit until the server has answered its obit. */
#pragma once

#include "caller.h"
#include "control.h"
#include "order.h"

struct job;

/* Takes up the jobs from before a restart. The links must exist. */
bool jobs_recover(struct mom *mom, GError **error);

/* The value of `jobs=` in a report on `link`. */
char *jobs_list(const struct mom *mom, const struct link *link);

/* Takes over `order`. Unless it fails, it answers `commit` when the job has started, or could not. */
bool job_start(const struct caller *caller, struct order *order, const GString *script, struct ticket *commit,
               GError **error);

/* NULL if the mom does not have it. A server that asks after a job has taken it over, and gets its obit. */
struct job *job_find(const struct caller *caller, const char *id);

struct mom_usage job_usage(const struct job *job);

/* For a job that has ended, this does nothing and succeeds. */
bool job_command(struct job *job, const struct command *command, GError **error);

/* Kills it, and forgets it without an obit once it is gone. */
bool job_delete(struct job *job, GError **error);
