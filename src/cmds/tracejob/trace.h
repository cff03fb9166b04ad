/* The lines that the logs have about one job. */
#pragma once

#include "span.h"

#include <stdio.h>

struct trace;

/* `job` is an id, or the start of one: `7` finds 7.head and 7[1].head, but not 70.head. */
struct trace *trace_new(const char *job);
void trace_free(struct trace *trace);

/* `source` is the log's letter, and `A` means the accounting log's format. False if no line is about the job. */
bool trace_read(struct trace *trace, FILE *log, char source);

struct trace_layout {
    unsigned width;          /* 0 for lines of any length */
    unsigned hidden_classes; /* bits of log_events */
    unsigned excessive;      /* a message that comes this often is shown once; 0 to show all */
};

/* Appends the lines in the order of time, under a heading; nothing if there are none. */
void trace_write(struct trace *trace, const struct trace_layout *layout, GString *out);
