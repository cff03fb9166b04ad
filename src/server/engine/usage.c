/* What a mom says of a job, in a report, an answer or an obit. Usage so far changes with every report and is not
 * stored; it becomes part of the job when its run ends. */
#include "engine/engine_private.h"

enum { MAX_USAGE_NAME = 64, MAX_USAGE_VALUE = 128, MAX_USAGE_VALUES = 64, MAX_VALUE = 4096 };

/* It goes into the accounting log, where a blank would start a field. */
static bool is_word(struct span text, size_t max_length)
{
    for (size_t i = 0; i < text.length; i++)
        if (!g_ascii_isgraph(text.bytes[i]) || text.bytes[i] == ';')
            return false;
    return text.length > 0 && text.length < max_length;
}

static void copy_word(char *to, struct span word)
{
    memcpy(to, word.bytes, word.length);
    to[word.length] = '\0';
}

/* Reports give durations in seconds, and clients expect HH:MM:SS. */
static void format_duration(char *text, size_t size)
{
    guint64 seconds;

    if (g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, &seconds, NULL))
        g_snprintf(text, size, "%02" G_GUINT64_FORMAT ":%02u:%02u", seconds / 3600, (unsigned)(seconds / 60 % 60),
                   (unsigned)(seconds % 60));
}

static void take_resource(struct mom_news *news, const struct entry *entry, struct span resource, struct span value)
{
    char name[MAX_USAGE_NAME], text[MAX_USAGE_VALUE];

    if (!is_word(resource, sizeof(name)) || !is_word(value, sizeof(text)) ||
        memchr(resource.bytes, '=', resource.length))
        return;
    copy_word(name, resource);
    copy_word(text, value);
    if ((strcmp(name, "cput") == 0 || strcmp(name, "walltime") == 0) && span_is_number(value))
        format_duration(text, sizeof(text));
    if (!news->live)
        news->live = entry->live ? job_edit(entry->live) : job_new();
    if (news->live->field_count < MAX_USAGE_VALUES || job_find(news->live, JOB_RESOURCES_USED, name))
        job_set_field(news->live, JOB_RESOURCES_USED, name, text, false);
}

static bool mom_may_set(const struct job *job, enum job_attribute attribute, struct span value)
{
    /* Of an interactive job, these are its terminal. */
    if (attribute == JOB_OUTPUT_PATH || attribute == JOB_ERROR_PATH)
        return job_get(job, JOB_INTERACTIVE) != NULL;
    return job_attributes[attribute].flags & JOB_FROM_MOM && job_attributes[attribute].type != CATALOG_RESOURCES &&
           (job_attributes[attribute].type != CATALOG_NUMBER || (span_is_number(value) && value.length < 19));
}

static void take_attribute(struct mom_news *news, const struct entry *entry, enum job_attribute attribute,
                           struct span value)
{
    value.length = MIN(value.length, MAX_VALUE);
    if (!mom_may_set(entry->job, attribute, value))
        return;

    g_autofree char *text = g_strdelimit(span_copy(value), "\r\n", ' ');
    if (g_strcmp0(text, job_get(entry->job, attribute)) == 0)
        return;
    if (!news->job)
        news->job = job_edit(entry->job);
    job_set(news->job, attribute, text);
}

static bool is_common_usage(struct span name)
{
    return span_equal(name, SPAN("cput")) || span_equal(name, SPAN("mem")) || span_equal(name, SPAN("vmem")) ||
           span_equal(name, SPAN("walltime")) || span_equal(name, SPAN("energy_used"));
}

void usage_take(struct mom_news *news, const struct entry *entry, struct span name, struct span resource,
                struct span value)
{
    enum job_attribute attribute;

    /* In a report, a key that names no attribute is a resource. */
    if (is_common_usage(name) || !job_attribute_find(name, &attribute)) {
        if (!resource.length)
            take_resource(news, entry, name, value);
    } else if (attribute == JOB_RESOURCES_USED) {
        take_resource(news, entry, resource, value);
    } else if (!resource.length) {
        take_attribute(news, entry, attribute, value);
    }
}

void usage_apply(struct engine *engine, struct entry *entry, struct mom_news *news)
{
    if (news->job)
        registry_change(engine, entry, g_steal_pointer(&news->job));
    if (news->live)
        registry_set_live(engine, entry, g_steal_pointer(&news->live));
}

void usage_take_list(struct engine *engine, struct entry *entry, const GPtrArray *attributes)
{
    struct mom_news news = {0};
    enum job_attribute known;

    for (guint i = 0; i < attributes->len; i++) {
        const struct attribute *each = attributes->pdata[i];
        if (job_attribute_find(span_of(each->name), &known))
            usage_take(&news, entry, span_of(each->name), span_of(each->resource), span_of(each->value));
    }
    usage_apply(engine, entry, &news);
}

void usage_keep(struct engine *engine, struct entry *entry, struct job *draft)
{
    const struct job *live = entry->live;

    if (!live || !job_has(live, JOB_RESOURCES_USED))
        return;
    for (const struct job_field *field = live->fields; field < live->fields + live->field_count; field++)
        if (field->attribute == JOB_RESOURCES_USED)
            job_set_field(draft, JOB_RESOURCES_USED, job_field_resource(field), field->value, false);

    struct job *rest = job_edit(live);
    job_unset(rest, JOB_RESOURCES_USED);
    registry_set_live(engine, entry, rest);
}
