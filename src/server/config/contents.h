/* The inside of a config, for the files of this folder. */
#pragma once

#include "config/config.h"
#include "config/settings.h"

struct config {
    atomic_int references;
    struct settings *server;
    GPtrArray *queues; /* of struct settings, in the order of creation */
};

/* The queues from `first` up to, but without, `end`. */
struct queue_range {
    guint first;
    guint end;
};

/* The queue of that name, if there is one. An empty name, or @server, means all of them. */
struct queue_range config_select_queues(const struct config *config, const char *name);

static inline bool config_means_all_queues(const char *name)
{
    return !name || name[0] == '\0' || name[0] == '@';
}
