/* Gathers what is wrong with some files, so that one message names every bad line. */
#pragma once

#include "span.h"

enum { FAULTS_MAX_SHOWN = 200 };

/* Start with a zeroed struct. */
struct faults {
    GString *text;
    unsigned count;
};

void faults_add(struct faults *faults, const char *path, unsigned line, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* True if there are none. */
bool faults_check(const struct faults *faults, GError **error);
void faults_clear(struct faults *faults);

/* Someone's text as a message shows it: in quotes, cut if long, and with unprintable bytes as \xNN. */
struct quoted {
    char text[280];
};

struct quoted quoted(struct span text);
