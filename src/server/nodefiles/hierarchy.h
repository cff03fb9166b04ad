/* server_priv/mom_hierarchy: the paths along which moms relay each other's reports. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A name on one level of one path. Both count from 0, and level 0 reports to the server. */
struct hierarchy_place {
    char *name;
    uint16_t port; /* 0 unless the file says name:port */
    unsigned path;
    unsigned level;
    unsigned line;
};

/* Each returns the places in file order, as a GArray that owns them; it is empty if there is no file or no path in it.
 * On failure the message starts "path:line:". */
GArray *hierarchy_load(const char *path, GError **error);
GArray *hierarchy_parse(const char *path, const char *text, GError **error);
