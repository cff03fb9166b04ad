/* qrun: starts jobs without waiting for a scheduler. */
#include "client_job.h"
#include "client_output.h"
#include "error.h"

#include <unistd.h>

static const struct synopsis synopsis = {
    .name = "qrun",
    .usage = "Usage: qrun [-a] [-H host] job_id ...\n",
    .help = "Start queued jobs now.\n"
            "\n"
            "  -a        do not wait for the job to start\n"
            "  -H NODES  run on these, such as n1:ppn=2+n2, whatever the job asked for\n",
    .is_for_operators = true,
};

static void complain(G_GNUC_UNUSED const char *operand, const char *id, const GError *error, void *context)
{
    const struct batch_request *request = context;

    if (error->code == PBSE_UNKNODE && request->text)
        output_error("qrun: Unknown node in hostlist '%s...' for job %s\n", request->text, id);
    else
        output_error("qrun: %s %s\n", error->message, id);
}

int main(int argc, char **argv)
{
    struct batch_request request = {.type = BATCH_RUN_JOB};

    for (int option; (option = synopsis_next_option(&synopsis, argc, argv, "aH:")) != -1;) {
        if (option == 'a')
            request.type = BATCH_RUN_JOB_ASYNC;
        else if (*optarg)
            request.text = optarg;
        else
            synopsis_illegal_value(&synopsis, option);
    }
    return jobs_act(&synopsis, argv + optind, &(struct job_action){job_send, complain, &request}, 0);
}
