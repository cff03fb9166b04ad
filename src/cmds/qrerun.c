/* qrerun: stops running jobs and queues them again. */
#include "client_job.h"

#include <stdio.h>
#include <unistd.h>

static const struct synopsis synopsis = {
    .name = "qrerun",
    .usage = "usage: qrerun [-f] <JOBID>[ <JOBID>]...\n",
    .help = "Stop running jobs and queue them again.\n"
            "\n"
            "  -f          even if the job's node cannot be reached\n"
            "  -m MESSAGE  give the server a reason\n",
};

static bool is_confirmed(void)
{
    char answer = 'n';

    puts("This will requeue all jobs without contact moms. Continue? (y/n)");
    fflush(stdout);

    bool confirmed = scanf(" %c%*[^\n]", &answer) == 1 && g_ascii_tolower(answer) == 'y';
    puts(confirmed ? "Operation confirmed, continuing." : "Operation cancelled.");
    return confirmed;
}

static bool rerun(struct client *client, const char *id, void *request, GError **error)
{
    if (g_ascii_strcasecmp(id, "all") == 0 && !is_confirmed())
        return true;
    return job_send(client, id, request, error);
}

int main(int argc, char **argv)
{
    struct batch_request request = {.type = BATCH_RERUN_JOB};

    for (int option; (option = synopsis_next_option(&synopsis, argc, argv, "fm:")) != -1;) {
        if (request.extension)
            synopsis_misused(&synopsis);
        request.extension = option == 'f' ? "force" : optarg;
    }
    if (request.extension && strchr(request.extension, '='))
        synopsis_misused(&synopsis);
    return jobs_act(&synopsis, argv + optind, &(struct job_action){.attempt = rerun, .context = &request}, 0);
}
