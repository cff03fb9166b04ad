/* pbs_server's command line. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct options {
    char *home; /* absolute */
    char *log_file;
    const char *host_name;
    const char *scheduling;
    uint16_t port;
    unsigned threads;
    GArray *listen;      /* of struct address; empty for the default */
    GString *idle_flags; /* Torque's flags that were given, and have nothing to act on here */
    bool foreground;
    bool check_only;
    bool create;
    bool force;
    bool adopt_unknown_moms;
    bool addresses_on_request_only;
    bool addresses_held_at_start;
    bool accept_ordinary_ports;
    bool accept_unrouted_relays;
};

/* Exits after --help or --version, and on a mistake. */
void options_parse(struct options *options, int argc, char **argv);
