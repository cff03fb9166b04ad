/* What a job has used, in the forms in which a 6.1 mom tells it. No I/O. */
#pragma once

#include "attribute.h"

struct mom_usage {
    uint64_t session;        /* 0 if it has not started */
    uint64_t cput, walltime; /* in seconds */
    uint64_t mem, vmem;      /* peaks, in KiB */
};

enum { MOM_MAX_ID_LENGTH = 240 };

/* Such an id is safe in JSON and as a file's name. */
bool mom_usage_is_job_id(const char *id);

/* Adds resources_used and session_id, for an obit or a status reply. */
void mom_usage_add_attributes(const struct mom_usage *usage, GPtrArray *list);

/* Appends the whole reply to a StatusJob. */
void mom_usage_write_status(GString *out, const char *id, const struct mom_usage *usage);

/* The value of a report's `jobs=` is built in an empty `list`: a call for each job, then the end. */
void mom_usage_list_job(GString *list, const char *id, const struct mom_usage *usage);
void mom_usage_end_list(GString *list);

/* Reads [[HH:]MM:]SS, with any fraction dropped. False if the text is something else. */
bool mom_usage_parse_duration(const char *text, uint64_t *seconds);
