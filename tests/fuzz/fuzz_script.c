/* A script only ever shrinks, keeps its payload, and either describes a job or is refused with a line named. */
#include "../../src/cmds/qsub/finish.h"
#include "../../src/cmds/qsub/script.h"
#include "fuzz.h"

static void read_directives(GString *script)
{
    g_autoptr(GString) warnings = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct site site = {0};
    struct submission job;

    submission_init(&job, &site, (char *[]){NULL});
    if (!submission_apply_script(&job, script, "file", warnings, &error))
        g_assert_true(strstr(error->message, "file:") && !g_str_has_prefix(error->message, "file:0"));
    else if (finish_submission(&job, NULL))
        g_ptr_array_unref(finish_attributes(&job, "login", "head"));
    submission_clear(&job);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autoptr(GString) script = g_string_new_len(data, (gssize)size);
    const char *nul = memchr(data, '\0', size);
    size_t payload = nul ? (size_t)(data + size - nul) : 0;

    if (!script_clean(script, NULL))
        return 0;
    g_assert_true(payload <= script->len && script->len <= size);
    g_assert_true(!nul || memcmp(script->str + script->len - payload, nul, payload) == 0);
    read_directives(script);
    g_assert_cmpuint(script->len, <=, size);
    return 0;
}
