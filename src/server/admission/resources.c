#include "admission/resources.h"

#include "admission/given.h"
#include "config/list.h"
#include "config/settings.h"
#include "config/value.h"
#include "error.h"
#include "sched/node_spec.h"

/* Each of these says how many slots a job wants, so a job that has one gets none of the others by default. */
static const char *const slot_requests[] = {"nodes", "procs", "ncpus", "size", NULL};

enum catalog_type resource_type(const char *name)
{
    const struct catalog_entry *known = catalog_resource(name);

    return known ? known->type : CATALOG_TEXT;
}

bool resource_exists(const struct config *config, const char *name)
{
    return name && (catalog_resource(name) || list_has(config_text(config, "extra_resc"), name));
}

static bool is_unlimited(enum catalog_type type, const char *value)
{
    return (type == CATALOG_DURATION || type == CATALOG_SIZE) && value_compare(type, value, "0") == 0;
}

bool resource_exceeds(const char *name, const char *value, const char *limit)
{
    enum catalog_type type = resource_type(name);

    return value_compare(type, value, limit) > 0 || (is_unlimited(type, value) && !is_unlimited(type, limit));
}

static void set_resource(struct job *draft, const char *name, const char *value, bool is_default)
{
    job_set_field(draft, JOB_RESOURCES, name, value, is_default);
}

static bool may_ask_for(const char *name, enum privilege privilege)
{
    const struct catalog_entry *known = catalog_resource(name);

    if (!known || known->writer == CATALOG_USER)
        return true;
    return known->writer != CATALOG_READ_ONLY &&
           privilege >= (known->writer == CATALOG_MANAGER ? PRIVILEGE_MANAGER : PRIVILEGE_OPERATOR);
}

static bool put(struct job *draft, const struct attribute *given, GError **error)
{
    const char *name = given->resource;
    enum catalog_type type = resource_type(name);
    enum attribute_op op = value_operation(given->op);
    g_autofree char *value = value_change(type, job_resource(draft, name), op, given->value);
    unsigned nodes, slots;

    if (!value || (type == CATALOG_TEXT && op != ATTRIBUTE_SET))
        return refuse_attribute(error, PBSE_BADATVAL, given->name, name);
    if (!text_is_word(value))
        return refuse_given(error, given, "it has a blank or a control character");
    if (type == CATALOG_NUMBER && !g_str_equal(name, "nice") && (*value == '-' || value_number(value) > INT_MAX))
        return refuse_given(error, given, "it must be from 0 to 2147483647");
    if (type == CATALOG_DURATION && value_compare(type, value, "4294967295") > 0)
        return refuse_given(error, given, "it must be less than 136 years");
    if (g_str_equal(name, "nodes") && !node_spec_count(value, &nodes, &slots, error))
        return false;
    set_resource(draft, name, value, false);
    return true;
}

/* ncpus=4:gpus=2 is two resources. */
static bool put_cpus_and_gpus(struct job *draft, const struct attribute *given, GError **error)
{
    g_auto(GStrv) counts = g_strsplit(given->value, ":gpus=", 2);

    return (!counts[1] || put(draft, &(struct attribute){given->name, (char *)"gpus", counts[1], given->op}, error)) &&
           put(draft, &(struct attribute){given->name, given->resource, counts[0], given->op}, error);
}

/* The job's own request for slots takes the place of a default one, and `nodes` takes along what followed from it. */
static void make_way_for_slots(struct job *draft, const char *name)
{
    for (const char *const *other = slot_requests; *other; other++) {
        const struct job_field *field = job_find(draft, JOB_RESOURCES, *other);
        bool is_replaced = g_str_equal(*other, name), is_dropped = !is_replaced && field && field->is_default;

        if (is_dropped)
            set_resource(draft, *other, NULL, false);
        if ((is_replaced || is_dropped) && g_str_equal(*other, "nodes")) {
            set_resource(draft, "nodect", NULL, false);
            set_resource(draft, "neednodes", NULL, false);
        }
    }
}

bool resources_change(const struct config *config, struct job *draft, const struct attribute *given,
                      enum privilege privilege, GError **error)
{
    const char *name = given->resource;

    if (!resource_exists(config, name))
        return refuse_attribute(error, PBSE_UNKRESC, given->name, name);
    if (!may_ask_for(name, privilege))
        return refuse_attribute(error, PBSE_ATTRRO, given->name, name);
    if (g_strv_contains(slot_requests, name))
        make_way_for_slots(draft, name);
    if (*given->value)
        return g_str_equal(name, "ncpus") ? put_cpus_and_gpus(draft, given, error) : put(draft, given, error);
    if (value_operation(given->op) == ATTRIBUTE_SET)
        set_resource(draft, name, NULL, false);
    return true;
}

static bool asks_for_slots(const struct job *job)
{
    for (const char *const *name = slot_requests; *name; name++)
        if (job_resource(job, *name))
            return true;
    return false;
}

