/* The files of an exported home. Torque 4.2 does not start on a name that it does not know, so what only 6.1 has goes
 * to `later` instead, as commands for qmgr. What only we have is left out. The caller frees each result. No I/O. */
#pragma once

#include "config/settings.h"

#include <time.h>

char *torque_text_serverdb(const struct settings *server, unsigned queue_count, uint32_t next_job, time_t now,
                           GString *later);
char *torque_text_queue(const struct settings *queue, GString *later);

/* A line a node, from a GArray of struct node_entry. Offline marks and notes are not for this file. */
char *torque_text_nodes(const GArray *entries, GString *later);
