/* qdel: deletes jobs. */
#include "client_job.h"
#include "client_output.h"
#include "error.h"

#include <stdlib.h>
#include <unistd.h>

static const struct synopsis synopsis = {
    .name = "qdel",
    .usage = "usage: qdel [{ -a | -c | -p | -t | -W delay | -m message}] [-b retry_seconds] "
             "[<JOBID>[<JOBID>]|'all'|'ALL']...\n"
             "       -a -c, -m, -p, -t, and -W are mutually exclusive\n",
    .help = "Delete jobs. A running job gets SIGTERM, then SIGKILL.\n"
            "\n"
            "  -a          do not wait for the job's node to answer\n"
            "  -b SECONDS  keep trying this long to reach the server\n"
            "  -c          forget all completed jobs (operators)\n"
            "  -m MESSAGE  add this to the mail to the owner (operators)\n"
            "  -p          purge the job, even if its node cannot be reached (operators)\n"
            "  -t RANGE    only these members of an array, such as 1-5,9\n"
            "  -W SECONDS  the time between SIGTERM and SIGKILL\n",
};

static int seconds_of(int option)
{
    guint64 seconds;

    if (!g_ascii_string_to_unsigned(optarg, 10, 0, INT_MAX, &seconds, NULL))
        synopsis_illegal_value(&synopsis, option);
    return (int)seconds;
}

static char *extension_of(int option)
{
    switch (option) {
    case 'a':
        return g_strdup("delasync");
    case 'c':
        return g_strdup_printf("purgecomplete=%ld", (long)time(NULL));
    case 'p':
        return g_strdup("delpurge=1");
    case 't':
        return synopsis_array_range(&synopsis, optarg);
    case 'W':
        return g_strdup_printf("deldelay=%d", seconds_of(option));
    default:
        return g_strdup(optarg);
    }
}

static void complain(const char *operand, const char *id, const GError *error, G_GNUC_UNUSED void *context)
{
    if (error->code == PBSE_UNKJOBID)
        output_error("qdel: nonexistent job id: %s\n", operand);
    else
        output_error("qdel: %s %s\n", error->message, id);
}

/* A server ignores the range for anything else, and would delete it whole. */
static bool are_arrays(char **operands)
{
    for (; *operands; operands++) {
        if (!strstr(*operands, "[]")) {
            output_error("qdel: Error: job id '%s' isn't a job array but -t was specified.\n", *operands);
            return false;
        }
    }
    return true;
}

static int purge_completed(struct batch_request *request, int retry_seconds)
{
    struct servers *servers = servers_new(&synopsis, retry_seconds);
    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;
    struct client *client = servers_connect(servers, "", &status);

    if (client && !job_send(client, "", request, &error)) {
        output_error("qdel: %s\n", error->message);
        status = synopsis_status(&synopsis, error);
    }
    servers_free(servers);
    return status;
}

int main(int argc, char **argv)
{
    const char *retry = g_getenv("PBS_CLIENTRETRY");
    int retry_seconds = retry ? (int)CLAMP(strtol(retry, NULL, 10), 0, INT_MAX) : 0, manner = 0;
    g_autofree char *extension = NULL;

    for (int option; (option = synopsis_next_option(&synopsis, argc, argv, "ab:cm:pW:t:")) != -1;) {
        if (option == 'b') {
            retry_seconds = seconds_of(option);
            continue;
        }
        if (manner)
            synopsis_misused(&synopsis);
        manner = option;
        extension = extension_of(option);
    }

    struct batch_request request = {.type = BATCH_DELETE_JOB, .command = BATCH_DELETE, .extension = extension};
    if (manner == 'c')
        return purge_completed(&request, retry_seconds);
    if (manner == 't' && !are_arrays(argv + optind))
        return EXIT_FAILURE;
    return jobs_act(&synopsis, argv + optind, &(struct job_action){job_send, complain, &request}, retry_seconds);
}
