#include "migrate/torque_job.h"
#include "admission/owner.h"
#include "admission/resources.h"
#include "admission/tasks.h"
#include "config/settings.h"
#include "config/value.h"
#include "error.h"
#include "migrate/job_values.h"
#include "sched/placement.h"

#include <arpa/inet.h>

/* Torque's numbers. Its states are those of enum job_state. */
enum { FLAG_HAS_SCRIPT = 0x20, FLAG_SUSPENDED = 0x200 };
enum {
    SUBSTATE_ARRIVING = 0,
    SUBSTATE_DEPENDENT = 22,
    SUBSTATE_SENT_TO_MOM = 40,
    SUBSTATE_RUNNING = 42,
    SUBSTATE_SUSPENDED = 43,
    SUBSTATE_ABORTED = 55,
    SUBSTATE_RERUN = 60,
    SUBSTATE_LAST_OF_RERUN = 63,
};

struct standing {
    int64_t state;
    int64_t substate;
    int64_t flags;
};

void torque_job_clear(struct torque_job *job)
{
    job_unref(job->draft);
    g_ptr_array_unref(job->remarks);
}

/* Torque's own book-keeping. */
static bool is_of_no_use(const char *name)
{
    return g_strv_contains(
        (const char *[]){"security", "reported", "pagg_id", "system_start_time", "req_information", NULL}, name);
}

static char *wire_value(enum job_attribute attribute, const char *value, bool is_binary)
{
    enum catalog_type type = job_attributes[attribute].type;

    if (attribute == JOB_HOLD_TYPES)
        return job_values_holds(value);
    if (type == CATALOG_LIST && is_binary)
        return job_values_join_lines(value);
    if (attribute == JOB_VARIABLES)
        return job_values_escape_variables(value);
    if (type == CATALOG_NUMBER && g_ascii_isalpha(*value)) {
        g_autofree char *flag = value_change(CATALOG_FLAG, NULL, ATTRIBUTE_SET, value);
        return flag ? g_strdup(value_flag(flag) ? "1" : "0") : NULL;
    }
    return value_change(type, NULL, ATTRIBUTE_SET, value);
}

static bool take_attribute(struct torque_job *job, const struct attribute *given, bool is_binary, GError **error)
{
    enum job_attribute attribute;

    if (!*given->value || is_of_no_use(given->name))
        return true;
    if (!job_attribute_find(span_of(given->name), &attribute) || attribute >= JOB_GROUPS ||
        (job_attributes[attribute].type == CATALOG_RESOURCES) != (given->resource != NULL)) {
        g_ptr_array_add(job->remarks, g_strdup_printf("had the attribute %.64s, which is left out", given->name));
        return true;
    }
    if (job_attributes[attribute].flags & JOB_DERIVED)
        return true;

    g_autofree char *value = wire_value(attribute, given->value, is_binary);
    if (!value || strlen(value) > DIS_MAX_STRING || span_of(given->resource).length > UINT8_MAX)
        return fail(error, "its %s has a value that cannot be right", given->name);
    job_set_field(job->draft, attribute, given->resource, value, given->op == ATTRIBUTE_DEFAULT);
    return true;
}

static bool take_identity(struct job *draft, const struct torque_file *file, GError **error)
{
    static const enum job_attribute needed[] = {JOB_NAME, JOB_OWNER, JOB_QUEUE, JOB_OUTPUT_PATH, JOB_ERROR_PATH};
    struct job_key key;
    struct span suffix;

    if (!job_id_parse(span_of(attribute_list_find(file->fields, "jobid")), &key, &suffix))
        return fail(error, "its jobid is missing or is not a job's");

    g_autofree char *suffix_text = span_copy(suffix);
    job_set_id(draft, key, suffix_text);
    job_set(draft, JOB_QUEUE, attribute_list_find(file->fields, "queue"));
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (!job_get(draft, needed[i]))
            return fail(error, "it has no %s", job_attributes[needed[i]].name.bytes);
    return true;
}

static void set_system_hold(struct job *draft, bool is_held)
{
    g_autoptr(GString) holds = g_string_new(is_held ? "s" : "");

    for (const char *letter = job_get(draft, JOB_HOLD_TYPES); letter && *letter; letter++)
        if (*letter == 'u' || *letter == 'o')
            g_string_append_c(holds, *letter);
    job_set(draft, JOB_HOLD_TYPES, holds->len ? holds->str : "n");
}

