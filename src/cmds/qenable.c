/* qenable: sets `enabled` on queues. */
#include "client_job.h"

static const struct synopsis synopsis = {
    .name = "qenable",
    .usage = "Usage: qenable [queue][@server] ...\n",
    .help = "Let queues take new jobs. @server alone means all of its queues.\n\n",
    .is_for_operators = true,
};

int main(int argc, char **argv)
{
    return queues_switch_main(&synopsis, argc, argv, "enabled", true);
}
