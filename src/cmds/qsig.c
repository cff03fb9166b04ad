/* qsig: signals running jobs. */
#include "client_job.h"

#include <unistd.h>

static const struct synopsis synopsis = {
    .name = "qsig",
    .usage = "usage: qsig [-a] [-s signal] job_identifier...\n",
    .help = "Send a signal to running jobs.\n"
            "\n"
            "  -a         accepted, with no effect\n"
            "  -s SIGNAL  a name or a number, `suspend` or `resume`; SIGTERM by default\n",
};

int main(int argc, char **argv)
{
    struct batch_request request = {.type = BATCH_SIGNAL_JOB, .text = "SIGTERM"};

    /* Torque's qsig also waits under -a, and its server cannot read BATCH_SIGNAL_JOB_ASYNC. */
    for (int option; (option = synopsis_next_option(&synopsis, argc, argv, "as:")) != -1;)
        if (option == 's')
            request.text = optarg;
    return jobs_request(&synopsis, argv + optind, request);
}
