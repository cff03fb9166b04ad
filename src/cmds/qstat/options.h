/* qstat's command line. */
#pragma once

#include "client_job.h"

enum subject { SUBJECT_JOBS, SUBJECT_QUEUES, SUBJECT_SERVERS };

/* Any of these chooses the wide table, of jobs or, with WIDE_LIMITS, of queues. */
enum wide {
    WIDE_ALL = 1 << 0,       /* -a */
    WIDE_IDLE = 1 << 1,      /* -i */
    WIDE_RUNNING = 1 << 2,   /* -r */
    WIDE_LIMITS = 1 << 3,    /* -q */
    WIDE_USER = 1 << 4,      /* -u */
    WIDE_NODES = 1 << 5,     /* -n */
    WIDE_COMMENT = 1 << 6,   /* -s */
    WIDE_DISKS = 1 << 7,     /* -R */
    WIDE_GIGABYTES = 1 << 8, /* -G */
    WIDE_MEGAWORDS = 1 << 9, /* -M */
};

struct options {
    enum subject subject;
    unsigned wide;
    bool full, xml, unfolded;
    bool each_member, hide_completed, condensed, execution_queues_only;
    const char *user;      /* or NULL */
    const char *extension; /* or NULL */
    char **operands;
};

extern const struct synopsis qstat_synopsis;

/* Exits on misuse, and after --help and its like. */
struct options qstat_options_parse(int argc, char **argv);
