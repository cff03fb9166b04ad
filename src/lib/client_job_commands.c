/* The bodies of commands that send one request for each operand. */
#include "client_job.h"
#include "client_output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool job_send(struct client *client, const char *id, void *context, GError **error)
{
    struct batch_request request = *(const struct batch_request *)context;
    g_autofree char *warning = NULL;

    request.object = BATCH_JOB;
    request.name = (char *)id;
    if (!client_request(client, &request, &warning, error))
        return false;
    output_warning(program_invocation_short_name, warning);
    return true;
}

int jobs_act(const struct synopsis *synopsis, char **operands, const struct job_action *action, int retry_seconds)
{
    if (!*operands)
        synopsis_misused(synopsis);

    struct servers *servers = servers_new(synopsis, retry_seconds);
    int last_failure = EXIT_SUCCESS;

    for (; *operands; operands++) {
        int status = servers_act_on_job(servers, *operands, action);
        last_failure = status ? status : last_failure;
    }
    servers_free(servers);
    return last_failure;
}

int jobs_request(const struct synopsis *synopsis, char **operands, struct batch_request request)
{
    return jobs_act(synopsis, operands, &(struct job_action){.attempt = job_send, .context = &request}, 0);
}

int jobs_hold_main(const struct synopsis *synopsis, int argc, char **argv, enum batch_type type)
{
    const char *holds = "u", *range = NULL;

    for (int option; (option = synopsis_next_option(synopsis, argc, argv, "h:t:")) != -1;) {
        if (option == 't') {
            range = optarg;
            continue;
        }
        holds = g_strchug(optarg);
        if (!*holds || holds[strspn(holds, "uos")])
            synopsis_illegal_value(synopsis, option);
    }

    g_autofree char *extension = range ? synopsis_array_range(synopsis, range) : NULL;
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, "Hold_Types", NULL, holds, ATTRIBUTE_SET);
    return jobs_request(
        synopsis, argv + optind,
        (struct batch_request){.type = type, .command = BATCH_SET, .attributes = attributes, .extension = extension});
}

static int change_queue(const struct synopsis *synopsis, struct servers *servers, const char *text, GPtrArray *changes)
{
    struct operand queue;
    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;

    /* To the server an empty name, as from an unset shell variable, means every queue. */
    if (!text[strspn(text, " \t\n")] || !operand_parse_destination(text, &queue)) {
        output_error("%s: illegally formed destination: %s\n", synopsis->name, text);
        return EXIT_FAILURE;
    }

    struct client *client = servers_connect(servers, queue.server, &status);
    struct batch_request request = {
        .type = BATCH_MANAGER, .command = BATCH_SET, .object = BATCH_QUEUE, .name = queue.name, .attributes = changes};

    if (client && !client_request(client, &request, NULL, &error)) {
        output_error("%s: %s %s\n", synopsis->name, error->message, text);
        status = synopsis_status(synopsis, error);
    }
    operand_clear(&queue);
    return status;
}

int queues_switch_main(const struct synopsis *synopsis, int argc, char **argv, const char *attribute, bool on)
{
    synopsis_take_no_options(synopsis, argc, argv);
    if (optind == argc)
        synopsis_misused(synopsis);

    g_autoptr(GPtrArray) changes = attribute_list_new();
    struct servers *servers = servers_new(synopsis, 0);
    int last_failure = EXIT_SUCCESS;

    attribute_list_add(changes, attribute, NULL, on ? "TRUE" : "FALSE", ATTRIBUTE_SET);
    for (int i = optind; i < argc; i++) {
        int status = change_queue(synopsis, servers, argv[i], changes);
        last_failure = status ? status : last_failure;
    }
    servers_free(servers);
    return last_failure;
}
