/* qstart: sets `started` on queues. */
#include "client_job.h"

static const struct synopsis synopsis = {
    .name = "qstart",
    .usage = "Usage: qstart [queue][@server] ...\n",
    .help = "Let the jobs in queues be run or routed. @server alone means all of its queues.\n\n",
    .is_for_operators = true,
};

int main(int argc, char **argv)
{
    return queues_switch_main(&synopsis, argc, argv, "started", true);
}
