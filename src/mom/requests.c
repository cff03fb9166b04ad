#include "requests.h"
#include "error.h"
#include "helper.h"
#include "log.h"
#include "mom_job.h"
#include "staging.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_SCRIPT_MIB = 256 };

/* One that succeeds has answered the ticket, or will. */
typedef bool request_handler(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                             GError **error);

static bool succeed(struct ticket *ticket, enum batch_choice choice, const char *text)
{
    ticket_answer(ticket, choice, text);
    return true;
}

static bool check_is_new(const struct caller *caller, const char *id, GError **error)
{
    return !g_hash_table_contains(caller->mom->jobs, id) || refuse_because(error, PBSE_JOBEXIST, "%s", id);
}

static void *or_unknown(void *job, const char *id, GError **error)
{
    if (!job)
        refuse_because(error, PBSE_UNKJOBID, "%s", id);
    return job;
}

static struct arrival *find_arrival(const struct caller *caller, const char *id, GError **error)
{
    return or_unknown(g_hash_table_lookup(caller->arriving, id), id, error);
}

static struct mom_job *find_job(const struct caller *caller, const char *id, GError **error)
{
    return or_unknown(mom_job_find(caller, id), id, error);
}

static bool queue_job(struct caller *caller, const struct batch_request *request, struct ticket *ticket, GError **error)
{
    struct order *order = order_new(request->name, request->attributes);

    if (!order_check(order, error) || !check_is_new(caller, order->id, error)) {
        order_free(order);
        return false;
    }
    g_hash_table_insert(caller->arriving, g_strdup(order->id),
                        g_memdup2(&(struct arrival){order, g_string_new(NULL)}, sizeof(struct arrival)));
    return succeed(ticket, BATCH_QUEUED, request->name);
}

static bool add_script(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                       GError **error)
{
    struct arrival *arrival = find_arrival(caller, request->name, error);
    gsize size = g_bytes_get_size(request->data);

    if (!arrival)
        return false;
    if (arrival->script->len + size > (gsize)MAX_SCRIPT_MIB << 20) {
        g_hash_table_remove(caller->arriving, request->name);
        return refuse_because(error, PBSE_BADSCRIPT, "the script is larger than %d MiB", MAX_SCRIPT_MIB);
    }
    g_string_append_len(arrival->script, g_bytes_get_data(request->data, NULL), (gssize)size);
    return succeed(ticket, BATCH_NOTHING, NULL);
}

static bool prepare(struct caller *caller, const struct batch_request *request, struct ticket *ticket, GError **error)
{
    return find_arrival(caller, request->name, error) && succeed(ticket, BATCH_READY, request->name);
}

static bool commit(struct caller *caller, const struct batch_request *request, struct ticket *ticket, GError **error)
{
    struct arrival *arrival = find_arrival(caller, request->name, error);
    bool started = arrival && check_is_new(caller, request->name, error) &&
                   mom_job_start(caller, g_steal_pointer(&arrival->order), arrival->script, ticket, error);

    g_hash_table_remove(caller->arriving, request->name);
    return started;
}

static bool pass_on(struct caller *caller, const char *id, const struct command *command, struct ticket *ticket,
                    GError **error)
{
    struct mom_job *job = find_job(caller, id, error);

    return job && mom_job_command(job, command, error) && succeed(ticket, BATCH_NOTHING, NULL);
}

static bool parse_signal(const char *text, struct command *command, GError **error)
{
    const char *name = g_ascii_strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;

    command->kind = g_ascii_strcasecmp(text, "suspend") == 0  ? COMMAND_SUSPEND
                    : g_ascii_strcasecmp(text, "resume") == 0 ? COMMAND_RESUME
                                                              : COMMAND_SIGNAL;
    if (command->kind != COMMAND_SIGNAL || g_ascii_string_to_unsigned(text, 10, 0, NSIG - 1, &command->number, NULL))
        return true;
    for (int number = 0; number < NSIG; number++) {
        const char *known = number ? sigabbrev_np(number) : "NULL";

        command->number = (uint64_t)number;
        if (known && g_ascii_strcasecmp(name, known) == 0)
            return true;
    }
    return refuse_because(error, PBSE_UNKSIG, "%s", text);
}

static bool signal_job(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                       GError **error)
{
    struct command command = {0};

    if (!parse_signal(request->text, &command, error) || !pass_on(caller, request->name, &command, ticket, error))
        return false;
    log_event(LOG_CLASS_JOB, LOG_OBJECT_JOB, request->name, "signalled with %s", request->text);
    return true;
}

