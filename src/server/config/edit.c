#include "config/edit.h"

#include "config/list.h"
#include "config/rules.h"
#include "config/value.h"
#include "error.h"

/* What a change names. */
struct target {
    const struct catalog_entry *attribute;
    const char *resource; /* NULL for the attribute as a whole */
    enum catalog_type type;
    enum catalog_writer writer;
};

static bool find_task_limit(struct target *target)
{
    bool is_size = list_has("memory,swap,disk", target->resource);

    target->type = is_size ? CATALOG_SIZE : CATALOG_NUMBER;
    return is_size || list_has("lprocs,node,socket,numanode,core,thread", target->resource);
}

static bool find_resource(struct target *target, const struct settings *server)
{
    if (target->attribute->type == CATALOG_TASK_LIMITS)
        return find_task_limit(target);

    const struct catalog_entry *known = catalog_resource(target->resource);
    target->type = known ? known->type : CATALOG_TEXT;
    if (g_str_equal(target->attribute->name, "resources_cost"))
        target->type = CATALOG_NUMBER;
    if (known)
        target->writer = MAX(target->writer, known->writer);
    return known || list_has(settings_get(server, "extra_resc", NULL), target->resource);
}

static bool may_write(enum privilege privilege, enum catalog_writer writer)
{
    return writer != CATALOG_READ_ONLY &&
           privilege >= (writer == CATALOG_MANAGER ? PRIVILEGE_MANAGER : PRIVILEGE_OPERATOR);
}

/* As in Torque, a resource is ignored on an attribute that has none. One that has left `extra_resc` can still be
 * unset. */
static enum pbs_code find_target(struct target *target, const struct settings *settings, const struct settings *server,
                                 const struct attribute *change, bool unsetting, enum privilege privilege)
{
    const struct catalog_entry *attribute = catalog_attribute(settings->kind, change->name);

    if (!attribute)
        return PBSE_NOATTR;
    if (!may_write(privilege, attribute->writer))
        return PBSE_ATTRRO;
    *target = (struct target){attribute, NULL, attribute->type, attribute->writer};
    if (!catalog_has_resources(attribute) || (unsetting && !change->resource))
        return PBSE_NONE;

    target->resource = change->resource;
    if (!target->resource)
        return PBSE_UNKRESC;
    if (!find_resource(target, server) && !(unsetting && settings_get(settings, attribute->name, target->resource)))
        return PBSE_UNKRESC;
    return may_write(privilege, target->writer) ? PBSE_NONE : PBSE_ATTRRO;
}

static bool forbids_repeats(const struct catalog_entry *attribute)
{
    return attribute->type != CATALOG_LIST || g_str_equal(attribute->name, "disallowed_types");
}

static bool set(struct settings *settings, const struct target *target, const struct attribute *change, GError **error)
{
    const char *name = target->attribute->name, *old = settings_get(settings, name, target->resource);
    enum attribute_op op = value_operation(change->op);
    bool is_list = catalog_is_list(target->attribute);

    if (!*change->value) {
        if (op == ATTRIBUTE_SET)
            settings_put(settings, name, target->resource, "");
        return true;
    }

    g_autofree char *value = is_list
                                 ? list_change(target->type, forbids_repeats(target->attribute), old, op, change->value)
                                 : value_change(target->type, old, op, change->value);
    if (!value)
        return refuse_attribute(error, is_list ? PBSE_DUPLIST : PBSE_BADATVAL, change->name, change->resource);
    if (*value && !rules_check_value(target->attribute, target->resource, &value, error))
        return false;
    settings_put(settings, name, target->resource, value);
    return true;
}

static void unset(struct settings *settings, const struct target *target)
{
    if (target->resource)
        settings_put(settings, target->attribute->name, target->resource, "");
    else
        settings_remove(settings, target->attribute->name);
}

bool edit_settings(struct settings *settings, const struct settings *server, const struct batch_request *request,
                   enum privilege privilege, GError **error)
{
    bool unsetting = request->command == BATCH_UNSET;

    for (guint i = 0; request->attributes && i < request->attributes->len; i++) {
        const struct attribute *change = request->attributes->pdata[i];
        struct target target;
        enum pbs_code fault = find_target(&target, settings, server, change, unsetting, privilege);

        if (fault != PBSE_NONE)
            return refuse_attribute(error, fault, change->name, change->resource);
        if (unsetting)
            unset(settings, &target);
        else if (!set(settings, &target, change, error))
            return false;
    }
    return settings->kind != BATCH_QUEUE || rules_check_queue(settings, request->attributes, error);
}
