/* The RM protocol, as far as pbs_sched uses it: it asks every mom for a few readings in each of its cycles. No I/O. */
#pragma once

#include "dis.h"
#include "mom_config.h"

enum { RESOURCE_QUERY_PROTOCOL = 1 };

/* Reads a whole message and appends its answer, unless `in` fails. False if it was the closing one, which has none. */
bool resource_query_answer(const struct mom_config *config, struct dis_reader *in, GString *out);
