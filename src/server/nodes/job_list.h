/* The value of jobs= in a report. Its form is told from the text, never from the mom's version:
 *
 *   4.2        7.head 8.head
 *   5.1, 6.0   7.head(cput=1,mem=2kb) 8.head
 *   6.1        {"7.head" : {"cput" : "1", "mem" : "2kb"}, "8.head" : null}
 */
#pragma once

#include "span.h"

/* A job in the list, if `key` is empty; else one of the values of the job before it. */
struct job_list_item {
    struct span key;
    struct span value; /* for a job, its id */
};

/* Appends to `items`, a GArray of struct job_list_item. False for broken JSON. */
bool job_list_read(struct span list, GArray *items);

/* The same for the value of jobdata=, which is ID:name=value,... */
void job_data_read(struct span data, GArray *items);

/* Appends the list as Torque 6.1 shows it in a node's status. False, with nothing appended, for broken JSON. */
bool job_list_show(struct span list, GString *out);
