/* What particular settings must satisfy beyond their type. Each check fails with Torque's error and the cause. */
#pragma once

#include "config/settings.h"

enum {
    RULES_MAX_QUEUES = 1024,
    RULES_MAX_TEXT_BYTES = 4096,
    RULES_MAX_ENTRIES = 10000,
    RULES_MAX_LIST_BYTES = 256 * 1024
};

/* `*value` is in the normal form of its type, and not empty. It may be replaced by its full spelling. */
bool rules_check_value(const struct catalog_entry *attribute, const char *resource, char **value, GError **error);

bool rules_check_queue_name(const char *name, GError **error);

/* Whether a queue's attributes fit together, once all `changes` of a request have been made. */
bool rules_check_queue(const struct settings *queue, const GPtrArray *changes, GError **error);