static void hold_because(struct torque_job *job, const char *reason)
{
    set_system_hold(job->draft, true);
    if (job->draft->phase != PHASE_NEW && phase_is_pending(job->draft->phase))
        job->draft->phase = PHASE_HELD;
    job_set(job->draft, JOB_COMMENT, "held when it was imported from Torque");
    g_ptr_array_add(job->remarks, g_strdup_printf("%s; they are held until `qrls -h s`", reason));
}

/* Torque may leave conditions in place after they are met. Its hold tells, but it puts none on an array's
 * template or on a job that is yet to be routed, which has no euser. */
static void take_dependencies(struct torque_job *job, struct standing standing)
{
    bool is_waiting =
        phase_is_pending(job->draft->phase) &&
        (strchr(span_of(job_get(job->draft, JOB_HOLD_TYPES)).bytes, 's') || standing.substate == SUBSTATE_DEPENDENT ||
         job->draft->key.index == JOB_WHOLE_ARRAY || !job_get(job->draft, JOB_EUSER));
    bool has_others = false;
    g_autofree char *conditions = job_values_conditions(job_get(job->draft, JOB_DEPEND), &has_others);

    job_set(job->draft, JOB_DEPEND, is_waiting ? conditions : NULL);
    if (conditions)
        set_system_hold(job->draft, false);
    if (has_others && is_waiting)
        hold_because(job, "had a kind of dependency that is not supported");
}

enum job_phase torque_job_pending_phase(const struct job *job)
{
    const char *holds = job_get(job, JOB_HOLD_TYPES);

    if ((holds && strpbrk(holds, "uos")) || job_flag(job, JOB_SLOT_HELD))
        return PHASE_HELD;
    return job_get(job, JOB_DEPEND) ? PHASE_DEPENDENT : PHASE_QUEUED;
}

/* Any pending phase is given as PHASE_QUEUED. */
static enum job_phase phase_of(struct standing standing)
{
    int64_t substate = standing.substate;

    if (standing.state == STATE_TRANSIT && substate == SUBSTATE_ARRIVING)
        return PHASE_NEW;
    if (standing.state == STATE_COMPLETE)
        return substate == SUBSTATE_ABORTED ? PHASE_ABORTED : PHASE_COMPLETE;
    if (standing.state == STATE_EXITING)
        return substate >= SUBSTATE_RERUN && substate <= SUBSTATE_LAST_OF_RERUN ? PHASE_QUEUED : PHASE_EXITING;
    if (standing.state != STATE_RUNNING || substate < SUBSTATE_SENT_TO_MOM)
        return PHASE_QUEUED;
    if (substate < SUBSTATE_RUNNING)
        return PHASE_STARTING;
    return substate == SUBSTATE_SUSPENDED || standing.flags & FLAG_SUSPENDED ? PHASE_SUSPENDED : PHASE_RUNNING;
}

static void take_placement(struct job *draft)
{
    struct placement placement = {0};

    if (!phase_is_pending(draft->phase) && job_get(draft, JOB_EXEC_HOST)) {
        placement =
            (struct placement){g_strdup(job_get(draft, JOB_EXEC_HOST)), g_strdup(job_get(draft, JOB_EXEC_PORT)),
                               g_strdup(job_get(draft, JOB_EXEC_GPUS)), g_strdup(job_get(draft, JOB_EXEC_MICS))};
        placement_gather(&placement);
    }
    job_set(draft, JOB_EXEC_HOST, placement.exec_host);
    job_set(draft, JOB_EXEC_PORT, placement.exec_port);
    job_set(draft, JOB_EXEC_GPUS, placement.exec_gpus);
    job_set(draft, JOB_EXEC_MICS, placement.exec_mics);
    placement_clear(&placement);
}

static void take_mom(struct job *draft, const struct torque_file *file, bool is_old)
{
    int64_t number = 0;
    char text[INET_ADDRSTRLEN];

    if (torque_file_number(file, "mom_address", INT32_MIN, UINT32_MAX, &number, NULL) && number != 0)
        job_set(draft, JOB_MOM_ADDRESS, inet_ntop(AF_INET, &(uint32_t){htonl((uint32_t)number)}, text, sizeof(text)));
    job_set(draft, JOB_MOM_IS_OLD, is_old ? "True" : NULL);
}

