#include "admission/gate.h"

#include "admission/resources.h"
#include "config/acl.h"
#include "config/list.h"
#include "config/settings.h"
#include "config/value.h"
#include "error.h"

static bool turn_away(GError **error, enum pbs_code code, const char *cause, const struct job *job,
                      const struct settings *queue)
{
    return refuse_because(error, code, "%s: user %s, queue %s", cause, job_get(job, JOB_OWNER), queue->name);
}

static bool is_on(const struct settings *queue, const char *flag)
{
    return value_flag(settings_get(queue, flag, NULL));
}

static bool is_on_here_or_on_server(const struct config *config, const struct settings *queue, const char *flag)
{
    return settings_get(queue, flag, NULL) ? is_on(queue, flag) : config_flag(config, flag);
}

bool gate_check_type(const struct settings *queue, const struct job *job, GError **error)
{
    const char *disallowed = settings_get(queue, "disallowed_types", NULL);
    bool interactive = job_number(job, JOB_INTERACTIVE) > 0, rerunable = job_flag(job, JOB_RERUNABLE);
    bool tolerant = job_flag(job, JOB_FAULT_TOLERANT);
    const struct {
        const char *name;
        bool applies;
        enum pbs_code code;
        const char *cause;
    } types[] = {
        {"interactive", interactive, PBSE_NOINTERACTIVE, "interactive job is not allowed for queue"},
        {"batch", !interactive, PBSE_NOBATCH, "batch job is not allowed for queue"},
        {"rerunable", rerunable, PBSE_NORERUNABLE, "rerunable job is not allowed for queue"},
        {"nonrerunable", !rerunable, PBSE_NONONRERUNABLE, "only rerunable jobs are allowed for queue"},
        {"fault_tolerant", tolerant, PBSE_NOFAULTTOLERANT, "fault_tolerant jobs are not allowed for queue"},
        {"fault_intolerant", !tolerant, PBSE_NOFAULTINTOLERANT, "only fault_tolerant jobs are allowed for queue"},
        {"job_array", job_get(job, JOB_ARRAY_REQUEST) || job->key.index != JOB_PLAIN, PBSE_NOJOBARRAYS,
         "job arrays are not allowed for queue"},
    };

    for (size_t i = 0; disallowed && i < G_N_ELEMENTS(types); i++)
        if (types[i].applies && list_has(disallowed, types[i].name))
            return turn_away(error, types[i].code, types[i].cause, job, queue);
    return true;
}

/* `user` is NULL for a limit on all users together. */
static bool has_room(const struct settings *settings, const char *limit, const char *user, const struct census *census)
{
    const char *most = settings_get(settings, limit, NULL),
               *queue = settings->kind == BATCH_QUEUE ? settings->name : NULL;

    return !most || value_number(most) < 0 ||
           (long)census->count(census->data, queue, user) + census->arriving <= value_number(most);
}

static bool check_room(const struct config *config, const struct settings *queue, const struct job *job,
                       enum arrival arrival, const struct census *census, GError **error)
{
    g_autofree char *user = span_copy(job_owner_name(job));

    if (g_strcmp0(job_get(job, JOB_QUEUE), queue->name) == 0)
        return true;
    if (!has_room(queue, "max_queuable", NULL, census))
        return turn_away(error, PBSE_MAXQUED, "total number of jobs in queue exceeds the queue limit", job, queue);
    if (!has_room(queue, "max_user_queuable", user, census))
        return turn_away(error, PBSE_MAXUSERQUED, "total number of current user's jobs exceeds the queue limit", job,
                         queue);
    return arrival != ARRIVAL_SUBMITTED || has_room(config_server(config), "max_user_queuable", user, census) ||
           refuse_because(error, PBSE_MAXQUED, "the job violates the global server limit of %s jobs queued per user",
                          config_text(config, "max_user_queuable"));
}

