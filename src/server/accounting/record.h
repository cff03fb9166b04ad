/* The text of accounting records. */
#pragma once

#include "accounting/accounting.h"

/* Appends all of a record but its time, with the newline. */
void record_show(GString *out, enum accounting_type type, const struct job *job, const char *text, bool list_each_slot,
                 time_t now);
