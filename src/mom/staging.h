/* Files that are staged in before a job and out after it. All the work is done as the user. */
#pragma once

#include "account.h"
#include "batch.h"

/* The order for a helper that is to carry out a CopyFiles or DeleteFiles request. */
struct order *staging_order_of(const struct batch_request *request);

/* Carries that out, and writes the batch reply to `socket`. */
void staging_serve(const struct order *order, int socket);

/* Copies a job's `stageout` files, and removes those and its `stagein` files. */
void staging_finish_job(const struct order *order, const struct account *account, GStrv environment, GString *trouble);
