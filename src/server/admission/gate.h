/* Whether a queue lets a job in. */
#pragma once

#include "admission/admission.h"

enum arrival {
    ARRIVAL_SUBMITTED,
    ARRIVAL_MOVED,
    ARRIVAL_FORCED, /* moved by a manager, which only `disallowed_types` can stop */
    ARRIVAL_ROUTED,
};

bool gate_check(const struct config *config, const struct settings *queue, const struct job *job, enum arrival arrival,
                const struct census *census, GError **error);

/* Against the queue's `disallowed_types`. */
bool gate_check_type(const struct settings *queue, const struct job *job, GError **error);
