#include "admission/given.h"

#include "admission/holds.h"
#include "admission/resources.h"
#include "admission/variables.h"
#include "config/list.h"
#include "config/value.h"
#include "error.h"

static const struct {
    enum job_attribute attribute;
    const char *value;
} usual_values[] = {
    {JOB_NAME, "none"},   {JOB_CHECKPOINT, "u"},   {JOB_HOLD_TYPES, "n"},
    {JOB_JOIN_PATH, "n"}, {JOB_KEEP_FILES, "n"},   {JOB_MAIL_POINTS, "a"},
    {JOB_PRIORITY, "0"},  {JOB_RERUNABLE, "True"}, {JOB_FAULT_TOLERANT, "False"},
    {JOB_RADIX, "0"},
};

bool text_has_control(const char *text)
{
    while (*text && !g_ascii_iscntrl(*text))
        text++;
    return *text != '\0';
}

bool text_is_word(const char *text)
{
    return !text_has_control(text) && !strchr(text, ' ');
}

bool refuse_given(GError **error, const struct attribute *given, const char *cause)
{
    g_autoptr(GError) plain = NULL;

    refuse_attribute(&plain, PBSE_BADATVAL, given->name, given->resource);
    g_set_error(error, PBS_ERROR, PBSE_BADATVAL, "%s MSG=%s", plain->message, cause);
    return false;
}

bool given_find(const struct attribute *given, enum job_attribute_flag occasion, enum privilege privilege,
                enum job_attribute *attribute, GError **error)
{
    if (!text_is_word(given->name) || !text_is_word(given->resource ? given->resource : ""))
        return refuse_because(error, PBSE_NOATTR, "an attribute's name has a blank or a control character");
    if (!job_attribute_find(span_of(given->name), attribute) || job_attributes[*attribute].flags & JOB_INTERNAL)
        return refuse_because(error, PBSE_NOATTR, "detected presence of an unknown attribute: %.64s", given->name);

    unsigned flags = job_attributes[*attribute].flags;
    if (!(flags & occasion) || (flags & JOB_BY_OPERATOR && privilege < PRIVILEGE_OPERATOR))
        return refuse_attribute(error, PBSE_ATTRRO, given->name, given->resource);
    return true;
}

bool given_check_repeats(const GPtrArray *attributes, GError **error)
{
    unsigned lists = 0;
    enum job_attribute attribute;

    for (guint i = 0; attributes && i < attributes->len; i++) {
        const struct attribute *each = attributes->pdata[i];
        lists += job_attribute_find(span_of(each->name), &attribute) && job_attributes[attribute].type == CATALOG_LIST;
    }
    return lists <= GIVEN_MAX_LIST_CHANGES ||
           refuse_because(error, PBSE_IVALREQ, "a request may set lists at most %d times", GIVEN_MAX_LIST_CHANGES);
}

/* A label is only read by people, so it is mended where other text would be refused. */
static void mend_label(enum job_attribute attribute, char *value)
{
    if (attribute == JOB_NAME)
        g_strdelimit(value, " ", '_');
    if (attribute != JOB_SUBMIT_ARGS && attribute != JOB_COMMENT && attribute != JOB_SCHED_HINT)
        return;
    for (; *value; value++)
        if (g_ascii_iscntrl(*value))
            *value = ' ';
}

static size_t longest(enum job_attribute attribute)
{
    switch (attribute) {
    case JOB_NAME:
    case JOB_ACCOUNT:
        return GIVEN_MAX_NAME;
    case JOB_DEPEND:
    case JOB_ARRAY_REQUEST:
    case JOB_SUBMIT_ARGS:
    case JOB_ARGUMENTS:
    case JOB_INTERACTIVE_COMMAND:
    case JOB_STAGE_IN:
    case JOB_STAGE_OUT:
    case JOB_EXTENSION:
        return BATCH_MAX_REQUEST;
    default:
        return GIVEN_MAX_TEXT;
    }
}

static bool is_staged_file(const char *entry)
{
    const char *host = strchr(entry, '@'), *remote = host ? strchr(host, ':') : NULL;

    return remote && host > entry && remote > host + 1 && remote[1] && host[1] != '-';
}

/* It becomes an argument of sendmail. */
static bool is_address(const char *entry)
{
    return text_is_word(entry) && *entry != '-';
}

