/* A job as a row: in the plain table, or in the wide one. */
#pragma once

#include "options.h"

void job_table_heading(GString *out);
void job_table_row(GString *out, const struct client_object *job);

void wide_table_heading(GString *out, const struct client_object *server, const struct options *options);
void wide_table_row(GString *out, const struct client_object *job, const struct options *options);

/* Adds to `wanted` what the table that `options` choose needs. */
void job_table_want(GPtrArray *wanted, const struct options *options);
