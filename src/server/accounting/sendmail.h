/* Running sendmail. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Gives `letter` to the program, and blocks until that has ended; after `limit_ms` it is killed. It gets none of the
 * server's descriptors, signal settings or environment. */
bool sendmail_run(const char *program, const char *sender, GStrv recipients, const char *letter, int limit_ms,
                  GError **error);
