/* qrls: releases held jobs. */
#include "client_job.h"

static const struct synopsis synopsis = {
    .name = "qrls",
    .usage = "usage: qrls [-h {uos}] [-t array_range] job_identifier...\n",
    .help = "Release holds on jobs.\n"
            "\n"
            "  -h HOLDS  any of u (user, the default), o (operator) and s (system)\n"
            "  -t RANGE  only these members of an array, such as 1-5,9\n",
};

int main(int argc, char **argv)
{
    return jobs_hold_main(&synopsis, argc, argv, BATCH_RELEASE_JOB);
}
