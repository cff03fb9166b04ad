/* The value of jobs= in a report. Its form is told from the text, never from the mom's version:
 *
 *   4.2        7.head 8.head
 *   5.1, 6.0   7.head(cput=1,mem=2kb) 8.head
 *   6.1        {"7.head" : {"cput" : "1", "mem" : "2kb"}, "8.head" : null}
 */
#pragma once

#include "span.h"

/* Appends the list as Torque 6.1 shows it in a node's status. False, with nothing appended, for broken JSON. */
bool job_list_show(struct span list, GString *out);
