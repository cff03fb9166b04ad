/* Resource_List: what a client may ask for, the defaults of the server and its queues, and their limits. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"

/* A resource that is not in the catalog is one of `extra_resc`, and so is text. */
enum catalog_type resource_type(const char *name);
bool resource_exists(const struct config *config, const char *name);

/* Whether `value` allows more than `limit` does. To a mom, a time or a size of 0 is no limit at all. */
bool resource_exceeds(const char *name, const char *value, const char *limit);

/* An empty value unsets. */
bool resources_change(const struct config *config, struct job *draft, const struct attribute *given,
                      enum privilege privilege, GError **error);

/* Adds the defaults of `queue` and the server that the job lacks, and what follows from `nodes`. */
bool resources_add_defaults(const struct config *config, struct job *draft, const struct settings *queue,
                            GError **error);
void resources_drop_defaults(struct job *draft);

/* Against resources_min and resources_max. */
bool resources_check_limits(const struct config *config, const struct job *job, const struct settings *queue,
                            GError **error);
