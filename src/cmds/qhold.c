/* qhold: holds jobs. */
#include "client_job.h"

static const struct synopsis synopsis = {
    .name = "qhold",
    .usage = "usage: qhold [-h hold_list] [-t array_range] job_identifier...\n",
    .help = "Keep jobs from starting. A running job goes on.\n"
            "\n"
            "  -h HOLDS  any of u (user, the default), o (operator) and s (system)\n"
            "  -t RANGE  only these members of an array, such as 1-5,9\n",
};

int main(int argc, char **argv)
{
    return jobs_hold_main(&synopsis, argc, argv, BATCH_HOLD_JOB);
}
