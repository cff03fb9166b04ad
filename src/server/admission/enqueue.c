/* A job enters a queue: by submission, by a move, or from a routing queue. */
#include "admission/gate.h"
#include "admission/resources.h"
#include "admission/variables.h"
#include "config/list.h"
#include "config/settings.h"
#include "config/value.h"
#include "error.h"

enum { MAX_HOPS = 10 };

static bool is_our_server(const struct config *config, const char *server)
{
    struct span host = {server, strcspn(server, ":")};
    const char *alias = config_text(config, "server_name");

    return job_suffixes_agree(host, span_of(config_server(config)->name)) || span_equal(host, SPAN("localhost")) ||
           (alias && job_suffixes_agree(host, (struct span){alias, strcspn(alias, ":")}));
}

/* `destination` is queue[@server]. */
static const struct settings *find_queue(const struct config *config, const char *destination, GError **error)
{
    const char *server = strchr(destination, '@');
    g_autofree char *name = g_strndup(destination, strcspn(destination, "@"));
    const struct settings *queue = config_queue(config, name);

    if (server && !is_our_server(config, server + 1)) {
        refuse_because(error, PBSE_NOSUP, "jobs cannot be sent to another server");
        return NULL;
    }
    if (!queue)
        refuse_because(error, PBSE_UNKQUE, "requested queue not found");
    return queue;
}

/* qsub connects to the server that its destination names, so whatever that name is, it is one of ours. */
static const struct settings *choose_queue(const struct config *config, const char *destination, enum arrival arrival,
                                           GError **error)
{
    const char *fallback = config_text(config, "default_queue");
    size_t name_length = strcspn(destination, "@");

    if (name_length == 0 && !fallback) {
        refuse_because(error, PBSE_QUENODFLT, "requested queue not found");
        return NULL;
    }

    g_autofree char *full = g_strdup_printf("%s%.*s%s", name_length ? "" : fallback, (int)name_length, destination,
                                            arrival == ARRIVAL_SUBMITTED ? "" : destination + name_length);
    return find_queue(config, full, error);
}

static bool settle(const struct config *config, struct job *draft, const struct settings *queue, int64_t hops,
                   GError **error)
{
    bool routes = g_str_equal(settings_get(queue, "queue_type", NULL), "Route");

    job_set(draft, JOB_QUEUE, queue->name);
    job_set(draft, JOB_QUEUE_TYPE, routes ? "R" : "E");
    job_unset(draft, JOB_HOP_COUNT);
    if (routes && hops)
        job_set_number(draft, JOB_HOP_COUNT, hops);
    resources_drop_defaults(draft);
    return resources_add_defaults(config, draft, queue, error);
}

bool admission_enqueue(const struct config *config, struct job *draft, const char *destination,
                       enum privilege privilege, const struct census *census, GError **error)
{
    enum arrival arrival = !job_get(draft, JOB_QUEUE)       ? ARRIVAL_SUBMITTED
                           : privilege == PRIVILEGE_MANAGER ? ARRIVAL_FORCED
                                                            : ARRIVAL_MOVED;
    const struct settings *queue = choose_queue(config, span_of(destination).bytes, arrival, error);

    resources_drop_defaults(draft);
    if (!queue || !gate_check(config, queue, draft, arrival, census, error))
        return false;
    if (arrival == ARRIVAL_SUBMITTED)
        variables_put_first(draft, "PBS_O_QUEUE", queue->name);
    return settle(config, draft, queue, 0, error);
}

/* Torque 6.1.3 routes held jobs whatever `route_held_jobs` says, so here they stay only if it is set to False. */
static bool may_leave(const struct settings *queue, const struct job *job)
{
    if (phases[job->phase].state == STATE_HELD)
        return g_strcmp0(settings_get(queue, "route_held_jobs", NULL), "False") != 0;
    return job->phase != PHASE_WAITING || value_flag(settings_get(queue, "route_waiting_jobs", NULL));
}

static bool may_pass(const GError *refusal)
{
    return refusal->code == PBSE_QUNOENB || refusal->code == PBSE_MAXQUED || refusal->code == PBSE_MAXUSERQUED;
}

static enum routing try_destinations(const struct config *config, const struct settings *from, struct job **draft,
                                     const struct census *census, GError **error)
{
    g_autoptr(GPtrArray) destinations = list_split(settings_get(from, "route_destinations", NULL));
    g_autoptr(GString) causes = g_string_new(NULL);
    bool is_worth_waiting = false;

    for (guint i = 0; i < destinations->len; i++) {
        g_autoptr(GError) refusal = NULL;
        const struct settings *queue = find_queue(config, destinations->pdata[i], &refusal);

        if (queue && gate_check(config, queue, *draft, ARRIVAL_ROUTED, census, &refusal))
            return settle(config, *draft, queue, job_number(*draft, JOB_HOP_COUNT) + 1, error) ? ROUTING_DONE
                                                                                               : ROUTING_NOWHERE;
        is_worth_waiting |= may_pass(refusal);

        const char *cause = strstr(refusal->message, "MSG=");
        g_string_append_printf(causes, "%s%s: %s", i ? "; " : "", (char *)destinations->pdata[i],
                               cause ? cause + strlen("MSG=") : refusal->message);
    }
    if (is_worth_waiting)
        return ROUTING_LATER;
    refuse_because(error, PBSE_ROUTEREJ, "%s", causes->len ? causes->str : "the queue has no route_destinations");
    return ROUTING_NOWHERE;
}

enum routing admission_route(const struct config *config, struct job **draft, const struct census *census, time_t now,
                             GError **error)
{
    const struct settings *queue = find_queue(config, span_of(job_get(*draft, JOB_QUEUE)).bytes, error);

    if (!queue)
        return ROUTING_NOWHERE;
    /* The queue's type may have been changed under the job. */
    if (g_strcmp0(settings_get(queue, "queue_type", NULL), "Execution") == 0)
        return settle(config, *draft, queue, 0, error) ? ROUTING_DONE : ROUTING_NOWHERE;
    if (!value_flag(settings_get(queue, "started", NULL)))
        return ROUTING_LATER;

    long lifetime = value_number(settings_get(queue, "route_lifetime", NULL));
    int64_t since = job_number(*draft, JOB_QTIME);
    if (lifetime > 0 && since > 0 && now - since > lifetime) {
        refuse_because(error, PBSE_ROUTEEXPD, "the route_lifetime of %s is %ld seconds", queue->name, lifetime);
        return ROUTING_NOWHERE;
    }
    if (job_number(*draft, JOB_HOP_COUNT) >= MAX_HOPS) {
        refuse_because(error, PBSE_HOPCOUNT, "the job has been routed %d times; see the route_destinations of %s",
                       MAX_HOPS, queue->name);
        return ROUTING_NOWHERE;
    }
    return may_leave(queue, *draft) ? try_destinations(config, queue, draft, census, error) : ROUTING_LATER;
}
