#include "intake.h"
#include "client_output.h"
#include "error.h"
#include "finish.h"
#include "script.h"
#include "x11.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static GString *read_script(const char *path, GError **error)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    g_autoptr(GString) script = fd < 0 ? NULL : script_read(fd, error);

    if (fd < 0)
        fail(error, "%s", strerror(errno));
    else if (path)
        close(fd);
    if (!script) {
        g_prefix_error(error, "script file '%s' cannot be loaded - ", path ? path : "-");
        return NULL;
    }
    if (script_clean(script, error))
        return g_steal_pointer(&script);
    g_prefix_error(error, "%s:1: ", path ? path : "STDIN");
    return NULL;
}

static bool apply_script(struct submission *job, GString *script, const char *path, GError **error)
{
    g_autoptr(GString) warnings = g_string_new(NULL);
    bool applied = submission_apply_script(job, script, path, warnings, error);

    if (warnings->len > 0)
        output_error("%s", warnings->str);
    return applied;
}

/* `path` is NULL for standard input. */
static GString *take_script(struct submission *job, const char *path, char **command_line, GError **error)
{
    g_autoptr(GString) given = read_script(path, error);
    g_autoptr(GString) script =
        given && job->site->filter ? site_filter(job->site, given, command_line, error) : g_steal_pointer(&given);

    return script && apply_script(job, script, path ? path : "STDIN", error) ? g_steal_pointer(&script) : NULL;
}

/* With no script to change, a filter adds options by printing directives. The user's resources still win. */
static bool filter_interactive(struct submission *job, const struct arguments *arguments, char **command_line,
                               GError **error)
{
    g_autoptr(GString) nothing = g_string_new("\n\n");
    g_autoptr(GString) directives = site_filter(job->site, nothing, command_line, error);

    if (!directives || !apply_script(job, directives, job->site->filter, error))
        return false;
    for (guint i = 0; i < arguments->options->len; i++) {
        const struct given_option *option = &g_array_index(arguments->options, struct given_option, i);
        if (option->letter == 'l')
            job_options_apply(&job->options, 'l', option->value, NULL);
    }
    return true;
}

static bool check_name(struct submission *job, GError **error)
{
    if (job_name_is_valid(submission_get(job, "Job_Name")))
        return true;
    return submission_stop(error, QSUB_BAD_USAGE,
                           "cannot form a valid job name from the script name\n"
                           "a name has printable ASCII characters and no blanks; give one with -N");
}

static bool prepare_interactive(struct submission *job, const struct arguments *arguments, GError **error)
{
    if (job->runs_command && arguments->operands->len == 0)
        return submission_stop(error, QSUB_BAD_USAGE, "'-x' used without a script specified");
    if (job->runs_command) {
        g_autofree char *command = g_strjoinv(" ", (char **)arguments->operands->pdata);
        job_options_put(job->options.attributes, "inter_cmd", command);
    } else if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        return fail(error, "standard input and output must be a terminal for interactive job submission");
    }
    if (!job->forwards_x11)
        return true;

    g_autofree char *authority = x11_authority(job->site->xauth, error);
    job_options_put(job->options.attributes, "forward_x11", authority);
    return authority;
}

/* What -x runs is any command, but it may be a script with directives. */
static bool is_script(const char *operand)
{
    g_autoptr(GString) script = g_file_test(operand, G_FILE_TEST_IS_REGULAR) ? read_script(operand, NULL) : NULL;

    return script;
}

static void name_after(struct submission *job, const char *path, bool is_command)
{
    g_autofree char *file = g_strndup(path, is_command ? strcspn(path, " \t") : strlen(path));
    g_autofree char *name = g_path_get_basename(file);

    job_options_put(job->options.attributes, "Job_Name", name);
}

bool intake(struct submission *job, const struct arguments *arguments, char **command_line, GString **script,
            GError **error)
{
    const char *operand = arguments->operands->len > 0 ? arguments->operands->pdata[0] : "-";
    const char *path = strcmp(operand, "-") == 0 || !*operand ? NULL : operand;
    const struct given_option *prefix = arguments_find(arguments, 'C');
    bool is_interactive = arguments_ask_for_terminal(arguments);
    bool is_command = is_interactive && arguments_find(arguments, 'x');

    if (arguments->operands->len > 1 && !is_interactive)
        return submission_stop(error, QSUB_BAD_USAGE, "index issues\ngive one script, and its arguments with -F");
    if (prefix) {
        g_free(job->prefix);
        job->prefix = g_strdup(prefix->value);
    }
    name_after(job, path ? path : "STDIN", is_command);

    bool has_script = path ? !is_command || is_script(path) : !is_interactive;
    g_autoptr(GString) taken = has_script ? take_script(job, path, command_line, error) : NULL;
    if ((has_script && !taken) || !submission_apply(job, arguments, "", error))
        return false;
    if (!has_script && job->site->filter && !filter_interactive(job, arguments, command_line, error))
        return false;
    if (!check_name(job, error) || !finish_submission(job, error))
        return false;
    if (submission_get(job, "interactive"))
        return prepare_interactive(job, arguments, error);
    *script = g_steal_pointer(&taken);
    return true;
}
