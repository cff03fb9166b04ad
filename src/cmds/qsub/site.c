#include "site.h"
#include "error.h"
#include "script.h"
#include "text_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_FILTER "/usr/local/sbin/torque_submitfilter"

enum { FILTER_REJECTS = 255, FIRST_USER_PORT = 1025 };

static bool read_text(const char *value, char **text)
{
    g_free(*text);
    *text = g_strdup(value);
    return true;
}

static bool read_number(const char *value, unsigned least, unsigned most, unsigned *number, GError **error)
{
    guint64 parsed;

    if (!g_ascii_string_to_unsigned(value, 10, least, most, &parsed, NULL))
        return fail(error, "\"%s\" is not a number from %u to %u", value, least, most);
    *number = (unsigned)parsed;
    return true;
}

static bool read_flag(const char *value, bool *flag)
{
    *flag = !strchr("FfNn0", *value);
    return true;
}

static bool read_ports(struct site *site, const char *value, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(value, "-", 2);

    return read_number(ends[0], FIRST_USER_PORT, G_MAXUINT16, &site->first_port, error) &&
           read_number(ends[1] ? ends[1] : ends[0], site->first_port, G_MAXUINT16, &site->last_port, error);
}

static bool is(const char *key, const char *name)
{
    return g_ascii_strcasecmp(key, name) == 0;
}

/* Other keys are for other programs. */
static bool read_setting(struct site *site, const char *key, const char *value, GError **error)
{
    if (is(key, "SUBMITFILTER"))
        return read_text(value, &site->filter);
    if (is(key, "QSUBHOST"))
        return read_text(value, &site->host);
    if (is(key, "HOST_NAME_SUFFIX"))
        return read_text(value, &site->host_suffix);
    if (is(key, "DEFAULTCKPT"))
        return read_text(value, &site->checkpoint);
    if (is(key, "XAUTHPATH"))
        return read_text(value, &site->xauth);
    if (is(key, "QSUBSLEEP"))
        return read_number(value, 0, G_MAXINT, &site->sleep_seconds, error);
    if (is(key, "CLIENTRETRY"))
        return read_number(value, 0, G_MAXINT, &site->retry_seconds, error);
    if (is(key, "INTERACTIVE_PORT_RANGE"))
        return read_ports(site, value, error);
    if (is(key, "QSUBSENDGROUPLIST"))
        return read_flag(value, &site->sends_group);
    if (is(key, "VALIDATEGROUP"))
        return read_flag(value, &site->validates_group);
    if (is(key, "VALIDATEPATH"))
        return read_flag(value, &site->validates_paths);
    if (is(key, "RERUNNABLEBYDEFAULT"))
        return read_flag(value, &site->is_rerunnable);
    if (is(key, "FAULT_TOLERANT_BY_DEFAULT"))
        return read_flag(value, &site->is_fault_tolerant);
    return true;
}

static bool read_line(struct site *site, struct span line, GError **error)
{
    g_autofree char *text = span_copy(line);
    char *rest;

    *strchrnul(text, '#') = '\0';

    const char *key = strtok_r(text, " \t=", &rest), *value = key ? strtok_r(NULL, " \t", &rest) : NULL;
    if (value && *value == '=')
        value = value[1] ? value + 1 : strtok_r(NULL, " \t", &rest);
    return !value || read_setting(site, key, value, error);
}

bool site_load(struct site *site, const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, error);
    struct span line;

    *site = (struct site){.validates_paths = true, .is_rerunnable = true};
    if (!text)
        return false;
    for (struct text_lines lines = text_lines_of(text); text_lines_next(&lines, &line);) {
        if (!read_line(site, line, error)) {
            g_prefix_error(error, "%s:%u: ", path, lines.number);
            return false;
        }
    }
    if (site->filter && access(site->filter, F_OK) < 0)
        return fail(error, "invalid submit filter: \"%s\"", site->filter);
    if (!site->filter && access(DEFAULT_FILTER, F_OK) == 0)
        site->filter = g_strdup(DEFAULT_FILTER);
    return true;
}

void site_clear(struct site *site)
{
    g_free(site->filter);
    g_free(site->host);
    g_free(site->host_suffix);
    g_free(site->checkpoint);
    g_free(site->xauth);
}

static bool run_filter(const char *filter, char **arguments, int input, int output, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    GPid child;
    int status;

    g_strv_builder_add(builder, filter);
    g_strv_builder_addv(builder, (const char **)arguments);

    g_auto(GStrv) command = g_strv_builder_end(builder);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, the verdict would be lost */
    if (!g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, input, output, -1,
                                error))
        return false;
    if (waitpid(child, &status, 0) < 0)
        return fail_errno(error, "cannot wait for the submit filter");
    if (WIFEXITED(status) && WEXITSTATUS(status) == FILTER_REJECTS)
        return fail(error, "Your job has been administratively rejected by the queueing system.\n"
                           "qsub: There may be a more detailed explanation prior to this notice.");
    return status == 0 || fail(error, "submit filter returned an error code, aborting job submission.");
}

/* With files in memory at both ends, the filter may read and write in any order. */
GString *site_filter(const struct site *site, const GString *script, char **arguments, GError **error)
{
    int input = memfd_create("script", MFD_CLOEXEC), output = memfd_create("filtered", MFD_CLOEXEC);
    GString *filtered = NULL;

    if (output < 0 || pwrite(input, script->str, script->len, 0) != (ssize_t)script->len)
        fail_errno(error, "cannot pass the script to the submit filter");
    else if (run_filter(site->filter, arguments, input, output, error) && lseek(output, 0, SEEK_SET) == 0)
        filtered = script_read(output, error);
    close(input);
    close(output);
    return filtered;
}
