/* A submission's attributes become a draft. */
#include "admission/admission.h"
#include "admission/given.h"
#include "admission/output.h"
#include "admission/owner.h"
#include "admission/tasks.h"
#include "admission/variables.h"
#include "error.h"

static bool apply(const struct config *config, struct job *draft, const struct attribute *given,
                  enum privilege privilege, GError **error)
{
    struct attribute set = {given->name, given->resource, given->value, ATTRIBUTE_SET};
    enum job_attribute attribute;

    if (g_str_equal(given->name, "job_id"))
        return refuse_because(error, PBSE_NOSUP, "a job's id cannot be chosen; a manager can set next_job_number");
    /* req_information only spells out L_Request. */
    return given_find(given, JOB_AT_SUBMIT, privilege, &attribute, error) &&
           (attribute == JOB_TASK_REQUEST || given_apply(config, draft, attribute, &set, privilege, error));
}

static bool apply_all(const struct config *config, struct job *draft, const GPtrArray *attributes,
                      enum privilege privilege, GError **error)
{
    if (!given_check_repeats(attributes, error))
        return false;
    for (guint i = 0; attributes && i < attributes->len; i++)
        if (!apply(config, draft, attributes->pdata[i], privilege, error))
            return false;
    return true;
}

static bool apply_tasks(const struct config *config, struct job *draft, const GPtrArray *attributes, GError **error)
{
    const char *request = job_get(draft, JOB_L_REQUEST);

    if (!request && !(attributes && attribute_list_find(attributes, "req_information")))
        return true;
    if (job_resource(draft, "nodes") || job_resource(draft, "procs") || job_resource(draft, "ncpus"))
        return refuse_because(error, PBSE_NOSUP, "-L cannot be combined with -l nodes, procs or ncpus");

    g_autoptr(GPtrArray) resources = attribute_list_new();
    return tasks_translate(request, resources, error) && apply_all(config, draft, resources, PRIVILEGE_USER, error);
}

static void complete(struct job *draft, const char *host)
{
    g_autofree char *claimed_host = variables_get(draft, "PBS_O_HOST");

    given_complete(draft);
    job_set(draft, JOB_REQUEST_VERSION, "1");
    if (!job_get(draft, JOB_SUBMIT_HOST))
        job_set(draft, JOB_SUBMIT_HOST, host);
    if (!claimed_host || !*claimed_host)
        variables_put_first(draft, "PBS_O_HOST", host);
    /* With qsub -V inside a member of another array, every member would get that one's index. */
    if (job_get(draft, JOB_ARRAY_REQUEST))
        variables_put_first(draft, "PBS_ARRAYID", NULL);
}

struct job *admission_receive(const struct config *config, const struct client_identity *client,
                              enum privilege privilege, const GPtrArray *attributes, GError **error)
{
    auto_job *draft = job_new();

    if (!owner_may_submit(config, client, privilege, error) ||
        !apply_all(config, draft, attributes, privilege, error) || !apply_tasks(config, draft, attributes, error))
        return NULL;
    complete(draft, client->host_names[0]);
    if (!output_check_origin(draft, error) || !owner_establish(config, client, privilege, draft, error))
        return NULL;
    return g_steal_pointer(&draft);
}
