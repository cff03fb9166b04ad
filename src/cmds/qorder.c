/* qorder: makes two jobs change places. */
#include "client_job.h"
#include "client_output.h"

#include <stdlib.h>
#include <unistd.h>

static const struct synopsis synopsis = {
    .name = "qorder",
    .usage = "usage: qorder job_identifier job_identifier\n",
    .help = "Make two jobs that are not running change places, in one queue or between two.\n\n",
};

/* A bare number, or a short name, gets the suffix that is being tried for the first job. */
static bool order(struct client *client, const char *id, void *context, GError **error)
{
    const char *other = context, *suffix = strchrnul(id, '.'), *given = strchrnul(other, '.');
    size_t length = strlen(given);
    bool is_shortened = strncmp(suffix, given, length) == 0 && suffix[length] == '.';
    g_autofree char *full = g_strconcat(other, is_shortened ? suffix + length : "", NULL);

    return job_send(client, id, &(struct batch_request){.type = BATCH_ORDER_JOBS, .text = full}, error);
}

static void complain(G_GNUC_UNUSED const char *operand, G_GNUC_UNUSED const char *id, const GError *error,
                     G_GNUC_UNUSED void *context)
{
    output_error("qorder: %s \n", error->message);
}

static bool parse(const char *text, struct operand *job)
{
    if (operand_parse_job(text, job))
        return true;
    output_error("qorder: illegally formed job identifier: %s\n", text);
    return false;
}

static bool share_a_server(const struct operand *one, const struct operand *other)
{
    g_autofree char *host = servers_host(one->server), *other_host = servers_host(other->server);

    if (g_ascii_strcasecmp(host, other_host) == 0)
        return true;
    output_error("qorder: both jobs ids must specify the same server\n");
    return false;
}

int main(int argc, char **argv)
{
    struct operand one = {0}, other = {0};
    int status = EXIT_FAILURE;

    synopsis_take_no_options(&synopsis, argc, argv);
    if (argc - optind != 2)
        synopsis_misused(&synopsis);
    if (parse(argv[optind], &one) && parse(argv[optind + 1], &other) && share_a_server(&one, &other))
        status =
            jobs_act(&synopsis, (char *[]){argv[optind], NULL}, &(struct job_action){order, complain, other.name}, 0);
    operand_clear(&one);
    operand_clear(&other);
    return status;
}
