/* qdisable: clears `enabled` on queues. */
#include "client_job.h"

static const struct synopsis synopsis = {
    .name = "qdisable",
    .usage = "Usage: qdisable [queue][@server] ...\n",
    .help = "Make queues refuse new jobs. @server alone means all of its queues.\n\n",
    .is_for_operators = true,
};

int main(int argc, char **argv)
{
    return queues_switch_main(&synopsis, argc, argv, "enabled", false);
}
