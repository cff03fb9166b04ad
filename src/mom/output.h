/* A batch job's standard output and error: where they are written, and their delivery. */
#pragma once

#include "account.h"

struct output;

/* The arguments must outlive it. */
struct output *output_new(const struct order *order, const struct account *account, GStrv environment);
void output_free(struct output *output);

/* Makes the spool files, and gives them to the user. */
bool output_create(const struct output *output, GError **error);

/* Opens both streams as descriptors 1 and 2. Call it only as the user. */
bool output_attach(const struct output *output, GError **error);

/* Adds a line to stream 1 or 2. */
void output_add_line(const struct output *output, int stream, const char *line);

/* What cannot be delivered is kept, and `trouble` says where. */
void output_deliver(const struct output *output, GString *trouble);
void output_discard(const struct output *output);

/* The job's umask, which its output files follow too. */
mode_t output_umask(const struct order *order);