static void add_defaults_of(struct job *draft, const struct settings *settings)
{
    bool has_slots = asks_for_slots(draft);

    for (guint i = 0; i < settings->attributes->len; i++) {
        const struct attribute *each = settings->attributes->pdata[i];

        if (g_str_equal(each->name, "resources_default") && !job_resource(draft, each->resource) &&
            !(has_slots && g_strv_contains(slot_requests, each->resource)))
            set_resource(draft, each->resource, each->value, true);
    }
}

static void add_required_features(struct job *draft, const struct settings *queue)
{
    const char *required = settings_get(queue, "features_required", NULL);
    const struct job_field *own = job_find(draft, JOB_RESOURCES, "feature");

    if (!required)
        return;

    g_autofree char *others = list_change(CATALOG_LIST, false, own ? own->value : NULL, ATTRIBUTE_DECREASE, required);
    g_autofree char *all = list_change(CATALOG_LIST, false, others, ATTRIBUTE_APPEND, required);
    set_resource(draft, "feature", all, !own || own->is_default);
}

/* A neednodes that a scheduler has set stays until `nodes` changes. */
static bool follow_nodes(struct job *draft, GError **error)
{
    unsigned nodes, slots;
    char count[16];

    set_resource(draft, "procct", NULL, false);
    const struct job_field *field = job_find(draft, JOB_RESOURCES, "nodes");
    if (!field)
        return true;

    struct job_field spec = *field;
    if (!node_spec_count(spec.value, &nodes, &slots, error))
        return false;
    g_snprintf(count, sizeof(count), "%u", nodes);
    set_resource(draft, "nodect", count, spec.is_default);
    field = job_find(draft, JOB_RESOURCES, "neednodes");
    if (!field || field->is_default)
        set_resource(draft, "neednodes", spec.value, spec.is_default);
    return true;
}

bool resources_add_defaults(const struct config *config, struct job *draft, const struct settings *queue,
                            GError **error)
{
    if (!follow_nodes(draft, error))
        return false;
    add_defaults_of(draft, queue);
    add_defaults_of(draft, config_server(config));
    add_required_features(draft, queue);
    return follow_nodes(draft, error);
}

void resources_drop_defaults(struct job *draft)
{
    for (unsigned i = draft->field_count; i-- > 0;)
        if (draft->fields[i].attribute == JOB_RESOURCES && draft->fields[i].is_default)
            set_resource(draft, job_field_resource(&draft->fields[i]), NULL, false);
}

/* What the job counts for against a limit on `name`, or NULL if that limit does not apply to it. As in Torque, the
 * default of a routing queue can keep a job below a minimum, but not above a maximum. */
static char *demand_of(const struct job *job, const char *name, bool is_most)
{
    const struct job_field *field = job_find(job, JOB_RESOURCES, name);
    const char *spec = job_resource(job, "nodes");
    unsigned nodes = 0, slots = 0;

    if (g_str_equal(name, "neednodes"))
        return NULL;
    if (!list_has("nodes,nodect,procct", name))
        return field && !(field->is_default && is_most) ? g_strdup(field->value) : NULL;
    if (spec)
        node_spec_count(spec, &nodes, &slots, NULL);
    if (g_str_equal(name, "procct"))
        return g_strdup_printf("%ld", MAX(1, slots + value_number(job_resource(job, "procs"))));
    return spec ? g_strdup_printf("%u", nodes) : NULL;
}

static bool breaks_limit(const struct attribute *limit, const char *demand, bool is_most)
{
    unsigned nodes, slots;

    if (!g_str_equal(limit->resource, "nodes"))
        return is_most ? resource_exceeds(limit->resource, demand, limit->value)
                       : value_compare(resource_type(limit->resource), demand, limit->value) < 0;
    return node_spec_count(limit->value, &nodes, &slots, NULL) &&
           (is_most ? value_number(demand) > nodes : value_number(demand) < nodes);
}

/* A limit of the server holds only where the queue has none of its own. */
static bool check_limits_of(const struct job *job, const struct settings *settings, const struct settings *queue,
                            bool is_most, GError **error)
{
    for (guint i = 0; i < settings->attributes->len; i++) {
        const struct attribute *limit = settings->attributes->pdata[i];

        if (!g_str_equal(limit->name, is_most ? "resources_max" : "resources_min") ||
            (settings != queue && settings_get(queue, limit->name, limit->resource)))
            continue;

        g_autofree char *demand = demand_of(job, limit->resource, is_most);
        if (demand && breaks_limit(limit, demand, is_most))
            return refuse_because(error, PBSE_EXCQRESC, "%s satisfy %s %s %s requirement",
                                  is_most ? "cannot" : "Cannot", settings == queue ? "queue" : "server",
                                  is_most ? "max" : "min", limit->resource);
    }
    return true;
}

bool resources_check_limits(const struct config *config, const struct job *job, const struct settings *queue,
                            GError **error)
{
    return check_limits_of(job, queue, queue, false, error) && check_limits_of(job, queue, queue, true, error) &&
           check_limits_of(job, config_server(config), queue, true, error);
}
