/* Readings of this machine, with the meanings that Torque gives them. None waits for a disk, a driver or a process. */
#pragma once

#include "address.h"

/* Of the processes that are not root's. */
struct machine_users {
    char *session_ids; /* joined by spaces; the caller frees it */
    unsigned sessions;
    unsigned users;
};

struct machine_users machine_users(void);

/* In KiB. `total` and `available` include swap. */
struct machine_memory {
    uint64_t physical, total, available;
};

struct machine_memory machine_memory(void);

/* The one-minute load average. */
double machine_load(void);

/* Since a console was last read. */
uint64_t machine_idle_seconds(void);

/* Sent and received on all interfaces but loopback. */
uint64_t machine_network_bytes(void);

char *machine_uname(void);

/* The governor and speed of the first CPU, or "Fixed". */
char *machine_cpu_clock(void);

/* Of the Ethernet interface that has `address`, or NULL. */
char *machine_mac_address(struct address address);
