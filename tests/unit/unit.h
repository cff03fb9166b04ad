/* What each unit test program shares: main(), and a scratch folder. */
#pragma once

#include <check.h>
#include <glib.h>

/* Defined by each test file: adds its tests to `tests`. */
void unit_add_tests(TCase *tests);

/* A path in a folder that is empty when each test begins. Valid until the test ends. */
const char *unit_path(const char *name);

/* Writes a file in that folder, making its parents, and returns its path. */
const char *unit_write(const char *name, const char *text);

/* The text of a file in that folder, or NULL. Valid until the test ends. */
const char *unit_read(const char *name);

/* Frees `text` when the test ends. */
const char *unit_keep(char *text);
