/* qstop: clears `started` on queues. */
#include "client_job.h"

static const struct synopsis synopsis = {
    .name = "qstop",
    .usage = "Usage: qstop [queue][@server] ...\n",
    .help = "Keep the jobs in queues from being run or routed. Running jobs go on. @server alone means all of its "
            "queues.\n\n",
    .is_for_operators = true,
};

int main(int argc, char **argv)
{
    return queues_switch_main(&synopsis, argc, argv, "started", false);
}
