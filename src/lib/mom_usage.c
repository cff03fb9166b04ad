#include "mom_usage.h"
#include "batch.h"

#include <inttypes.h>

bool mom_usage_is_job_id(const char *id)
{
    size_t length = strspn(id, G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z ".-_[]@:");

    return g_ascii_isdigit(*id) && id[length] == '\0' && length <= MOM_MAX_ID_LENGTH;
}

static void add_used(GPtrArray *list, const char *resource, char *value)
{
    attribute_list_add(list, "resources_used", resource, value, ATTRIBUTE_SET);
    g_free(value);
}

static char *duration_text(uint64_t seconds)
{
    return g_strdup_printf("%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 3600, seconds / 60 % 60, seconds % 60);
}

void mom_usage_add_attributes(const struct mom_usage *usage, GPtrArray *list)
{
    g_autofree char *session = g_strdup_printf("%" PRIu64, usage->session);

    add_used(list, "cput", duration_text(usage->cput));
    add_used(list, "vmem", g_strdup_printf("%" PRIu64 "kb", usage->vmem));
    add_used(list, "walltime", duration_text(usage->walltime));
    add_used(list, "mem", g_strdup_printf("%" PRIu64 "kb", usage->mem));
    add_used(list, "energy_used", g_strdup("0"));
    if (usage->session)
        attribute_list_add(list, "session_id", NULL, session, ATTRIBUTE_SET);
}

void mom_usage_write_status(GString *out, const char *id, const struct mom_usage *usage)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    mom_usage_add_attributes(usage, attributes);
    batch_reply_write(out, &(struct batch_reply){.choice = BATCH_STATUS, .object_count = 1});
    dis_write_unsigned(out, BATCH_JOB);
    dis_write_string(out, id);
    attribute_list_write(out, attributes);
}

/* The layout is Torque's too, so that a server reads the same bytes from either. */
void mom_usage_list_job(GString *list, const char *id, const struct mom_usage *usage)
{
    g_string_append_printf(list,
                           "%s\n   \"%s\" : {\n"
                           "      \"cput\" : \"%" PRIu64 "\",\n"
                           "      \"energy_used\" : \"0\",\n"
                           "      \"mem\" : \"%" PRIu64 "kb\",\n",
                           list->len ? "," : "{", id, usage->cput, usage->mem);
    if (usage->session)
        g_string_append_printf(list, "      \"session_id\" : \"%" PRIu64 "\",\n", usage->session);
    g_string_append_printf(list,
                           "      \"vmem\" : \"%" PRIu64 "kb\",\n"
                           "      \"walltime\" : \"%" PRIu64 "\"\n   }",
                           usage->vmem, usage->walltime);
}

void mom_usage_end_list(GString *list)
{
    g_string_append(list, list->len ? "\n}\n" : " ");
}

bool mom_usage_parse_duration(const char *text, uint64_t *seconds)
{
    g_autofree char *whole = g_strndup(text, strcspn(text, "."));
    g_auto(GStrv) parts = g_strsplit(whole, ":", 3);

    *seconds = 0;
    for (char **part = parts; *part; part++) {
        guint64 number;

        if (!g_ascii_string_to_unsigned(*part, 10, 0, UINT32_MAX, &number, NULL))
            return false;
        *seconds = *seconds * 60 + number;
    }
    return *parts != NULL;
}
