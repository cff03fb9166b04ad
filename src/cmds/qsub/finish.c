#include "finish.h"
#include "client_job.h"
#include "task_request.h"
#include "variables.h"

#include <grp.h>
#include <unistd.h>

static bool settle_folder(struct submission *job, GError **error)
{
    const char *asked = submission_get(job, "init_work_dir");
    g_autofree char *folder = asked         ? submission_absolute(asked)
                              : job->folder ? g_strdup(job->folder)
                                            : getcwd(NULL, 0);

    if (!folder)
        return submission_stop(error, QSUB_BAD_SETTING,
                               "Cannot obtain the current directory.\nPlease submit from a valid directory.");
    if (asked && job->site->validates_paths && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return submission_stop(error, QSUB_BAD_SETTING,
                               "Requested working directory '%s' is not a valid directory\n"
                               "Please specify a valid working directory.",
                               asked);
    job_options_put(job->variables, "PBS_O_WORKDIR", folder);
    job_options_put(job->options.attributes, "init_work_dir", folder);
    return true;
}

static bool asks_for(const struct submission *job, const char *resource)
{
    return attribute_list_find(job->options.resources, resource);
}

static bool check_resources(const struct submission *job, GError **error)
{
    static const char *const sizes[] = {"nodes", "size", "ncpus"};
    static const char *const per_task[] = {"nodes", "size",  "ncpus", "mppwidth", "mem",     "hostlist",
                                           "procs", "pvmem", "pmem",  "vmem",     "reqattr", "software",
                                           "opsys", "tpn",   "trl",   "geometry"};

    if (asks_for(job, "nodes") + asks_for(job, "size") + asks_for(job, "ncpus") > 1)
        return submission_stop(error, QSUB_BAD_RESOURCES, "Jobs may not mix -l nodes with -l size or -l ncpus");
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (asks_for(job, sizes[i]) && asks_for(job, "mppwidth"))
            return submission_stop(error, QSUB_BAD_RESOURCES,
                                   "Specifying -l %s is incompatible with specifying -l mppwidth", sizes[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(per_task); i++)
        if (job->task_requests->len > 0 && asks_for(job, per_task[i]))
            return submission_stop(error, QSUB_BAD_RESOURCES, "resource requests cannot combine -L with -l %s",
                                   per_task[i]);
    return true;
}

static bool check_groups(const struct submission *job, GError **error)
{
    const char *list = submission_get(job, "group_list");

    if (!list || !job->site->validates_group || submission_get(job, "proxy_user"))
        return true;

    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++) {
        *strchrnul(*name, '@') = '\0';

        const struct group *group = getgrnam(g_strstrip(*name));
        if (!group || (group->gr_gid != getgid() && !group_member(group->gr_gid)))
            return submission_stop(error, QSUB_BAD_USAGE, "User isn't a member of one or more groups in %s", list);
    }
    return true;
}

static bool check_combinations(const struct submission *job, GError **error)
{
    bool is_array = submission_get(job, "job_array_request"), is_interactive = submission_get(job, "interactive");

    if (submission_get(job, "job_id") && !submission_get(job, "proxy_user"))
        return submission_stop(error, QSUB_BAD_USAGE, "The -J option can only be used in conjunction with -P");
    if (job->runs_command && !is_interactive)
        return submission_stop(error, QSUB_BAD_USAGE, "'-x' invalid on non-interactive job");
    if (submission_get(job, "idle_slot_limit") && !is_array)
        return submission_stop(error, QSUB_BAD_RESOURCES,
                               "the idle array slot limit (-i) can only be applied to array jobs (-t)");
    if (is_interactive && is_array)
        return submission_stop(error, QSUB_BAD_REQUEST, "interactive job can not be job array.");
    return true;
}

static bool check_destination(const struct submission *job, GError **error)
{
    struct operand destination;

    if (!operand_parse_destination(job->destination, &destination))
        return submission_stop(error, QSUB_BAD_REQUEST, "illegally formed destination: %s", job->destination);
    operand_clear(&destination);
    return true;
}

bool finish_submission(struct submission *job, GError **error)
{
    return settle_folder(job, error) && check_resources(job, error) && check_groups(job, error) &&
           check_combinations(job, error) && check_destination(job, error);
}

static void put_task_requests(struct submission *job)
{
    g_autoptr(GString) descriptions = g_string_new(NULL), options = g_string_new(NULL);

    for (guint i = 0; i < job->task_requests->len; i++) {
        g_string_append(descriptions, i ? "\n" : "");
        task_request_describe(descriptions, job->task_requests->pdata[i], i, NULL);
        g_string_append_printf(options, "%s-L %s", i ? " " : "", (const char *)job->task_requests->pdata[i]);
    }
    job_options_put(job->options.attributes, "req_information", descriptions->str);
    job_options_put(job->options.attributes, "L_Request", options->str);
}

GPtrArray *finish_attributes(struct submission *job, const char *host, const char *server)
{
    job_options_put(job->options.attributes, "submit_host", host);
    job_options_put(job->variables, "PBS_O_HOST", host);
    job_options_put(job->variables, "PBS_O_SERVER", server);
    job_options_join_paths(&job->options);
    if (job->task_requests->len > 0)
        put_task_requests(job);
    if (job->exports_all)
        variables_add_all(job->variables, environ);

    GPtrArray *attributes = job_options_list(&job->options);
    g_autofree char *variables = variables_encode(job->variables);
    job_options_put(attributes, "Variable_List", variables);
    return attributes;
}