static bool all_entries(const char *list, bool (*is_good)(const char *entry))
{
    g_autoptr(GPtrArray) entries = list_split(list);

    for (guint i = 0; i < entries->len; i++)
        if (!is_good(entries->pdata[i]))
            return false;
    return true;
}

static bool is_between(const char *value, long least, long most)
{
    return value_number(value) >= least && value_number(value) <= most;
}

static bool is_made_of(const char *value, const char *letters)
{
    return value[strspn(value, letters)] == '\0';
}

/* What is wrong with a value in normal form, or NULL. */
static const char *fault_of(enum job_attribute attribute, const char *value)
{
    switch (attribute) {
    case JOB_JOIN_PATH:
        return is_made_of(value, "oen") ? NULL : "it must be oe, eo or n";
    case JOB_KEEP_FILES:
        return is_made_of(value, "oen") ? NULL : "it must be o, e, oe or n";
    case JOB_MAIL_POINTS:
        return is_made_of(value, "abefnp") ? NULL : "its letters are a, b, e, f, n and p";
    case JOB_MAIL_USERS:
        return all_entries(value, is_address) ? NULL : "an address has a blank or starts with -";
    case JOB_STAGE_IN:
    case JOB_STAGE_OUT:
        return all_entries(value, is_staged_file) ? NULL : "each file must be local@host:remote";
    case JOB_OUTPUT_PATH:
    case JOB_ERROR_PATH:
        return *value == '-' && strchr(value, ':') ? "a host cannot start with -" : NULL;
    case JOB_PRIORITY:
        return is_between(value, -1024, 1024) ? NULL : "invalid job priority: it must be from -1024 to 1024";
    case JOB_INTERACTIVE:
        return is_between(value, 0, UINT16_MAX) ? NULL : "it must be the port that qsub listens on";
    case JOB_EXECUTION_TIME:
        return is_between(value, 0, UINT32_MAX) ? NULL : "it must be a time from 1970 to 2105";
    default:
        return job_attributes[attribute].type != CATALOG_NUMBER || is_between(value, 0, INT_MAX)
                   ? NULL
                   : "it must be from 0 to 2147483647";
    }
}

static char *normal_form(enum job_attribute attribute, const char *old, const struct attribute *given)
{
    enum catalog_type type = job_attributes[attribute].type;
    enum attribute_op op = value_operation(given->op);

    if (type == CATALOG_LIST)
        return list_change(type, false, old, op, given->value);
    /* Text that grew with each of a request's attributes would cost the square of its size. */
    return type == CATALOG_TEXT && op != ATTRIBUTE_SET ? NULL : value_change(type, old, op, given->value);
}

static bool apply_plain(struct job *draft, enum job_attribute attribute, const struct attribute *given, GError **error)
{
    g_autofree char *value = normal_form(attribute, job_get(draft, attribute), given);

    if (!value)
        return refuse_attribute(error, PBSE_BADATVAL, given->name, NULL);
    mend_label(attribute, value);
    if (strlen(value) > longest(attribute)) {
        g_autofree char *cause = g_strdup_printf("it may have at most %zu bytes", longest(attribute));
        return refuse_given(error, given, cause);
    }

    const char *fault = text_has_control(value) ? "it has a control character" : fault_of(attribute, value);
    if (fault)
        return refuse_given(error, given, fault);
    job_set(draft, attribute, *value ? value : NULL);
    return true;
}

bool given_apply(const struct config *config, struct job *draft, enum job_attribute attribute,
                 const struct attribute *given, enum privilege privilege, GError **error)
{
    if (attribute == JOB_RESOURCES)
        return resources_change(config, draft, given, privilege, error);
    if (attribute == JOB_VARIABLES)
        return variables_change(draft, given->value, given->op, error);
    if (attribute == JOB_HOLD_TYPES)
        return holds_change(draft, given->value, value_operation(given->op), privilege, error);
    if (*given->value)
        return apply_plain(draft, attribute, given, error);
    if (value_operation(given->op) == ATTRIBUTE_SET)
        job_set(draft, attribute, NULL);
    return true;
}

void given_complete(struct job *draft)
{
    for (size_t i = 0; i < G_N_ELEMENTS(usual_values); i++)
        if (!job_get(draft, usual_values[i].attribute))
            job_set(draft, usual_values[i].attribute, usual_values[i].value);
    if (job_number(draft, JOB_INTERACTIVE))
        job_set(draft, JOB_RERUNABLE, "False");
    else
        job_set(draft, JOB_INTERACTIVE, NULL);
}
