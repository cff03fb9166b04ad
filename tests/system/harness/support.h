/* What the harness's own files share. */
#pragma once

#include "harness.h"

#include <glib.h>

G_NORETURN void give_up(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Returns the result of a system call, unless it is negative. */
int must(long result, const char *what);

/* Takes all that has come, so that a long message is parsed a few times only. False if the connection has ended. */
bool receive_more(int fd, GString *bytes);

/* Frees `text` when the test ends. */
const char *keep(char *text);
void release_kept(void);
