/* Queues and servers as rows. */
#pragma once

#include "options.h"

/* -Q */
void queue_table_heading(GString *out);
void queue_table_row(GString *out, const struct client_object *queue);

/* -B */
void server_table_heading(GString *out);
void server_table_row(GString *out, const struct client_object *server);

/* -q */
struct totals {
    gint64 running, queued;
};

void limits_table_heading(GString *out, const char *server);
void limits_table_row(GString *out, const struct client_object *queue, unsigned wide, struct totals *totals);
void limits_table_footing(GString *out, struct totals totals);
