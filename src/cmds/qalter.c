/* qalter: changes the attributes of jobs. */
#include "client_job.h"
#include "client_output.h"
#include "error.h"
#include "job_options.h"

#include <stdlib.h>
#include <unistd.h>

#define INDENT "                          "

static const struct synopsis synopsis = {
    .name = "qalter",
    .usage = "usage: qalter " INDENT "[-a date_time] [-A account_string] [-c interval] [-e path] \n" INDENT
             "[-h hold_list] [-j y|n] [-k keep] [-l resource_list] [-m mail_options] \n" INDENT
             "[-M user_list] [-N jobname] [-o path] [-p priority] [-q] [-r y|n] [-S path] \n" INDENT
             "[-t [array_range[%slot_limit]] [-u user_list] [-v variable_list] \n" INDENT
             "[-W additional_attributes] [-x exec_host] job_identifier...\n",
    .help = "Change jobs. Most options mean what they do to qsub.\n"
            "\n"
            "  -h HOLDS  n for none, or any of u, o and s\n"
            "  -n y|n    whether the job has its nodes to itself\n"
            "  -q        do not wait for the change to be made\n"
            "  -t RANGE  only these members of an array; %N sets how many run at once\n",
};

struct change {
    struct job_options options;
    struct batch_request request;
};

static bool put(struct change *change, const char *name, const char *value)
{
    job_options_put(change->options.attributes, name, value);
    return true;
}

static bool apply(struct change *change, int letter, char *value, GError **error)
{
    switch (letter) {
    case 'h':
        if (!*g_strchug(value) || (value[strspn(value, "uos")] && strcmp(value, "n") != 0))
            return fail(error, "expected n, or any of the letters u, o and s");
        return put(change, "Hold_Types", value);
    case 'L':
        return fail(error, "The -L attribute cannot be modified after submission");
    case 'n':
        if (strcmp(value, "y") != 0 && strcmp(value, "n") != 0)
            return fail(error, "expected y or n");
        return put(change, "node_exclusive", value);
    case 'q':
        change->request.type = BATCH_MODIFY_JOB_ASYNC;
        return true;
    case 't':
        g_free(change->request.extension);
        change->request.extension = synopsis_array_range(&synopsis, value);
        return true;
    case 'v':
        return put(change, "Variable_List", value);
    case 'x':
        return put(change, "exec_host", value);
    default:
        return job_options_apply(&change->options, (char)letter, value, error);
    }
}

/* The jobs that one depends on are on its own server, so their numbers take the same ending as its id. */
static bool attempt(struct client *client, const char *id, void *context, GError **error)
{
    struct change *change = context;
    const char *depend = attribute_list_find(change->options.attributes, "depend"), *dot = strchr(id, '.');
    g_autofree char *server = dot ? g_strdup(dot + 1) : servers_host("");
    g_autofree char *complete = depend ? job_depend_complete(depend, server, NULL) : NULL;
    g_autoptr(GPtrArray) attributes = job_options_list(&change->options);

    job_options_change(attributes, "depend", complete);
    change->request.attributes = attributes;
    return job_send(client, id, &change->request, error);
}

int main(int argc, char **argv)
{
    static const char letters[] = "a:A:c:e:h:j:k:l:L:m:M:n:N:o:p:qr:S:t:u:v:W:x:";
    static struct change change = {.request = {.type = BATCH_MODIFY_JOB, .command = BATCH_SET}};

    job_options_init(&change.options);
    for (int letter; (letter = synopsis_next_option(&synopsis, argc, argv, letters)) != -1;) {
        g_autoptr(GError) cause = NULL;

        if (!apply(&change, letter, optarg, &cause)) {
            output_error("qalter: illegal -%c value\n%s-%c %s: %s\n", letter, synopsis.usage, letter, optarg,
                         cause->message);
            return 2;
        }
    }
    job_options_join_paths(&change.options);
    return jobs_act(&synopsis, argv + optind, &(struct job_action){.attempt = attempt, .context = &change}, 0);
}
