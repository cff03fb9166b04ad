/* What the parts of a running mom share. Only the loop's thread uses it, and it lasts as long as the process. */
#pragma once

#include "address.h"
#include "mom_config.h"
#include "node_key.h"

#include <event2/event.h>

struct mom {
    struct event_base *base;
    struct mom_config *config;
    char *name;
    const char *home;
    char *jobs_folder;       /* within the home */
    uint64_t open_files;     /* the limit that the mom was started with */
    struct node_key *key;    /* NULL: it reports as a stock mom does */
    struct address *address; /* to connect from and listen on, or NULL for any */
    bool privileged_ports;
    uint16_t service_port, manager_port;
    GPtrArray *links; /* a struct link for each server */
    GHashTable *jobs; /* id to struct mom_job */
    struct obits *obits;
    bool busy;
    char *size; /* the latest reading of the file system that size[fs=] names, or NULL */
};
