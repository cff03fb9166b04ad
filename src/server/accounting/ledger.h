/* The lines that one file must gain, each exactly once. None of them lies before `floor`, and nothing that could be
 * mistaken for one lies after it, so the file itself tells which of them a crash or a failed write left out. */
#pragma once

#include "span.h"

#include <sys/types.h>

struct ledger {
    char *path;
    off_t floor;
    GString *lines;
    size_t written;  /* bytes of `lines` */
    int fd;          /* -1 while it is not known what the file holds */
    bool has_failed; /* at the last try */
};

/* Where the file ends now. */
off_t ledger_floor_of(const char *path);

struct ledger *ledger_new(const char *path, off_t floor);
void ledger_free(struct ledger *ledger);

/* Writes the lines that the file lacks. After a failure, either of these may be called again. */
bool ledger_write(struct ledger *ledger, GError **error);

/* The same, and makes them survive a power cut. */
bool ledger_sync(struct ledger *ledger, GError **error);
