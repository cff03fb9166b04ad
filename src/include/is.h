/* The IS protocol, in which moms report to the server: its numbers, and how its messages are written. No I/O. */
#pragma once

#include "dis.h"

enum { IS_VERSION = 3, IS_SERVICE_PORT = 15002, IS_MANAGER_PORT = 15003 };

enum is_command { IS_NULL = 0, IS_CLUSTER_ADDRS = 2, IS_UPDATE = 3, IS_STATUS = 4 };

/* Node state bits, as in IS_UPDATE and the node_status file. None set is "free". */
enum node_state {
    NODE_OFFLINE = 0x01,
    NODE_DOWN = 0x02,
    NODE_RESERVE = 0x08,
    NODE_JOB_EXCLUSIVE = 0x10,
    NODE_BUSY = 0x40,
    NODE_UNKNOWN = 0x100,
};

/* Closes the strings of IS_STATUS and IS_CLUSTER_ADDRS. */
#define IS_END "END_OF_LINE"

/* The server's answer to IS_STATUS. */
#define IS_STATUS_ACCEPTED "+4+3+4+0"

/* How every message starts. */
void is_write_command(GString *out, enum is_command command);

/* How a mom's messages start. IS_STATUS goes on with strings and IS_END, IS_UPDATE with the state bits. */
void is_write_mom_header(GString *out, enum is_command command, uint16_t service_port, uint16_t manager_port);
