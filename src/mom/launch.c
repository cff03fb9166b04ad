#include "launch.h"
#include "control.h"
#include "error.h"
#include "helper.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *attribute, *suffix;
} device_files[] = {{"exec_gpus", "gpu"}, {"exec_mics", "mic"}};

static bool write_aux_file(const struct order *order, const char *suffix, const GString *lines, GError **error)
{
    g_autofree char *path = order_path(order, "aux", suffix);

    unlink(path);
    return g_file_set_contents_full(path, lines->str, (gssize)lines->len, G_FILE_SET_CONTENTS_NONE, 0644, error);
}

static bool write_aux_files(const struct order *order, GError **error)
{
    g_autoptr(GPtrArray) slots = order_slots(order, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);

    for (guint i = 0; i < slots->len; i++)
        g_string_append_printf(lines, "%s\n", (const char *)slots->pdata[i]);
    if (!write_aux_file(order, "", lines, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(device_files); i++) { /* n2-gpu/1+n2-gpu/0 becomes n2-gpu1 and n2-gpu0 */
        g_string_printf(lines, "%s\n", order_attribute(order, device_files[i].attribute));
        g_string_replace(lines, "/", "", 0);
        g_string_replace(lines, "+", "\n", 0);
        if (lines->len > 1 && !write_aux_file(order, device_files[i].suffix, lines, error))
            return false;
    }
    return true;
}

static void remove_aux_file(const struct order *order, const char *suffix)
{
    g_autofree char *path = order_path(order, "aux", suffix);

    unlink(path);
}

void launch_remove_files(const struct order *order)
{
    remove_aux_file(order, "");
    for (size_t i = 0; i < G_N_ELEMENTS(device_files); i++)
        remove_aux_file(order, device_files[i].suffix);
}

static char *script_path(const struct order *order)
{
    return order_path(order, order_setting(order, "jobs_folder"), CONTROL_SCRIPT_SUFFIX);
}

static bool give_script_to_user(const struct launch *launch, GError **error)
{
    g_autofree char *path = script_path(launch->order);

    return lchown(path, launch->account->uid, (gid_t)-1) == 0 || fail_errno(error, "cannot hand over %s", path);
}

/* As in Torque, the user's own shell reads the script's name, so it splits the arguments and the script's #! line
 * counts. With `exec`, a signal that the script catches does not end the job by killing that shell. */
static bool attach_script(const struct order *order, GError **error)
{
    g_autofree char *path = script_path(order), *quoted = g_shell_quote(path);
    g_autofree char *line = g_strdup_printf("exec %s %s\n", quoted, order_attribute(order, "job_arguments"));

    return dup2(helper_input_of(span_of(line)), STDIN_FILENO) >= 0 || fail_errno(error, "cannot pass on the script");
}

static bool enter_folder(const struct launch *launch, GError **error)
{
    const char *chosen = g_environ_getenv(launch->environment, "PBS_O_INITDIR");
    const char *folder = chosen ? chosen : launch->account->home;

    if (g_environ_getenv(launch->environment, "PBS_O_ROOTDIR"))
        return fail(error, "this mom does not change the root folder, as qsub -D asks");
    return chdir(folder) == 0 || fail_errno(error, "cannot enter %s", folder);
}

/* The mom raised the limit for its own sake, and a high one breaks programs that use select. */
static void restore_file_limit(const struct order *order)
{
    struct rlimit files;

    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = strtoull(order_setting(order, "open_files"), NULL, 10);
    setrlimit(RLIMIT_NOFILE, &files);
}

/* Returns only if it fails. */
static enum job_exit become_shell(const struct launch *launch, GError **error)
{
    const char *shell = g_environ_getenv(launch->environment, "SHELL");
    const char *command = launch->terminal ? order_attribute(launch->order, "inter_cmd") : "";
    g_autofree char *name = g_path_get_basename(shell), *login_name = g_strconcat("-", name, NULL);

    setsid();
    if (!account_become(launch->account, error))
        return JOB_FAILED_AFTER_FILES;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    umask(output_umask(launch->order));
    if (launch->terminal ? !terminal_attach(launch->terminal, error)
                         : !output_attach(launch->output, error) || !attach_script(launch->order, error))
        return JOB_OUTPUT_FAILED;
    if (!enter_folder(launch, error))
        return JOB_FAILED_AFTER_FILES;
    restore_file_limit(launch->order);
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    execve(shell, (char *[]){login_name, *command ? "-c" : NULL, (char *)command, NULL}, launch->environment);
    fail_errno(error, "cannot run the shell %s", shell);
    return JOB_EXEC_FAILED;
}

pid_t launch_start(struct launch *launch, GError **error)
{
    int ends[2];

    if (!write_aux_files(launch->order, error) || !give_script_to_user(launch, error))
        return -1;

    pid_t child = pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0 ? -1 : fork();
    if (child == 0) {
        GError *failure = NULL;
        enum job_exit status = become_shell(launch, &failure);

        dprintf(ends[1], "%d %.1000s", status, failure->message);
        _exit(EXIT_FAILURE);
    }
    if (child < 0) {
        fail_errno(error, "cannot start a process");
        return -1;
    }
    close(ends[1]);
    launch->failures = ends[0];
    return child;
}

char *launch_failure(const struct launch *launch, int *exit_status)
{
    char text[PIPE_BUF] = "", *cause;

    if (read(launch->failures, text, sizeof(text) - 1) <= 0)
        return NULL;
    *exit_status = (int)strtol(text, &cause, 10);
    return g_strdup(g_strchug(cause));
}
