/* qselect: prints the ids of the jobs that meet some criteria. */
#include "client_job.h"
#include "client_output.h"
#include "qselect/criteria.h"

#include <stdlib.h>
#include <unistd.h>

enum { EXIT_BAD_DESTINATION = 2 };

#define INDENT "                          "

static const struct synopsis synopsis = {
    .name = "qselect",
    .usage = "usage: qselect " INDENT "[-a [op]date_time] [-A account_string] [-e] [-c [op]interval] \n" INDENT
             "[-h hold_list] [-l resource_list] [-N name] [-p [op]priority] \n" INDENT
             "[-q destination] [-r y|n] [-s states] [-u user_name]\n",
    .help = "Print the ids of the jobs that meet all the criteria. An op is one of .eq. .ne. .ge. .gt. .le. .lt.\n"
            "\n"
            "  -a DATE    the time after which it may start, as [[[[CC]YY]MM]DD]hhmm[.SS]\n"
            "  -e         only jobs in execution queues\n"
            "  -h HOLDS   n, or any of u, o and s\n"
            "  -l TESTS   such as walltime.gt.1:00:00,nodect.eq.2\n"
            "  -s STATES  any of C, E, H, Q, R, S, T and W\n"
            "  -u USERS   user[@host], with commas between\n",
};

static void print_id(const struct client_object *job, void *out)
{
    output_text(out, job->name);
    span_append(out, SPAN("\n"));
    output_flush_if_full(out);
}

static int select_at(const char *server, const struct batch_request *request)
{
    struct servers *servers = servers_new(&synopsis, 0);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;
    struct client *client = servers_connect(servers, server, &status);

    if (client && client_status(client, request, print_id, out, &error) < 0) {
        output_error("qselect: %s\n", error->message);
        status = synopsis_status(&synopsis, error);
    }
    servers_free(servers);
    output_flush(out);
    return status;
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) criteria = attribute_list_new();
    bool execution_queues_only = g_getenv("PBS_QSTAT_EXECONLY") != NULL;
    struct operand destination;

    for (int option; (option = synopsis_next_option(&synopsis, argc, argv, "a:A:ec:h:l:N:p:q:r:s:u:")) != -1;) {
        if (option == 'e')
            execution_queues_only = true;
        else if (!criteria_add(criteria, option, optarg, time(NULL)))
            synopsis_illegal_value(&synopsis, option);
    }
    if (optind < argc)
        synopsis_misused(&synopsis);

    const char *queue = attribute_list_find(criteria, "destination");
    if (!operand_parse_destination(queue ? queue : "", &destination)) {
        output_error("qselect: illegally formed destination: %s\n", queue);
        return EXIT_BAD_DESTINATION;
    }

    struct batch_request request = {
        .type = BATCH_SELECT_JOBS, .criteria = criteria, .extension = execution_queues_only ? "exec_queue_only" : NULL};
    int status = select_at(destination.server, &request);
    operand_clear(&destination);
    return status;
}