/* The walltime is the only attribute that the mom acts on once a job runs. */
static bool modify_job(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                       GError **error)
{
    struct command command = {.kind = COMMAND_WALLTIME};

    if (!order_read_walltime(request->attributes, &command.number, error))
        return false;
    return command.number ? pass_on(caller, request->name, &command, ticket, error)
                          : find_job(caller, request->name, error) && succeed(ticket, BATCH_NOTHING, NULL);
}

static bool message_job(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                        GError **error)
{
    struct command command = {.kind = COMMAND_MESSAGE};

    if (g_strlcpy(command.text, request->text, sizeof(command.text)) >= sizeof(command.text))
        return refuse_because(error, PBSE_IVALREQ, "the message is longer than %d bytes", CONTROL_MAX_TEXT - 1);
    command.number = request->number == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO;
    return pass_on(caller, request->name, &command, ticket, error);
}

static bool status_job(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                       GError **error)
{
    g_autoptr(GString) reply = g_string_new(NULL);
    struct mom_job *job = find_job(caller, request->name, error);

    if (!job)
        return false;

    struct mom_usage usage = mom_job_usage(job);
    mom_usage_write_status(reply, request->name, &usage);
    ticket_answer_bytes(ticket, reply);
    return true;
}

static bool delete_job(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                       GError **error)
{
    if (g_hash_table_remove(caller->arriving, request->name))
        return succeed(ticket, BATCH_NOTHING, NULL);

    struct mom_job *job = find_job(caller, request->name, error);
    return job && mom_job_delete(job, error) && succeed(ticket, BATCH_NOTHING, NULL);
}

/* It asks for the output so far, but each run's output is delivered when that run ends. */
static bool rerun_job(struct caller *caller, const struct batch_request *request, struct ticket *ticket, GError **error)
{
    return find_job(caller, request->name, error) && succeed(ticket, BATCH_NOTHING, NULL);
}

static void on_copied(evutil_socket_t fd, short events G_GNUC_UNUSED, void *ticket)
{
    g_autoptr(GError) error = NULL;
    char bytes[4 * CONTROL_MAX_TEXT];
    ssize_t count = recv(fd, bytes, sizeof(bytes), 0);
    g_autoptr(GString) reply = g_string_new_len(bytes, MAX(count, 0));

    close(fd);
    if (count > 0 || refuse_because(&error, PBSE_NOCOPYFILE, "the process that made the copies died"))
        ticket_answer_bytes(ticket, reply);
    else
        ticket_refuse(ticket, error);
}

static bool stage_files(struct caller *caller, const struct batch_request *request, struct ticket *ticket,
                        GError **error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot start the copying");

    struct order *order = staging_order_of(request);
    helper_add_settings(caller->mom, order);

    bool started = helper_start(HELPER_COPY, order, ends[1], error);
    order_free(order);
    close(ends[1]);
    if (started)
        event_base_once(caller->mom->base, ends[0], EV_READ, on_copied, ticket, NULL);
    else
        close(ends[0]);
    return started;
}

static request_handler *const handlers[] = {
    [BATCH_QUEUE_JOB] = queue_job,    [BATCH_JOB_SCRIPT] = add_script,       [BATCH_READY_TO_COMMIT] = prepare,
    [BATCH_COMMIT] = commit,          [BATCH_DELETE_JOB] = delete_job,       [BATCH_MESSAGE_JOB] = message_job,
    [BATCH_MODIFY_JOB] = modify_job,  [BATCH_MODIFY_JOB_ASYNC] = modify_job, [BATCH_RERUN_JOB] = rerun_job,
    [BATCH_SIGNAL_JOB] = signal_job,  [BATCH_SIGNAL_JOB_ASYNC] = signal_job, [BATCH_STATUS_JOB] = status_job,
    [BATCH_COPY_FILES] = stage_files, [BATCH_DELETE_FILES] = stage_files,
};

void requests_serve(struct caller *caller, uint32_t tag, const struct batch_request *request)
{
    request_handler *handler = request->type < G_N_ELEMENTS(handlers) ? handlers[request->type] : NULL;
    struct ticket *ticket = ticket_new(caller, tag);
    g_autoptr(GError) error = NULL;

    if (handler ? handler(caller, request, ticket, &error)
                : refuse_because(&error, PBSE_NOSUP, "this mom does not serve requests of type %u", request->type))
        return;
    if (!g_error_matches(error, PBS_ERROR, PBSE_UNKJOBID))
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_REQUEST, "pbs_mom", "request %u refused: %s", request->type,
                  error->message);
    ticket_refuse(ticket, error);
}
