/* qmsg: writes a line into the output of running jobs. */
#include "client_job.h"

#include <unistd.h>

enum { TO_STDOUT = 1, TO_STDERR = 2 };

static const struct synopsis synopsis = {
    .name = "qmsg",
    .usage = "usage: qmsg [-O] [-E] msg_string job_identifier...\n",
    .help = "Write a message into the output of running jobs.\n"
            "\n"
            "  -E  into standard error, the default\n"
            "  -O  into standard output\n",
};

int main(int argc, char **argv)
{
    uint32_t streams = 0;

    for (int option; (option = synopsis_next_option(&synopsis, argc, argv, "EO")) != -1;)
        streams |= option == 'O' ? TO_STDOUT : TO_STDERR;
    if (optind == argc)
        synopsis_misused(&synopsis);

    struct batch_request request = {
        .type = BATCH_MESSAGE_JOB, .number = streams ? streams : TO_STDERR, .text = argv[optind]};
    return jobs_request(&synopsis, argv + optind + 1, request);
}
