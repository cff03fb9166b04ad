#include "accounting/letter.h"

enum { MAX_RECIPIENTS = 96, MAX_ADDRESS = 254, MAX_SUBJECT = 900 };

/* Torque's words, which mail filters match. A forced mail is sent whatever the points, unless they are `p`. */
static const struct occasion {
    char point;
    bool is_forced;
    const char *message;
    const char *reason;
} occasions[] = {
    [MAIL_BEGUN] = {'b', false, "Begun execution", NULL},
    [MAIL_ENDED] = {'e', false, "Execution terminated", NULL},
    [MAIL_ABORTED] = {'a', true, "Aborted by PBS Server ", NULL},
    [MAIL_DELETED] = {'d', true, "job deleted", NULL},
    [MAIL_STAGE_IN_FAILED] = {'s', true,
                              "File stage in failed, see below.\n"
                              "Job will be retried later, please investigate and correct problem.",
                              "Stage In of files failed"},
};

bool letter_is_wanted(const struct config *config, const struct job *job, enum mail_event event)
{
    const char *domain = config_text(config, "mail_domain"), *given = job_get(job, JOB_MAIL_POINTS);
    const char *points = given ? given : "a";

    if ((domain && g_ascii_strcasecmp(domain, "never") == 0) || strchr(points, 'p'))
        return false;
    if (occasions[event].is_forced && !config_flag(config, "no_mail_force"))
        return true;
    if (strchr(points, 'f') && event != MAIL_BEGUN && job_number(job, JOB_EXIT_STATUS) != 0)
        return true;
    return !strchr(points, 'n') && strchr(points, occasions[event].point);
}

static bool is_plain_address(const char *address)
{
    size_t length = strspn(address, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "@._+-='");

    return length > 0 && length <= MAX_ADDRESS && !address[length] && address[0] != '-';
}

static char *addresses_of(const struct config *config, const struct job *job)
{
    const char *users = job_get(job, JOB_MAIL_USERS), *domain = config_text(config, "mail_domain");

    if (users)
        return g_strdup(users);
    return domain ? g_strjoin("@", job_get(job, JOB_EUSER), domain, NULL) : g_strdup(job_get(job, JOB_OWNER));
}

GStrv letter_recipients(const struct config *config, const struct job *job)
{
    g_autofree char *addresses = addresses_of(config, job);
    GPtrArray *recipients = g_ptr_array_new();
    struct span piece;

    for (struct span rest = span_of(addresses); recipients->len < MAX_RECIPIENTS && span_split(&rest, ',', &piece);) {
        g_autofree char *address = span_copy(piece);
        if (is_plain_address(g_strstrip(address)))
            g_ptr_array_add(recipients, g_steal_pointer(&address));
    }
    g_ptr_array_add(recipients, NULL);
    return (GStrv)g_ptr_array_free(recipients, FALSE);
}

struct facts {
    const struct job *job;
    const struct occasion *occasion;
    const char *details;
};

static void add_resources(GString *out, const struct job *job, enum job_attribute attribute, const char *heading,
                          const char *before, const char *after)
{
    for (const struct job_field *field = job->fields; field < job->fields + job->field_count; field++) {
        if (field->attribute != attribute || !field->resource_length)
            continue;
        g_string_append_printf(out, "%s%s%s=%s%s", heading, before, job_field_resource(field), field->value, after);
        heading = "";
    }
}

/* Where a stream ends up, which is the other's file if they are joined. */
static const char *path_of(const struct job *job, enum job_attribute stream)
{
    const char *join = job_get(job, JOB_JOIN_PATH);

    if (g_strcmp0(join, "oe") == 0)
        return job_get(job, JOB_OUTPUT_PATH);
    return job_get(job, g_strcmp0(join, "eo") == 0 ? JOB_ERROR_PATH : stream);
}

