#include "jobs.h"
#include "batch_stream.h"
#include "error.h"
#include "is.h"
#include "mom_usage.h"

#include <event2/listener.h>
#include <signal.h>
#include <unistd.h>

enum { BASE_KIB = 1000000, FIRST_SESSION = 1000, SIGNALLED = 256, RETRY_SECONDS = 1 };

struct jobs {
    struct event_base *base;
    const struct fleet *fleet;
    const struct traffic_plan *plan;
    double seconds;
    GQueue *on_node; /* of struct job, for each node */
    GString *text;
    unsigned round, sessions;
};

struct job {
    struct jobs *jobs;
    unsigned node, session;
    char *id;
    double seconds;
    gint64 began, ended; /* 0 until then */
    int exit_status;
    struct event *timer; /* for its end, and then for its obit */
};

struct visit {
    struct jobs *jobs;
    unsigned node;
    struct batch_visit *stream;
    struct job *arriving;
};

static void job_free(void *data)
{
    struct job *job = data;

    event_free(job->timer);
    g_free(job->id);
    g_free(job);
}

static void wake_in(struct job *job, double seconds)
{
    gint64 microseconds = (gint64)(seconds * G_USEC_PER_SEC);

    evtimer_add(job->timer, (&(struct timeval){microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC}));
}

static struct mom_usage usage_of(const struct job *job)
{
    uint64_t seconds = (uint64_t)((job->ended ? job->ended : g_get_monotonic_time()) - job->began) / G_USEC_PER_SEC;
    uint64_t memory = BASE_KIB + job->jobs->round;

    return (struct mom_usage){job->session, seconds, seconds, memory, 2 * memory};
}

static void on_obit_answered(void *data, int code)
{
    struct job *job = data;

    if (code == BATCH_NO_ANSWER || code == PBSE_SERVER_BUSY) {
        wake_in(job, RETRY_SECONDS);
        return;
    }
    g_queue_remove(&job->jobs->on_node[job->node], job);
    job_free(job);
}

static void on_job_timer(evutil_socket_t unused G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct job *job = data;
    const struct traffic_plan *plan = job->jobs->plan;
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    struct batch_request obit = {.type = BATCH_JOB_OBIT,
                                 .user = "pbs_mom",
                                 .name = job->id,
                                 .exit_status = job->exit_status,
                                 .attributes = attributes};

    if (!job->ended)
        job->ended = g_get_monotonic_time();

    struct mom_usage usage = usage_of(job);
    struct address source = fleet_address(job->node);
    int fd = endpoint_connect(plan->server, &source, plan->privileged_ports);

    mom_usage_add_attributes(&usage, attributes);
    if (fd < 0)
        wake_in(job, RETRY_SECONDS);
    else
        batch_call(job->jobs->base, fd, &obit, on_obit_answered, job);
}

static struct job *find_job(const struct visit *visit, const char *id)
{
    for (const GList *each = visit->jobs->on_node[visit->node].head; each; each = each->next)
        if (g_strcmp0(((struct job *)each->data)->id, id) == 0)
            return each->data;
    return NULL;
}

static double walltime_in(const GPtrArray *attributes)
{
    uint64_t seconds;

    for (guint i = 0; i < attributes->len; i++) {
        const struct attribute *attribute = attributes->pdata[i];
        if (g_str_equal(attribute->name, "Resource_List") && g_strcmp0(attribute->resource, "walltime") == 0 &&
            mom_usage_parse_duration(attribute->value, &seconds))
            return (double)seconds;
    }
    return -1;
}

static bool queue_job(struct visit *visit, const struct batch_request *request, GString *reply, GError **error)
{
    struct jobs *jobs = visit->jobs;

    if (!mom_usage_is_job_id(request->name))
        return refuse_because(error, PBSE_IVALREQ, "the job id is malformed");
    if (find_job(visit, request->name))
        return refuse(error, PBSE_JOBEXIST);
    g_clear_pointer(&visit->arriving, job_free);
    visit->arriving = g_new(struct job, 1);
    *visit->arriving = (struct job){
        .jobs = jobs,
        .node = visit->node,
        .id = g_strdup(request->name),
        .seconds = jobs->seconds >= 0 ? jobs->seconds : walltime_in(request->attributes),
        .timer = evtimer_new(jobs->base, on_job_timer, visit->arriving),
    };
    batch_reply_write(reply, &(struct batch_reply){.choice = BATCH_QUEUED, .text = span_of(request->name)});
    return true;
}

static void commit(struct job *job, GString *reply)
{
    char digits[20];

    job->session = FIRST_SESSION + job->jobs->sessions++;
    job->began = g_get_monotonic_time();
    g_queue_push_tail(&job->jobs->on_node[job->node], job);
    if (job->seconds >= 0)
        wake_in(job, job->seconds);
    batch_reply_write(reply, &(struct batch_reply){.choice = BATCH_TEXT,
                                                   .text = span_of_number(digits + sizeof(digits), job->session)});
}

