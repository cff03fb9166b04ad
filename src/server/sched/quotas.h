/* What the server and the queues allow to run at once, and how much of that is in use. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"

enum scope { SCOPE_QUEUE, SCOPE_SERVER, SCOPES };

enum quota {
    QUOTA_RUNNING,
    QUOTA_USER_RUN,
    QUOTA_GROUP_RUN,
    QUOTA_NODECT,
    QUOTA_NCPUS,
    QUOTA_PROCCT,
    QUOTA_PROCS,
    QUOTA_MEM,
    QUOTA_GPUS,
    QUOTA_MICS,
    QUOTAS
};

/* What one job counts for. */
struct load {
    int64_t nodes;
    int64_t slots;
    int64_t memory_kb;
    int64_t gpus;
    int64_t mics;
};

struct queue_rules {
    bool is_execution;
    bool is_started;
    long priority;
};

struct quotas;

struct quotas *quotas_new(void);
void quotas_free(struct quotas *quotas);

/* Keeps a reference. True if it is not the one that was set before. */
bool quotas_set_config(struct quotas *quotas, const struct config *config);

/* The jobs of one user and group in one queue. */
struct account;

struct account *account_open(struct quotas *quotas, const struct job *job);
void account_close(struct quotas *quotas, struct account *account);
const struct queue_rules *account_queue(const struct account *account);

/* Counts a job as running, with `times` 1, or no longer, with -1. */
void account_charge(struct account *account, const struct load *load, int times);

struct breach {
    enum scope scope;
    enum quota quota;
};

/* Whether one more job may run. If not, `*breach` is the quota in its way. */
bool account_allows(const struct account *account, const struct load *load, struct breach *breach);

/* The name of the setting. */
const char *quota_name(enum quota quota);