/* The names of the host that the job came from, ending in NULL. */
static GPtrArray *host_names_of(const struct job *job)
{
    const char *all = job_get(job, JOB_HOST_NAMES), *at = strchr(span_of(job_get(job, JOB_OWNER)).bytes, '@');
    GPtrArray *names = list_split(all ? all : at ? at + 1 : NULL);

    g_ptr_array_add(names, NULL);
    return names;
}

/* With no `acl_hosts`, only the server's own host is let in. */
static bool allows_host(const struct config *config, const struct settings *queue, const char *const *hosts)
{
    const char *list = settings_get(queue, "acl_hosts", NULL);
    g_autoptr(GPtrArray) entries = list_split(list ? list : config_server(config)->name);

    return acl_judge_host(entries, hosts) == ACL_ALLOWED;
}

static bool allows_user(const struct settings *queue, const struct job *job, const char *const *hosts)
{
    g_autoptr(GPtrArray) entries = list_split(settings_get(queue, "acl_users", NULL));
    g_autofree char *user = span_copy(job_owner_name(job));

    return acl_judge_user(entries, user, hosts) == ACL_ALLOWED;
}

static bool allows_group(const struct config *config, const struct settings *queue, const struct job *job,
                         const char *const *hosts)
{
    bool is_sloppy = is_on_here_or_on_server(config, queue, "acl_group_sloppy");
    g_autoptr(GPtrArray) entries = list_split(settings_get(queue, "acl_groups", NULL));
    g_autoptr(GPtrArray) others = list_split(is_sloppy ? job_get(job, JOB_GROUPS) : NULL);
    enum acl_verdict verdict = acl_judge_user(entries, span_of(job_get(job, JOB_EGROUP)).bytes, hosts);

    for (guint i = 0; verdict == ACL_UNLISTED && i < others->len; i++)
        verdict = acl_judge_user(entries, others->pdata[i], hosts);
    return verdict == ACL_ALLOWED;
}

static bool check_acls(const struct config *config, const struct settings *queue, const struct job *job, GError **error)
{
    g_autoptr(GPtrArray) names = host_names_of(job);
    const char *const *hosts = (const char *const *)names->pdata;
    bool by_user = is_on(queue, "acl_user_enable"), by_group = is_on(queue, "acl_group_enable");
    bool user_passes = !by_user || allows_user(queue, job, hosts);
    bool group_passes = !by_group || allows_group(config, queue, job, hosts);

    if (is_on(queue, "acl_host_enable") && !allows_host(config, queue, hosts))
        return turn_away(error, PBSE_BADHOST, "host ACL rejected the submitting host", job, queue);
    if (by_user && by_group && is_on_here_or_on_server(config, queue, "acl_logic_or"))
        return user_passes || group_passes ||
               turn_away(error, PBSE_PERM, "both user and group ACL rejected the submitting user", job, queue);
    if (!group_passes)
        return turn_away(error, PBSE_PERM, "group ACL is not satisfied", job, queue);
    return user_passes || turn_away(error, PBSE_PERM, "user ACL rejected the submitting user", job, queue);
}

bool gate_check(const struct config *config, const struct settings *queue, const struct job *job, enum arrival arrival,
                const struct census *census, GError **error)
{
    if (!settings_get(queue, "queue_type", NULL))
        return turn_away(error, PBSE_QUNOENB, "queue has no queue_type", job, queue);
    if (!gate_check_type(queue, job, error))
        return false;
    if (arrival == ARRIVAL_FORCED)
        return true;
    if (arrival != ARRIVAL_ROUTED && is_on(queue, "from_route_only"))
        return turn_away(error, PBSE_QACESS, "queue accepts only routed jobs, no direct submission", job, queue);
    /* What waiting cannot cure comes first, so that routing does not wait for a queue that will never take the job. */
    if (!check_acls(config, queue, job, error) || !resources_check_limits(config, job, queue, error))
        return false;
    if (!is_on(queue, "enabled"))
        return turn_away(error, PBSE_QUNOENB, "queue is disabled", job, queue);
    return check_room(config, queue, job, arrival, census, error);
}