static void take_phase(struct torque_job *job, const struct torque_file *file, struct standing standing)
{
    struct job *draft = job->draft;

    draft->phase = phase_of(standing);
    take_dependencies(job, standing);
    if (phase_is_placed(draft->phase) && !job_get(draft, JOB_EXEC_HOST)) {
        draft->phase = PHASE_QUEUED;
        hold_because(job, "had started, but their files do not say where");
    }
    if (draft->phase == PHASE_QUEUED)
        draft->phase = torque_job_pending_phase(draft);
    if (draft->phase == PHASE_RUNNING && standing.substate == SUBSTATE_RERUN)
        job_set(draft, JOB_STOP, "rerun");
    if (draft->phase == PHASE_EXITING && !job_get(draft, JOB_EXIT_STATUS))
        job_set(draft, JOB_EXIT_STATUS, file->is_binary ? attribute_list_find(file->fields, "exit_status") : "0");
    if (phase_is_over(draft->phase) && !job_get(draft, JOB_COMP_TIME))
        job_set(draft, JOB_COMP_TIME, job_get(draft, JOB_MTIME));
}

bool torque_job_convert(struct torque_job *job, const struct torque_file *file, bool mom_is_old, GError **error)
{
    struct standing standing = {0};

    *job = (struct torque_job){.draft = job_new(), .remarks = g_ptr_array_new_with_free_func(g_free)};
    if (!torque_file_number(file, "state", 0, STATE_COUNT - 1, &standing.state, error) ||
        !torque_file_number(file, "substate", 0, INT32_MAX, &standing.substate, error) ||
        !torque_file_number(file, "server_flags", INT32_MIN, UINT32_MAX, &standing.flags, error))
        return false;
    for (guint i = 0; i < file->attributes->len; i++)
        if (!take_attribute(job, file->attributes->pdata[i], file->is_binary, error))
            return false;
    if (!take_identity(job->draft, file, error))
        return false;
    job->has_script = standing.flags & FLAG_HAS_SCRIPT;
    take_phase(job, file, standing);
    /* 6.1 saves an empty list if any value is not UTF-8. */
    if (phase_is_pending(job->draft->phase) &&
        g_strcmp0(attribute_list_find(file->attributes, "Variable_List"), "") == 0)
        hold_because(job, "have lost their environment in Torque's files");
    take_placement(job->draft);
    if (phase_is_placed(job->draft->phase))
        take_mom(job->draft, file, mom_is_old || file->is_binary);
    return true;
}

static bool translate_tasks(struct job *draft, const struct config *config)
{
    const char *request = job_get(draft, JOB_L_REQUEST);
    g_autoptr(GPtrArray) resources = attribute_list_new();
    bool is_done = !request || tasks_translate(request, resources, NULL);

    for (guint i = 0; is_done && i < resources->len; i++)
        is_done = resources_change(config, draft, resources->pdata[i], PRIVILEGE_USER, NULL);
    return is_done;
}

/* Torque saves no resource that came from a default. */
static void restore_resources(struct torque_job *job, const struct config *config, const struct settings *queue)
{
    struct job *draft = job->draft;
    bool is_pending = phase_is_pending(draft->phase), is_understood = !is_pending || translate_tasks(draft, config);

    /* These follow from `nodes`, and come after the defaults. */
    job_set_field(draft, JOB_RESOURCES, "nodect", NULL, false);
    job_set_field(draft, JOB_RESOURCES, "neednodes", NULL, false);
    if ((resources_add_defaults(config, draft, queue, NULL) && is_understood) || !is_pending)
        return;
    hold_because(job, "asked for nodes or tasks in a form that is not supported");
}

/* Torque decides whom a job runs as, and whether it may, only when the job reaches an execution queue. */
static void establish_user(struct torque_job *job, const struct config *config)
{
    struct job *draft = job->draft;
    g_autofree char *owner = span_copy(job_owner_name(draft));
    const char *at = strchr(job_get(draft, JOB_OWNER), '@');
    const char *const hosts[] = {at ? at + 1 : config_server(config)->name, NULL};

    if (owner_establish(config, &(struct client_identity){.user = owner, .host_names = hosts}, PRIVILEGE_USER, draft,
                        NULL))
        return;
    job_set(draft, JOB_EUSER, owner);
    if (phase_is_pending(draft->phase))
        hold_because(job, "were yet to be routed, and would be refused for their user or group");
}

void torque_job_complete(struct torque_job *job, const struct config *config, const struct settings *queue)
{
    if (!job_get(job->draft, JOB_EUSER))
        establish_user(job, config);
    restore_resources(job, config, queue);
}
