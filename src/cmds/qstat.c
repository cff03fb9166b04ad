/* qstat: shows jobs, queues and servers. Each is printed as it arrives, so memory does not grow with the listing. */
#include "client_output.h"
#include "error.h"
#include "qstat/cell.h"
#include "qstat/full.h"
#include "qstat/job_table.h"
#include "qstat/queue_table.h"

#include <stdlib.h>

#define XML_START "<?xml version=\"1.0\"?>\n<Data>"

/* The functions that take this and an operand return an exit status. */
struct run {
    struct options options;
    struct servers *servers;
    GString *out;
    struct full *full;
    GString *heading;            /* goes before the next row, if one comes */
    const struct client *titled; /* the last server to get a heading of the wide table */
    struct totals totals;
};

static void begin_row(struct run *run)
{
    output_flush_if_full(run->out);
    span_append(run->out, (struct span){run->heading->str, run->heading->len});
    run->heading->len = 0;
}

static bool is_wanted(const struct options *options, const struct client_object *job)
{
    if (options->hide_completed && span_starts_with(client_object_value(job, SPAN("job_state")), SPAN("C")))
        return false;
    if (!options->user || !*options->user)
        return true;

    struct span owner = client_object_value(job, SPAN("Job_Owner"));
    return span_equal(strchr(options->user, '@') ? owner : text_before(owner, '@'), span_of(options->user));
}

static void visit_job(const struct client_object *job, void *context)
{
    struct run *run = context;

    begin_row(run);
    if (run->options.wide)
        wide_table_row(run->out, job, &run->options);
    else if (!is_wanted(&run->options, job))
        return;
    else if (run->options.xml)
        full_xml(run->full, job);
    else if (run->options.full)
        full_text(run->full, job);
    else
        job_table_row(run->out, job);
}

static void visit_server_of_jobs(const struct client_object *server, void *context)
{
    struct run *run = context;

    wide_table_heading(run->heading, server, &run->options);
}

static bool prepare_wide_heading(struct run *run, struct client *client, GError **error)
{
    g_autoptr(GPtrArray) wanted = attribute_list_new();
    struct batch_request request = {.type = BATCH_STATUS_SERVER, .attributes = wanted};

    if (run->titled == client)
        return true;
    run->titled = client;
    g_string_truncate(run->heading, 0);
    attribute_list_add(wanted, "comment", NULL, "", ATTRIBUTE_SET);
    return client_status(client, &request, visit_server_of_jobs, run, error) >= 0;
}

static char *extension_for(const struct options *options, bool is_selection)
{
    const char *arrays = options->each_member ? "" : "summarize_arrays";

    if (options->execution_queues_only)
        return g_strdup("exec_queue_only");
    if (is_selection)
        return g_strdup(arrays);
    return g_strconcat(options->extension ? options->extension : arrays, options->condensed ? "C" : "", NULL);
}

/* Each answer is an XML document of its own. One that breaks off stays unclosed, so that it cannot pass for whole. */
static bool list_jobs(struct run *run, struct client *client, struct batch_request request, GError **error)
{
    const struct options *options = &run->options;
    g_autoptr(GPtrArray) wanted = attribute_list_new();
    g_autofree char *extension = extension_for(options, request.type == BATCH_SELECT_ATTRIBUTES);

    if (options->wide || !(options->full || options->xml))
        job_table_want(wanted, options);
    if (options->wide && !prepare_wide_heading(run, client, error))
        return false;
    if (options->xml && !options->wide)
        g_string_assign(run->heading, XML_START);
    request.attributes = wanted;
    request.extension = *extension ? extension : NULL;

    int64_t count = client_status(client, &request, visit_job, run, error);
    if (options->xml && count == 0)
        g_string_append(run->out, XML_START);
    if (options->xml && (count == 0 || (count > 0 && !options->wide)))
        g_string_append(run->out, "</Data>\n");
    return count >= 0;
}

static bool list_one_job(struct client *client, const char *id, void *run, GError **error)
{
    return list_jobs(run, client, (struct batch_request){.type = BATCH_STATUS_JOB, .name = (char *)id}, error);
}

