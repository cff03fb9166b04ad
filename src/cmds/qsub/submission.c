#include "submission.h"
#include "error.h"
#include "script.h"
#include "task_request.h"
#include "variables.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_DIRECTIVES_SIZE = 256 << 10 };

static bool put(struct submission *job, const char *name, const char *value)
{
    job_options_put(job->options.attributes, name, value);
    return true;
}

const char *submission_get(const struct submission *job, const char *name)
{
    return attribute_list_find(job->options.attributes, name);
}

static bool set_text(char **text, const char *value)
{
    g_free(*text);
    *text = g_strdup(value);
    return true;
}

static void apply_site(struct submission *job, const struct site *site)
{
    const struct group *group = site->sends_group ? getgrgid(getgid()) : NULL;
    const char *retry = g_getenv("PBS_CLIENTRETRY");

    job_options_put(job->variables, "PBS_O_SUBMIT_FILTER", site->filter);
    job->retry_seconds = site->retry_seconds || !retry ? site->retry_seconds : (unsigned)strtoul(retry, NULL, 10);
    if (site->host)
        set_text(&job->options.host, site->host);
    if (group)
        put(job, "group_list", group->gr_name);
    if (site->checkpoint)
        put(job, "Checkpoint", site->checkpoint);
    if (!site->is_rerunnable)
        put(job, "Rerunable", "FALSE");
    if (site->is_fault_tolerant)
        put(job, "fault_tolerant", "TRUE");
}

void submission_init(struct submission *job, const struct site *site, char **command_line)
{
    static const char *const defaults[][2] = {{"Checkpoint", "u"},   {"Hold_Types", "n"},         {"Join_Path", "n"},
                                              {"Keep_Files", "n"},   {"Mail_Points", "a"},        {"Priority", "0"},
                                              {"Rerunable", "TRUE"}, {"fault_tolerant", "FALSE"}, {"job_radix", "0"}};
    g_autofree char *arguments = g_strjoinv(" ", command_line);
    const char *prefix = g_getenv("PBS_DPREFIX");

    *job = (struct submission){.site = site,
                               .variables = attribute_list_new(),
                               .task_requests = g_ptr_array_new_with_free_func(g_free),
                               .prefix = g_strdup(prefix ? prefix : "#PBS"),
                               .destination = g_strdup("")};
    job_options_init(&job->options);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        put(job, defaults[i][0], defaults[i][1]);
    put(job, "submit_args", arguments);
    variables_add_origin(job->variables);
    apply_site(job, site);
}

void submission_clear(struct submission *job)
{
    job_options_clear(&job->options);
    g_ptr_array_unref(job->variables);
    g_ptr_array_unref(job->task_requests);
    g_free(job->prefix);
    g_free(job->destination);
    g_free(job->folder);
}

char *submission_absolute(const char *path)
{
    g_autofree char *here = getcwd(NULL, 0);

    return *path == '/' || !here ? g_strdup(path) : g_strconcat(here, "/", path, NULL);
}

/* As with Torque, it also becomes PBS_O_WORKDIR, and the folder of relative output paths that follow. */
static bool set_start_folder(struct submission *job, const char *value, GError **error)
{
    g_autofree char *path = submission_absolute(value);

    job_options_put(job->variables, "PBS_O_INITDIR", path);
    if (!job->site->validates_paths)
        return true;

    g_autofree char *real = realpath(value, NULL);
    if (!real)
        return fail(error, "%s", strerror(errno));
    if (!g_file_test(real, G_FILE_TEST_IS_DIR))
        return fail(error, "%s", strerror(ENOTDIR));
    set_text(&job->options.folder, real);
    return set_text(&job->folder, real);
}

static bool set_count(struct submission *job, const char *name, const char *value, GError **error)
{
    if (!g_ascii_string_to_unsigned(value, 10, 1, G_MAXINT, NULL, NULL))
        return fail(error, "expected a number from 1 up");
    return put(job, name, value);
}

static bool set_retry(struct submission *job, const char *value, GError **error)
{
    guint64 seconds;

    if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT, &seconds, NULL))
        return fail(error, "expected a number of seconds");
    job->retry_seconds = (unsigned)seconds;
    return true;
}

static bool set_proxy(struct submission *job, const char *value, GError **error)
{
    const char *colon = strchrnul(value, ':');
    g_autofree char *user = g_strndup(value, (gsize)(colon - value));

    if (!*user)
        return fail(error, "expected user[:group]");
    if (*colon)
        put(job, "group_list", colon + 1);
    return put(job, "proxy_user", user);
}

static bool set_resources(struct submission *job, const char *value, GError **error)
{
    if (strstr(value, ",procs=") && strstr(value, "nodes="))
        return fail(error, "ask for nodes or for procs, not both");
    if (!job_options_apply(&job->options, 'l', value, error))
        return false;
    return !attribute_list_find(job->options.resources, "cpuclock") || put(job, "node_exclusive", "TRUE");
}

