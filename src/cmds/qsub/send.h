/* Handing a job to its server. */
#pragma once

#include "client.h"
#include "submission.h"

struct delivery {
    char *server; /* "" for the default */
    char *job_id; /* once the server has the whole job */
    bool is_sent; /* false if no connection could be made */
};

/* `script` is NULL for an interactive job. A job that the server may have taken is never sent again. Whatever the
 * result, the caller frees the texts of `delivery`. */
bool send_job(struct submission *job, const GString *script, struct delivery *delivery, GError **error);
