/* What a site has decided about submissions: torque.cfg in the home, and its submit filter. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct site {
    char *filter; /* each text is NULL if it is not set */
    char *host;
    char *host_suffix;
    char *checkpoint;
    char *xauth;
    unsigned sleep_seconds;
    unsigned retry_seconds;
    unsigned first_port, last_port; /* for interactive jobs; 0 for any */
    bool sends_group;
    bool validates_group;
    bool validates_paths;
    bool is_rerunnable;
    bool is_fault_tolerant;
};

/* Reads the file at `path`, which need not exist. Whatever the result, the caller clears `site`. */
bool site_load(struct site *site, const char *path, GError **error);
void site_clear(struct site *site);

/* Gives the filter the script and qsub's arguments, and returns what it wrote; NULL if it refuses the job. */
GString *site_filter(const struct site *site, const GString *script, char **arguments, GError **error);
