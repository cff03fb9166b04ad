/* Going back to Torque: pbs_server --export-torque. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Makes `target` a home that Torque 4.2 or 6.1 can start on, with the settings, queues, nodes and next job number of
 * `home`, which may be the same folder. It fails if a server is running in `home` or a job has not ended. Files that
 * are in the way are moved aside. What the administrator should know is appended to `notes`. */
bool export_torque_home(const char *home, const char *target, GString *notes, GError **error);
