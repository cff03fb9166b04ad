#include "accounting/record.h"
#include "sched/placement.h"

static bool is_separator(gunichar character)
{
    return character == ';' || g_unichar_isspace(character) || g_unichar_iscntrl(character);
}

/* The format has no quoting, so whatever a reader might split on becomes an underscore. */
static void add_word(GString *out, const char *text)
{
    while (text && *text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        bool is_valid = g_unichar_validate(character);
        const char *next = is_valid ? g_utf8_next_char(text) : text + 1;

        span_append(out, is_valid && is_separator(character) ? SPAN("_") : (struct span){text, (size_t)(next - text)});
        text = next;
    }
}

static void add_pair(GString *out, const char *key, const char *value)
{
    add_word(out, key);
    g_string_append_c(out, '=');
    add_word(out, value);
}

/* Nothing, if there is no value. */
static void add_text(GString *out, const char *key, const char *value)
{
    if (!value)
        return;
    add_pair(out, key, value);
    g_string_append_c(out, ' ');
}

static void add_number(GString *out, const char *key, int64_t value)
{
    g_string_append_printf(out, "%s=%" G_GINT64_FORMAT " ", key, value);
}

static int64_t seconds_of(const char *duration)
{
    guint64 seconds = 0;
    char *end;

    for (const char *part = duration; part; part = *end == ':' ? end + 1 : NULL)
        seconds = seconds * 60 + g_ascii_strtoull(part, &end, 10);
    return (int64_t)seconds;
}

static void add_resources(GString *out, const struct job *job, enum job_attribute attribute)
{
    for (const struct job_field *field = job->fields; field < job->fields + job->field_count; field++) {
        const char *resource = job_field_resource(field);
        if (field->attribute != attribute || !resource)
            continue;

        span_append(out, job_attributes[attribute].name);
        g_string_append_c(out, '.');
        if (attribute == JOB_RESOURCES_USED && g_str_equal(resource, "cput"))
            add_number(out, resource, seconds_of(field->value));
        else
            add_text(out, resource, field->value);
    }
}

static void add_exec_host(GString *out, const char *exec_host, bool list_each_slot)
{
    g_autoptr(GString) slots = exec_host && list_each_slot ? g_string_new(NULL) : NULL;

    if (slots)
        placement_show_slots(exec_host, slots);
    add_text(out, "exec_host", slots ? slots->str : exec_host);
}

static void add_start(GString *out, const struct job *job, bool list_each_slot)
{
    add_text(out, "user", job_get(job, JOB_EUSER));
    add_text(out, "group", job_get(job, JOB_EGROUP));
    add_text(out, "account", job_get(job, JOB_ACCOUNT));
    add_text(out, "jobname", job_get(job, JOB_NAME));
    add_text(out, "queue", job_get(job, JOB_QUEUE));
    add_number(out, "ctime", job_number(job, JOB_CTIME));
    add_number(out, "qtime", job_number(job, JOB_QTIME));
    add_number(out, "etime", job_number(job, JOB_ETIME));
    add_number(out, "start_count", job_number(job, JOB_START_COUNT));
    add_number(out, "start", job_number(job, JOB_START_TIME));
    add_text(out, "owner", job_get(job, JOB_OWNER));
    add_exec_host(out, job_get(job, JOB_EXEC_HOST), list_each_slot);
    add_resources(out, job, JOB_RESOURCES);
    add_text(out, "Resource_Request_2.0", job_get(job, JOB_L_REQUEST));
}

static void add_end(GString *out, const struct job *job, time_t now)
{
    const char *exec_host = job_get(job, JOB_EXEC_HOST);

    add_number(out, "session", job_number(job, JOB_SESSION_ID));
    add_text(out, "alt_id", job_get(job, JOB_ALT_ID));
    if (exec_host) {
        add_number(out, "total_execution_slots", placement_slot_count(exec_host));
        add_number(out, "unique_node_count", placement_node_count(exec_host));
    }
    add_number(out, "end", job_get(job, JOB_COMP_TIME) ? job_number(job, JOB_COMP_TIME) : now);
    add_number(out, "Exit_status", job_number(job, JOB_EXIT_STATUS));
    add_resources(out, job, JOB_RESOURCES_USED);
    /* In Torque an S record ends in a blank, and an E record does not. */
    g_string_truncate(out, out->len - 1);
}

void record_show(GString *out, enum accounting_type type, const struct job *job, const char *text, bool list_each_slot,
                 time_t now)
{
    g_string_append_printf(out, ";%c;", type);
    add_word(out, job->id);
    g_string_append_c(out, ';');
    switch (type) {
    case ACCOUNT_QUEUED:
        add_pair(out, "queue", job_get(job, JOB_QUEUE));
        break;
    case ACCOUNT_STARTED:
        add_start(out, job, list_each_slot);
        break;
    case ACCOUNT_ENDED:
        add_start(out, job, list_each_slot);
        add_end(out, job, now);
        break;
    case ACCOUNT_DELETED:
        add_pair(out, "requestor", text);
        break;
    case ACCOUNT_RERUN:
    case ACCOUNT_ABORTED:
        if (text)
            add_pair(out, "reason", text);
        break;
    }
    g_string_append_c(out, '\n');
}