static bool add_task_request(struct submission *job, const char *value, GError **error)
{
    g_autoptr(GString) description = g_string_new(NULL);

    if (!task_request_describe(description, value, job->task_requests->len, error))
        return false;
    g_ptr_array_add(job->task_requests, g_strdup(value));
    return true;
}

static bool apply_switch(struct submission *job, int letter, GError **error)
{
    switch (letter) {
    case 'E':
    case 'n':
        return put(job, "node_exclusive", "TRUE");
    case 'f':
        return put(job, "fault_tolerant", "TRUE");
    case 'h':
        return put(job, "Hold_Types", "u");
    case 'I':
        return put(job, "interactive", "true");
    case 'V':
        return job->exports_all = true;
    case 'x':
        return job->runs_command = true;
    case 'X':
        return job->forwards_x11 = true;
    case 'z':
        return job->is_quiet = true;
    default:
        return fail(error, "this is only for the command line");
    }
}

static bool apply_value(struct submission *job, int letter, const char *value, GError **error)
{
    switch (letter) {
    case 'b':
        return set_retry(job, value, error);
    case 'C':
        return set_text(&job->prefix, value);
    case 'd':
        return set_start_folder(job, value, error);
    case 'D':
        job_options_put(job->variables, "PBS_O_ROOTDIR", value);
        return true;
    case 'F':
        return put(job, "job_arguments", value);
    case 'i':
        return set_count(job, "idle_slot_limit", value, error);
    case 'J':
        return put(job, "job_id", value);
    case 'K':
        return set_count(job, "user_kill_delay", value, error);
    case 'l':
        return set_resources(job, value, error);
    case 'L':
        return add_task_request(job, value, error);
    case 'P':
        return set_proxy(job, value, error);
    case 'q':
        return set_text(&job->destination, value);
    case 't':
        return put(job, "job_array_request", value);
    case 'T':
        return put(job, "jobtype", value);
    case 'v':
        return variables_add_listed(job->variables, value, error);
    case 'w':
        return put(job, "init_work_dir", value);
    default:
        return job_options_apply(&job->options, (char)letter, value, error);
    }
}

bool submission_stop(GError **error, enum qsub_exit status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(QSUB_ERROR, (int)status, format, arguments));
    va_end(arguments);
    return false;
}

bool submission_apply(struct submission *job, const struct arguments *arguments, const char *place, GError **error)
{
    for (guint i = 0; i < arguments->options->len; i++) {
        const struct given_option *option = &g_array_index(arguments->options, struct given_option, i);
        int letter = option->letter < OPTION_HELP ? option->letter : '-';
        g_autoptr(GError) cause = NULL;

        if (option->value ? !apply_value(job, letter, option->value, &cause) : !apply_switch(job, letter, &cause))
            return submission_stop(error, QSUB_BAD_USAGE, "illegal -%c value\n%s-%c %s: %s", letter, place, letter,
                                   option->value ? option->value : "", cause->message);
    }
    return true;
}

struct script_context {
    struct submission *job;
    const char *path;
    const char *prefix;
    size_t size; /* of the directives so far */
    GString *warnings;
    GError **error;
};

static bool apply_directive(const char *directive, unsigned line, void *data)
{
    struct script_context *context = data;
    g_autofree char *place = g_strdup_printf("%s:%u: ", context->path, line);
    g_autoptr(GError) cause = NULL;
    struct arguments arguments;

    if (!directive)
        g_string_append_printf(context->warnings, "%swarning: this is a comment, since a directive starts with %s\n",
                               place, context->prefix);
    if (!directive || g_ascii_isalnum(*directive) || *directive == '_') /* as in #PBS_O_WORKDIR=... */
        return true;
    context->size += strlen(directive);
    if (context->size > MAX_DIRECTIVES_SIZE)
        return submission_stop(context->error, QSUB_FAILED, "%sthe directives are longer than %d KiB in all", place,
                               MAX_DIRECTIVES_SIZE >> 10);

    g_auto(GStrv) words = arguments_split(directive, &cause);
    if (!words)
        return submission_stop(context->error, QSUB_FAILED, "%s%s", place, cause->message);

    bool applied = arguments_read(&arguments, words, &cause)
                       ? submission_apply(context->job, &arguments, place, context->error)
                       : submission_stop(context->error, QSUB_BAD_USAGE, "bad directive\n%s%s", place, cause->message);
    if (arguments.operands->len > 0)
        g_string_append_printf(context->warnings, "%swarning: \"%s\" is not an option, and is ignored\n", place,
                               (const char *)arguments.operands->pdata[0]);
    arguments_clear(&arguments);
    return applied;
}

bool submission_apply_script(struct submission *job, GString *script, const char *path, GString *warnings,
                             GError **error)
{
    g_autofree char *prefix = g_strdup(job->prefix);

    return script_visit_directives(script, prefix, apply_directive,
                                   &(struct script_context){job, path, prefix, 0, warnings, error});
}
