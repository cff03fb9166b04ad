/* pbs_server --check. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Reads all that a start would, changing nothing, and prints what it found to `out`. */
bool home_check(const char *home, FILE *out, GError **error);
