#include "engine/job_view.h"
#include "sched/placement.h"

void job_view_init(struct job_view *view, struct board_notes notes, time_t now)
{
    *view =
        (struct job_view){.notes = notes, .now = now, .value = g_string_new(NULL), .attributes = g_string_new(NULL)};
}

void job_view_clear(struct job_view *view)
{
    waits_unref(view->notes.waits);
    g_string_free(view->value, TRUE);
    g_string_free(view->attributes, TRUE);
}

static void put(struct job_view *view, enum job_attribute attribute, struct span resource, struct span value)
{
    attribute_write(view->attributes, &(struct attribute_view){job_attributes[attribute].name, resource, value, 0});
    view->attribute_count++;
}

static void put_field(struct job_view *view, const struct job_field *field)
{
    struct span resource = {job_field_resource(field), field->resource_length};

    /* As in Torque, it is the schedulers' own. */
    if (!view->is_operator && span_equal(resource, SPAN("neednodes")))
        return;
    put(view, field->attribute, resource, span_of(field->value));
}

/* Each of these appends an attribute that is not simply what is stored; `stored` may be NULL. */
typedef void value_writer(struct job_view *view, const struct posting *posting, const char *stored, GString *out);

static void show_state(struct job_view *view G_GNUC_UNUSED, const struct posting *posting,
                       const char *stored G_GNUC_UNUSED, GString *out)
{
    g_string_append_c(out, posting->letter);
}

static void show_substate(struct job_view *view G_GNUC_UNUSED, const struct posting *posting,
                          const char *stored G_GNUC_UNUSED, GString *out)
{
    span_append_number(out, (guint64)phases[posting->job->phase].substate);
}

static void join(GString *out, const char *first, const char *separator, const char *second)
{
    span_append(out, span_of(first));
    if (first && second)
        g_string_append(out, separator);
    span_append(out, span_of(second));
}

static void show_depend(struct job_view *view G_GNUC_UNUSED, const struct posting *posting, const char *stored,
                        GString *out)
{
    join(out, stored, ",", posting->live ? job_get(posting->live, JOB_DEPEND) : NULL);
}

static void show_comment(struct job_view *view, const struct posting *posting, const char *stored, GString *out)
{
    join(out, view->notes.waits ? waits_explain(view->notes.waits, posting->job) : NULL, "; ", stored);
}

static void show_holds(struct job_view *view G_GNUC_UNUSED, const struct posting *posting, const char *stored,
                       GString *out)
{
    size_t start = out->len;

    for (const char *letter = "soul"; *letter; letter++)
        if (job_has_hold(posting->job, *letter))
            g_string_append_c(out, *letter);
    if (out->len == start && stored)
        g_string_append_c(out, 'n');
}

/* The value is the port on which qsub waits, which only the mom need know. */
static void show_interactive(struct job_view *view G_GNUC_UNUSED, const struct posting *posting G_GNUC_UNUSED,
                             const char *stored, GString *out)
{
    if (stored)
        span_append(out, SPAN("True"));
}

static void show_exec_host(struct job_view *view, const struct posting *posting G_GNUC_UNUSED, const char *stored,
                           GString *out)
{
    if (stored && view->notes.list_each_slot)
        placement_show_slots(stored, out);
    else
        span_append(out, span_of(stored));
}

static void show_exec_port(struct job_view *view, const struct posting *posting, const char *stored, GString *out)
{
    if (stored && view->notes.list_each_slot)
        placement_show_ports(job_get(posting->job, JOB_EXEC_HOST), stored, out);
    else
        span_append(out, span_of(stored));
}

static void show_variables(struct job_view *view, const struct posting *posting, const char *stored G_GNUC_UNUSED,
                           GString *out)
{
    if (view->is_operator || span_equal(view->user, job_owner_name(posting->job)))
        job_show_variables(posting->job, out);
}

static void show_remaining(struct job_view *view, const struct posting *posting, const char *stored G_GNUC_UNUSED,
                           GString *out)
{
    const struct job *job = posting->job;
    int64_t limit = phase_holds_slots(job->phase) ? job_resource_seconds(job, "walltime") : 0;

    if (limit > 0)
        g_string_append_printf(out, "%" G_GINT64_FORMAT, limit - (view->now - job_number(job, JOB_START_TIME)));
}

static value_writer *const writers[JOB_ATTRIBUTE_COUNT] = {
    [JOB_STATE] = show_state,         [JOB_INTERACTIVE] = show_interactive,
    [JOB_DEPEND] = show_depend,       [JOB_EXEC_HOST] = show_exec_host,
    [JOB_EXEC_PORT] = show_exec_port, [JOB_HOLD_TYPES] = show_holds,
    [JOB_SUBSTATE] = show_substate,   [JOB_VARIABLES] = show_variables,
    [JOB_COMMENT] = show_comment,     [JOB_WALLTIME_REMAINING] = show_remaining,
};

static void put_live_usage(struct job_view *view, const struct job *live)
{
    for (unsigned i = 0; i < live->field_count && live->fields[i].attribute == JOB_RESOURCES_USED; i++)
        put_field(view, &live->fields[i]);
}

/* The job's fields of that attribute are `first` up to `end`. */
static void put_attribute(struct job_view *view, const struct posting *posting, enum job_attribute attribute,
                          const struct job_field *first, const struct job_field *end)
{
    if (writers[attribute]) {
        view->value->len = 0;
        writers[attribute](view, posting, first < end ? first->value : NULL, view->value);
        if (view->value->len)
            put(view, attribute, attribute == JOB_WALLTIME_REMAINING ? SPAN("Remaining") : SPAN(""),
                (struct span){view->value->str, view->value->len});
        return;
    }
    if (attribute == JOB_RESOURCES_USED && posting->live && job_has(posting->live, JOB_RESOURCES_USED)) {
        put_live_usage(view, posting->live);
        return;
    }
    for (; first < end; first++)
        put_field(view, first);
}

void job_view_write(struct job_view *view, const struct posting *posting, GString *out)
{
    const struct job *job = posting->job;
    const struct job_field *field = job->fields, *last = job->fields + job->field_count;

    view->attributes->len = view->attribute_count = 0;
    for (unsigned i = 0; i < view->wanted_count; i++) {
        enum job_attribute attribute = view->wanted[i];
        while (field < last && field->attribute < attribute)
            field++;

        const struct job_field *first = field;
        while (field < last && field->attribute == attribute)
            field++;
        if (first < field || writers[attribute] || attribute == JOB_RESOURCES_USED)
            put_attribute(view, posting, attribute, first, field);
    }
    batch_object_write(out, &(struct batch_object_head){BATCH_JOB, span_of(job->id), view->attribute_count});
    span_append(out, (struct span){view->attributes->str, view->attributes->len});
}
