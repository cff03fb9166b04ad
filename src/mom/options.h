/* pbs_mom's command line. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Paths are absolute, with the defaults filled in; other texts are NULL if not given. */
struct options {
    char *home, *config, *key, *log_folder, *log_file;
    char *alias, *host, *address;
    int service_port, manager_port, server_port;
    gboolean foreground, one_of_several, ordinary_ports, version;
};

bool options_parse(struct options *options, int argc, char **argv, GError **error);
