/* qmove: moves jobs to another queue. */
#include "client_job.h"
#include "client_output.h"

#include <unistd.h>

enum { EXIT_BAD_DESTINATION = 2 };

static const struct synopsis synopsis = {
    .name = "qmove",
    .usage = "usage: qmove destination job_identifier...\n",
    .help = "Move jobs that are not running to another queue.\n\n",
};

int main(int argc, char **argv)
{
    struct operand destination;

    synopsis_take_no_options(&synopsis, argc, argv);
    if (argc - optind < 2)
        synopsis_misused(&synopsis);
    if (!operand_parse_destination(argv[optind], &destination)) {
        output_error("qmove: illegally formed destination: %s\n", argv[optind]);
        return EXIT_BAD_DESTINATION;
    }
    operand_clear(&destination);
    return jobs_request(&synopsis, argv + optind + 1,
                        (struct batch_request){.type = BATCH_MOVE_JOB, .text = argv[optind]});
}
