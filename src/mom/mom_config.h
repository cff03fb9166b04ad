/* mom_priv/config. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct mom_config {
    GPtrArray *servers; /* host or host:port */
    unsigned status_update_time;
    unsigned log_classes;
    double ideal_load, max_load; /* infinite if not set */
    char *size_path;             /* or NULL */
    GPtrArray *resources;        /* static ones, as a list of attributes */
    GPtrArray *shared_folders;   /* $usecp, as a list of attributes: HOSTS:FOLDER, and where that is here */
    char *copy_command;          /* $rcpcmd, or NULL */
    GPtrArray *warnings;         /* a text for each line that has no effect */
};

/* A missing file gives the defaults. */
struct mom_config *mom_config_read(const char *path, GError **error);
void mom_config_free(struct mom_config *config);

/* Adds the servers that a server_name file lists. */
bool mom_config_read_server_name(struct mom_config *config, const char *path, GError **error);

/* The last value given to a static resource, or NULL. */
const char *mom_config_resource(const struct mom_config *config, const char *name);
