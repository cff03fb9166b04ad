/* Starts a job's first process: the user's login shell, which is given the script or a terminal. */
#pragma once

#include "output.h"
#include "terminal.h"

struct launch {
    const struct order *order;
    const struct account *account;
    GStrv environment;
    struct output *output; /* one of these two is NULL */
    struct terminal *terminal;
    int failures; /* where the process says why it could not become the shell */
};

/* Writes the node and device files, and returns the process's id, or -1. It does not wait for the shell. */
pid_t launch_start(struct launch *launch, GError **error);

/* Call once the process has ended. If it never became the shell, returns why and sets `*exit_status`. */
char *launch_failure(const struct launch *launch, int *exit_status);

void launch_remove_files(const struct order *order);
