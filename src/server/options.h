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
    char *accounting_file;
    char *export_home;          /* --export-torque */
    const char *scheduler_host; /* of an outside scheduler; NULL for this host */
    uint16_t scheduler_port;
    bool builtin_scheduler;
    bool list_each_slot;
    unsigned job_lost_timeout; /* 0 to leave it to the setting */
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