static void end_by_signal(struct job *job, int number)
{
    if (job->ended)
        return;
    job->ended = g_get_monotonic_time();
    job->exit_status = SIGNALLED + number;
    wake_in(job, 0);
}

static bool serve_job(struct job *job, const struct batch_request *request, GString *reply)
{
    struct mom_usage usage = usage_of(job);

    if (request->type == BATCH_STATUS_JOB)
        mom_usage_write_status(reply, job->id, &usage);
    else if (request->type == BATCH_DELETE_JOB || g_strcmp0(request->text, "SIGKILL") == 0)
        end_by_signal(job, SIGKILL);
    else if (g_strcmp0(request->text, "SIGTERM") == 0)
        end_by_signal(job, SIGTERM);
    return true;
}

/* A request that leaves `reply` empty has simply succeeded. */
static bool serve(struct visit *visit, const struct batch_request *request, GString *reply, GError **error)
{
    struct job *job = find_job(visit, request->name);

    switch (request->type) {
    case BATCH_QUEUE_JOB:
        return queue_job(visit, request, reply, error);
    case BATCH_JOB_SCRIPT:
    case BATCH_READY_TO_COMMIT:
    case BATCH_COMMIT:
        if (!visit->arriving)
            break;
        if (request->type == BATCH_READY_TO_COMMIT)
            batch_reply_write(reply, &(struct batch_reply){.choice = BATCH_READY, .text = span_of(request->name)});
        if (request->type == BATCH_COMMIT)
            commit(g_steal_pointer(&visit->arriving), reply);
        return true;
    case BATCH_COPY_FILES:
    case BATCH_DELETE_FILES:
        return true;
    default:
        if (job)
            return serve_job(job, request, reply);
    }
    return refuse_because(error, PBSE_UNKJOBID, "%s", request->name ? request->name : "");
}

static void on_request(void *data, const struct batch_request *request)
{
    struct visit *visit = data;
    g_autoptr(GString) reply = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    if (!serve(visit, request, reply, &error))
        batch_reply_write_error(reply, error);
    else if (reply->len == 0)
        batch_reply_write_success(reply);
    batch_visit_reply(visit->stream, reply);
}

static void on_visit_ended(void *data, const char *fault G_GNUC_UNUSED)
{
    struct visit *visit = data;

    g_clear_pointer(&visit->arriving, job_free);
    g_free(visit);
}

static void on_connection(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t fd,
                          struct sockaddr *from G_GNUC_UNUSED, int length G_GNUC_UNUSED, void *data)
{
    static const struct batch_visit_handlers handlers = {on_request, on_visit_ended};
    struct jobs *jobs = data;
    struct sockaddr_in own = {0};
    unsigned node;

    getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof(own)});
    if (!fleet_find(jobs->fleet, own.sin_addr, &node)) {
        close(fd);
        return;
    }

    struct visit *visit = g_new(struct visit, 1);
    *visit = (struct visit){jobs, node, batch_visit_new(jobs->base, fd, &handlers, visit), NULL};
}

/* One socket serves all the nodes' addresses. It is tied to loopback, so no other host can reach it. */
static int listen_on_loopback(void)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in any = {.sin_family = AF_INET, .sin_port = htons(IS_SERVICE_PORT)};

    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof("lo")) == 0 &&
        bind(fd, (struct sockaddr *)&any, sizeof(any)) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    close(fd);
    return -1;
}

struct jobs *jobs_listen(struct event_base *base, const struct fleet *fleet, const struct traffic_plan *plan,
                         double seconds, GError **error)
{
    int fd = listen_on_loopback();

    if (fd < 0) {
        fail_errno(error, "cannot listen on port %d", IS_SERVICE_PORT);
        return NULL;
    }

    struct jobs *jobs = g_new(struct jobs, 1);
    *jobs = (struct jobs){
        .base = base,
        .fleet = fleet,
        .plan = plan,
        .seconds = seconds,
        .on_node = g_new0(GQueue, fleet->size),
        .text = g_string_new(NULL),
    };
    evconnlistener_new(base, on_connection, jobs, 0, 0, fd);
    return jobs;
}

void jobs_write_list(struct jobs *jobs, unsigned node, unsigned round, GString *out)
{
    if (!jobs) {
        dis_write_span(out, SPAN("jobs= "));
        return;
    }
    jobs->round = round;
    g_string_truncate(jobs->text, 0);
    for (const GList *each = jobs->on_node[node].head; each; each = each->next) {
        const struct job *job = each->data;
        struct mom_usage usage = usage_of(job);

        /* A stock mom tells the session once. Here the Commit reply did. */
        usage.session = 0;
        mom_usage_list_job(jobs->text, job->id, &usage);
    }
    mom_usage_end_list(jobs->text);
    dis_write_string(out, g_string_prepend(jobs->text, "jobs=")->str);
}