static bool list_destination(struct run *run, struct client *client, const struct operand *queue, GError **error)
{
    g_autoptr(GPtrArray) criteria = attribute_list_new();
    unsigned wide = run->options.wide;

    if (*queue->name)
        attribute_list_add(criteria, "destination", NULL, queue->name, ATTRIBUTE_EQUAL);
    if (wide & WIDE_USER)
        attribute_list_add(criteria, "User_List", NULL, run->options.user, ATTRIBUTE_EQUAL);
    if (wide & (WIDE_IDLE | WIDE_RUNNING))
        attribute_list_add(criteria, "job_state", NULL, wide & WIDE_IDLE ? "EHQTW" : "RS", ATTRIBUTE_EQUAL);

    enum batch_type type = criteria->len > 0 ? BATCH_SELECT_ATTRIBUTES : BATCH_STATUS_JOB;
    return list_jobs(run, client, (struct batch_request){.type = type, .criteria = criteria}, error);
}

static void visit_queue_or_server(const struct client_object *object, void *context)
{
    struct run *run = context;

    begin_row(run);
    if (run->options.full)
        full_text(run->full, object);
    else if (run->options.subject == SUBJECT_SERVERS)
        server_table_row(run->out, object);
    else if (run->options.wide & WIDE_LIMITS)
        limits_table_row(run->out, object, run->options.wide, &run->totals);
    else
        queue_table_row(run->out, object);
}

static bool list_queues_or_server(struct run *run, struct client *client, const struct operand *operand, GError **error)
{
    bool has_totals = run->options.wide & WIDE_LIMITS;
    struct batch_request request = {.type = run->options.subject == SUBJECT_QUEUES ? BATCH_STATUS_QUEUE
                                                                                   : BATCH_STATUS_SERVER,
                                    .name = operand->name};

    if (has_totals) {
        g_autofree char *host = servers_host(operand->server);

        limits_table_heading(g_string_truncate(run->heading, 0), host);
        run->totals = (struct totals){0};
    }

    int64_t count = client_status(client, &request, visit_queue_or_server, run, error);
    if (has_totals && count > 0)
        limits_table_footing(run->out, run->totals);
    return count >= 0;
}

static int show_at(struct run *run, const struct operand *operand)
{
    enum subject subject = run->options.subject;
    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;
    struct client *client = servers_connect(run->servers, operand->server, &status);

    if (!client || (subject == SUBJECT_JOBS ? list_destination : list_queues_or_server)(run, client, operand, &error))
        return status;
    output_error("qstat: %s %s\n", error->message,
                 subject == SUBJECT_JOBS      ? operand->name
                 : subject == SUBJECT_SERVERS ? operand->server
                                              : "");
    return synopsis_status(&qstat_synopsis, error);
}

static int show(struct run *run, const char *text)
{
    enum subject subject = run->options.subject;
    struct operand destination;

    if (subject == SUBJECT_SERVERS)
        return show_at(run, &(struct operand){"", (char *)text});
    if (subject == SUBJECT_JOBS && g_ascii_isdigit(text[strspn(text, " ")]))
        return servers_act_on_job(run->servers, text, &(struct job_action){.attempt = list_one_job, .context = run});
    if (!operand_parse_destination(text, &destination)) {
        if (subject == SUBJECT_JOBS)
            output_error("qstat: illegally formed destination: %s\n", text);
        else
            output_error("qstat: illegal 'destination' value\n");
        return PBSE_IVALREQ & 0xff;
    }

    int status = show_at(run, &destination);
    operand_clear(&destination);
    return status;
}

/* These three tables have one heading for all operands. */
static void prepare_heading(const struct run *run)
{
    if (run->options.full)
        return;
    if (run->options.subject == SUBJECT_SERVERS)
        server_table_heading(run->heading);
    else if (run->options.subject == SUBJECT_QUEUES)
        queue_table_heading(run->heading);
    else
        job_table_heading(run->heading);
}

int main(int argc, char **argv)
{
    struct run run = {.options = qstat_options_parse(argc, argv)};
    char **operands = run.options.operands;

    run.servers = servers_new(&qstat_synopsis, 0);
    run.out = g_string_new(NULL);
    run.heading = g_string_new(NULL);
    run.full = full_new(run.out, run.options.unfolded);
    prepare_heading(&run);

    int first_failure = *operands ? EXIT_SUCCESS : show(&run, "");
    for (; *operands; operands++) {
        int status = show(&run, *operands);
        first_failure = first_failure ? first_failure : status;
    }
    servers_free(run.servers);
    output_flush(run.out);
    full_free(run.full);
    g_string_free(run.heading, TRUE);
    g_string_free(run.out, TRUE);
    return first_failure;
}
