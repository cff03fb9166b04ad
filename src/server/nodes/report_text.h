/* The text of a node's status, gpu_status and mic_status, as Torque 6.1 gives it. Each appends to `out`. */
#pragma once

#include "nodes/facts.h"
#include "nodes/report.h"

#include <time.h>

void report_show_status(const struct report *report, time_t received, GString *out);
void report_show_gpus(const struct report *report, const struct card_set *used, GString *out); /* `used` may be NULL */
void report_show_mics(const struct report *report, GString *out);
