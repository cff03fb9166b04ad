/* What is done to a job once all its options are known. */
#pragma once

#include "submission.h"

/* Settles the working folder, and checks that the options go together. */
bool finish_submission(struct submission *job, GError **error);

/* What the request to queue the job carries. `host` is our own name, and `server` that of the job's. */
GPtrArray *finish_attributes(struct submission *job, const char *host, const char *server);
