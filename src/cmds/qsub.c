/* qsub: submits a job. */
#include "client_output.h"
#include "error.h"
#include "home.h"
#include "qsub/intake.h"
#include "qsub/interactive.h"
#include "version.h"

#include <stdlib.h>
#include <unistd.h>

#define USAGE                                                                                                          \
    "usage: qsub [-a date_time] [-A account_string] [-b secs]\n"                                                       \
    "    [-c [ none | { enabled | periodic | shutdown |\n"                                                             \
    "    depth=<int> | dir=<path> | interval=<minutes>}... ]\n"                                                        \
    "    [-C directive_prefix] [-d path] [-D path]\n"                                                                  \
    "    [-e path] [-h] [-I] [-j oe|eo|n] [-k {oe}] [-K <kill delay seconds>] \n"                                      \
    "    [-l resource_list] [-m n|{abe}] [-M user_list] [-N jobname] [-o path] \n"                                     \
    "    [-p priority] [-P proxy_user [-J <jobid]] [-q queue] [-r y|n] \n"                                             \
    "    [-S path] [-t number_to_submit] [-T type]  [-u user_list] [-w] path\n"                                        \
    "    [-W additional_attributes] [-v variable_list] [-V ] [-x] [-X] [-z] [script]\n\n"

static const char help[] = "Usage: qsub [OPTION]... [SCRIPT]\n"
                           "Submit a job, and print its id. Without SCRIPT, read it from standard input.\n"
                           "Options may also be on #PBS lines at the top of the script.\n"
                           "\n"
                           "  -l LIST         resources, as in nodes=2:ppn=8,walltime=1:00:00,mem=4gb\n"
                           "  -q QUEUE        the queue, perhaps followed by @server\n"
                           "  -N NAME         the job's name\n"
                           "  -o, -e PATH     where output and errors go; -j oe joins them\n"
                           "  -d DIR          start in this folder, not the home folder\n"
                           "  -F 'ARGS'       arguments for the script\n"
                           "  -v A=1,B        pass these variables; -V passes all\n"
                           "  -t 1-100%10     an array of jobs, at most 10 at a time\n"
                           "  -W depend=afterok:ID\n"
                           "                  start once another job has succeeded\n"
                           "  -a hhmm, -h     start no earlier than this; hold until qrls\n"
                           "  -m abe, -M USER when to send mail, and to whom\n"
                           "  -I              give me a shell in the job; with -x, run a command there\n"
                           "  --help, --version\n"
                           "\n"
                           "qsub(1) has the other options.\n";

static int complain(const GError *error)
{
    int status = error->domain == QSUB_ERROR ? error->code : QSUB_FAILED;
    const char *cause = strchrnul(error->message, '\n');

    if (status != QSUB_BAD_USAGE) {
        output_error("qsub: %s\n", error->message);
        return status;
    }
    output_error("[qsub: %.*s]\n\n" USAGE, (int)(cause - error->message), error->message);
    if (*cause)
        output_error("%s\n", cause + 1);
    return QSUB_BAD_REQUEST;
}

static int complain_of_server(const struct delivery *delivery, const GError *error)
{
    if (delivery->is_sent) {
        output_error("qsub: submit error (%s)\n", error->message);
    } else {
        g_autofree char *server = *delivery->server ? g_strdup(delivery->server) : client_default_servers(NULL);
        output_error("qsub: cannot connect to server %s (errno=%d) %s\n", server ? server : "", error->code,
                     error->message);
    }
    return error->code % 256 ? error->code % 256 : QSUB_FAILED;
}

static void print_id(const char *id)
{
    g_autoptr(GString) out = g_string_new(NULL);

    output_text(out, span_of(id));
    output_flush(g_string_append_c(out, '\n'));
}

static int submit(struct submission *job, const GString *script)
{
    g_autoptr(GError) error = NULL;
    int listener = script ? -1 : interactive_listen(job, &error), status = EXIT_SUCCESS;
    struct delivery delivery;

    if (error)
        return complain(error);
    if (!send_job(job, script, &delivery, &error))
        status = complain_of_server(&delivery, error);
    else if (!script)
        status = interactive_run(listener, job, &delivery);
    else if (!job->is_quiet)
        print_id(delivery.job_id);
    g_free(delivery.server);
    g_free(delivery.job_id);
    return status;
}

static int run_at(const struct site *site, const struct arguments *arguments, char **command_line)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) script = NULL;
    struct submission job;

    if (site->sleep_seconds)
        sleep(site->sleep_seconds);
    submission_init(&job, site, command_line);

    int status = intake(&job, arguments, command_line, &script, &error) ? submit(&job, script) : complain(error);
    submission_clear(&job);
    return status;
}

static int run(const struct arguments *arguments, char **command_line)
{
    g_autofree char *path = g_build_filename(home_choose(NULL), "torque.cfg", NULL);
    g_autoptr(GError) error = NULL;
    struct site site;

    if (arguments_find(arguments, OPTION_HELP))
        output_and_exit(help);
    if (arguments_find(arguments, OPTION_VERSION))
        output_and_exit(VERSION_TEXT);

    int status = site_load(&site, path, &error) ? run_at(&site, arguments, command_line) : complain(error);
    site_clear(&site);
    return status;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct arguments arguments;
    int status = QSUB_BAD_REQUEST;

    if (arguments_read(&arguments, argv, &error))
        status = run(&arguments, argv + 1);
    else
        output_error("qsub: %s\n[exiting]\n\n" USAGE, error->message);
    arguments_clear(&arguments);
    return status;
}
