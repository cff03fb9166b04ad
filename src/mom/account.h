/* The user whom a job runs as. Look-ups may block, so only helpers use this. */
#pragma once

#include "order.h"

#include <sys/types.h>

struct account {
    char *name, *home, *shell;
    uid_t uid;
    gid_t gid, login_gid;
};

/* From euser and egroup. It fails if this process could not become that user. */
bool account_look_up(struct account *account, const struct order *order, GError **error);
void account_clear(struct account *account);

/* For good, with the user's supplementary groups, and with no signal blocked. */
bool account_become(const struct account *account, GError **error);

/* Appends to `trouble` whatever goes wrong. */
typedef void account_task(const void *data, GString *trouble);

/* Runs `task` as the user, in a child whose folder is the user's home, and waits for it. True if it had no trouble. */
bool account_run(const struct account *account, account_task *task, const void *data, GString *trouble);

/* Adds a sentence to a list of troubles. */
void account_add_trouble(GString *trouble, const char *text);
