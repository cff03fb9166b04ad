/* Work that may block, or must outlive the mom, is done by the mom's program run again in another role. */
#pragma once

#include "mom.h"
#include "order.h"

#define HELPER_RUN "--run-job"
#define HELPER_SALVAGE "--salvage-job" /* for a job whose shepherd is gone */
#define HELPER_COPY "--copy-files"

/* Where a helper finds the socket that it was given. Its order is on standard input. */
enum { HELPER_SOCKET = 3 };

/* Adds the settings that every helper needs. */
void helper_add_settings(const struct mom *mom, struct order *order);

/* The helper has a session of its own and no other descriptor of the mom's. */
bool helper_start(const char *role, const struct order *order, int socket, GError **error);

/* If the arguments name a role, plays it and exits. */
void helper_take_over(int argc, char **argv);

/* A descriptor from which `text` can be read, or -1. */
int helper_input_of(struct span text);
