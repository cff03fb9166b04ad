/* The reply to `pbsnodes --why`; BATCH_WHY in batch.h gives its form. */
#pragma once

#include "nodes/cluster.h"

/* Writes the whole reply; or fails with Torque's error, and writes nothing. `id` is as for selection_new. */
bool why_write(struct cluster *cluster, const char *id, GString *out, GError **error);
