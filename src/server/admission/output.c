#include "admission/output.h"

#include "admission/admission.h"
#include "admission/given.h"
#include "admission/variables.h"
#include "error.h"

bool output_check_origin(const struct job *job, GError **error)
{
    g_autofree char *host = variables_get(job, "PBS_O_HOST"), *folder = variables_get(job, "PBS_O_WORKDIR");

    if (host && (!text_is_word(host) || *host == '-' || strlen(host) > GIVEN_MAX_NAME))
        return refuse_because(error, PBSE_BADATVAL, "PBS_O_HOST is not a host's name");
    if (folder && (text_has_control(folder) || strlen(folder) > GIVEN_MAX_TEXT))
        return refuse_because(error, PBSE_BADATVAL, "PBS_O_WORKDIR has a control character, or more than %d bytes",
                              GIVEN_MAX_TEXT);
    return true;
}

static void append_origin(GString *path, const struct job *job)
{
    g_autofree char *host = variables_get(job, "PBS_O_HOST");
    const char *owner = job_get(job, JOB_OWNER), *at = owner ? strchr(owner, '@') : NULL;

    g_string_append(path, host && *host ? host : at ? at + 1 : "localhost");
}

static void append_file_name(GString *path, const struct job *job, char stream)
{
    const char *name = span_of(job_get(job, JOB_NAME)).bytes, *slash = strrchr(name, '/');

    g_string_append_printf(path, "%s.%c%u", slash ? slash + 1 : name, stream, job->key.number);
    if (job->key.index >= 0)
        g_string_append_printf(path, "-%d", job->key.index);
}

static void name_stream(struct job *draft, enum job_attribute attribute, char stream)
{
    const char *given = span_of(job_get(draft, attribute)).bytes, *local = given + strcspn(given, ":/");
    g_autoptr(GString) path = g_string_new(NULL);

    if (*local == ':')
        g_string_append_len(path, given, local++ - given);
    else
        local = given;
    if (path->len == 0)
        append_origin(path, draft);
    g_string_append_printf(path, ":%s", local);

    g_autofree char *folder = *local ? NULL : variables_get(draft, "PBS_O_WORKDIR");
    if (folder && *folder)
        g_string_append_printf(path, "%s/", folder);
    if (!*local || g_str_has_suffix(local, "/"))
        append_file_name(path, draft, stream);
    job_set(draft, attribute, path->str);
}

void admission_name_output(struct job *draft)
{
    name_stream(draft, JOB_OUTPUT_PATH, 'o');
    name_stream(draft, JOB_ERROR_PATH, 'e');
}