/* False if `%letter` means nothing. */
static bool add_fact(GString *out, char letter, const struct facts *facts)
{
    const struct job *job = facts->job;
    const struct occasion *occasion = facts->occasion;
    const struct {
        char letter;
        const char *text;
    } texts[] = {
        {'d', facts->details},
        {'h', job_get(job, JOB_EXEC_HOST)},
        {'i', job->id},
        {'j', job_get(job, JOB_NAME)},
        {'k', path_of(job, JOB_ERROR_PATH)},
        {'l', path_of(job, JOB_OUTPUT_PATH)},
        {'m', occasion->message},
        {'o', job_get(job, JOB_OWNER)},
        {'q', job_get(job, JOB_QUEUE)},
        {'r', occasion->reason ? occasion->reason : occasion->message},
        {'w', job_get(job, JOB_INIT_WORK_DIR)},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i].letter == letter) {
            span_append(out, span_of(texts[i].text));
            return true;
        }
    }
    if (letter == 'R')
        add_resources(out, job, JOB_RESOURCES, "Resources Requested Summary\n", "\t", "\n");
    if (letter == 'u')
        add_resources(out, job, JOB_RESOURCES_USED, "Resources Used Summary\n", "\t", "\n");
    return letter == 'R' || letter == 'u';
}

static bool add_escaped(GString *out, char letter)
{
    static const char letters[] = "nt\\'\"", meanings[] = "\n\t\\'\"";
    const char *found = letter ? strchr(letters, letter) : NULL;

    if (found)
        g_string_append_c(out, meanings[found - letters]);
    return found;
}

static void expand(GString *out, const char *format, const struct facts *facts)
{
    for (const char *at = format; *at; at++) {
        if ((*at == '%' && add_fact(out, at[1], facts)) || (*at == '\\' && add_escaped(out, at[1])))
            at++;
        else
            g_string_append_c(out, *at);
    }
}

static void add_subject(GString *out, const char *format, const struct facts *facts)
{
    size_t start = out->len;

    expand(out, format ? format : "PBS JOB %i", facts);
    g_string_truncate(out, start + MAX_SUBJECT);
    for (char *at = out->str + start; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
}

static void add_standard_body(GString *out, const struct facts *facts)
{
    expand(out, "PBS Job Id: %i\nJob Name:   %j\n", facts);
    expand(out, job_get(facts->job, JOB_EXEC_HOST) ? "Exec host:  %h\n%m\n" : "%m\n", facts);
    expand(out, *facts->details ? "%d\n" : "", facts);
    expand(out, "Error_Path: %k\nOutput_Path: %l\n", facts);
}

static char *details_of(const struct job *job, enum mail_event event, const char *text)
{
    GString *details = g_string_new(text);

    if (event == MAIL_ENDED && job_get(job, JOB_EXIT_STATUS)) {
        g_string_append_printf(details, "%sExit_status=%s", details->len ? "\n" : "", job_get(job, JOB_EXIT_STATUS));
        add_resources(details, job, JOB_RESOURCES_USED, "", "\nresources_used.", "");
    }
    return g_string_free(details, FALSE);
}

char *letter_compose(const struct config *config, const struct job *job, enum mail_event event, const char *text)
{
    g_auto(GStrv) recipients = letter_recipients(config, job);
    g_autofree char *to = g_strjoinv(",", recipients);
    g_autofree char *details = details_of(job, event, text);
    const char *body = config_text(config, "mail_body_fmt");
    struct facts facts = {job, &occasions[event], details};
    GString *out = g_string_new(NULL);

    g_string_printf(out, "To: %s\nSubject: ", to);
    add_subject(out, config_text(config, "mail_subject_fmt"), &facts);
    g_string_append(out, "\nPrecedence: bulk\n\n");
    if (body)
        expand(out, body, &facts);
    else
        add_standard_body(out, &facts);
    /* To sendmail, a line with only a dot is the end. */
    g_string_replace(out, "\n.", "\n .", 0);
    return g_string_free(out, FALSE);
}
