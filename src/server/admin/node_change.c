#include "admin/node_change.h"
#include "catalog.h"
#include "config/access.h"
#include "error.h"
#include "nodes/state_text.h"

static bool is_addition(const struct attribute *attribute)
{
    return attribute->op == ATTRIBUTE_INCREASE || attribute->op == ATTRIBUTE_APPEND;
}

static bool refuse_value(GError **error, const char *name, const char *cause)
{
    g_set_error(error, PBS_ERROR, PBSE_BADNDATVAL, "%s %s MSG=%s", pbs_code_text(PBSE_BADNDATVAL), name, cause);
    return false;
}

static bool parse_state(struct node_change *change, const struct attribute *attribute, GError **error)
{
    unsigned bits;

    if (!state_parse(attribute->value, &bits, error))
        return false;
    if (attribute->op != ATTRIBUTE_SET && bits == 0)
        return refuse_value(error, "state", "free cannot be added or taken away");
    change->changes_state = true;
    if (attribute->op == ATTRIBUTE_SET) {
        change->state_clear = ~0U;
        change->state_set = bits;
    } else if (is_addition(attribute)) {
        change->state_set |= bits;
    } else {
        change->state_clear |= bits;
        change->state_set &= ~bits;
    }
    return true;
}

static bool parse_note(struct node_change *change, const struct attribute *attribute, GError **error)
{
    change->note = attribute;
    if (attribute->op == ATTRIBUTE_DECREASE)
        return refuse_value(error, "note", "a note can be set or added to");
    return !strpbrk(attribute->value, "\r\n") || refuse_value(error, "note", "a note is one line");
}

static bool parse_key(struct node_change *change, const struct admin_request *request, const char *value,
                      GError **error)
{
    if (!access_require(request->privilege, PRIVILEGE_MANAGER, error))
        return false;
    if (strcmp(value, "revoke") == 0) {
        change->key = KEY_REVOKE;
        return true;
    }
    if (strcmp(value, "issue") != 0)
        return refuse_value(error, BATCH_MOM_KEY, "it is issue or revoke");
    change->key = KEY_ISSUE;
    return request->is_local ||
           refuse_because(error, PBSE_PERM, "a key is issued only on the server's host, through its Unix socket");
}

/* What only a mom's report decides. `print node` writes these, and its output must load. */
static bool is_reported(const char *name)
{
    return g_str_has_suffix(name, "status") || g_str_has_prefix(name, "total_") || g_str_has_prefix(name, "dedicated_");
}

static bool parse_attribute(struct node_change *change, const struct admin_request *request,
                            struct attribute *attribute, GError **error)
{
    const struct catalog_entry *entry = catalog_attribute(BATCH_NODE, attribute->name);

    if (strcmp(attribute->name, BATCH_MOM_KEY) == 0)
        return parse_key(change, request, attribute->value, error);
    if (!entry || attribute->resource)
        return refuse_attribute(error, PBSE_NOATTR, attribute->name, attribute->resource);
    if (entry->writer == CATALOG_READ_ONLY ||
        (entry->writer == CATALOG_MANAGER && request->privilege < PRIVILEGE_MANAGER))
        return refuse_attribute(error, PBSE_ATTRRO, attribute->name, NULL);
    if (attribute->op != ATTRIBUTE_SET && attribute->op != ATTRIBUTE_DECREASE && !is_addition(attribute))
        return refuse_value(error, entry->name, "the operator is not =, += or -=");

    if (strcmp(entry->name, "state") == 0)
        return parse_state(change, attribute, error);
    if (strcmp(entry->name, "note") == 0)
        return parse_note(change, attribute, error);
    if (strcmp(entry->name, "power_state") == 0) {
        change->changes_power = true;
        return power_state_parse(attribute->value, &change->power) ||
               refuse_value(error, entry->name, "it is Running, Standby, Suspend, Sleep, Hibernate or Shutdown");
    }
    if (strcmp(entry->name, "ntype") == 0)
        return g_ascii_strcasecmp(attribute->value, "cluster") == 0 ||
               refuse_value(error, entry->name, "the only type is cluster");
    if (is_reported(entry->name))
        return true;
    g_ptr_array_add(change->definition_attributes, attribute);
    change->sets_values |= attribute->op == ATTRIBUTE_SET;
    change->changes_slots |= strcmp(entry->name, "np") == 0;
    return true;
}

bool node_change_parse(struct node_change *change, const struct admin_request *request, GError **error)
{
    const GPtrArray *attributes = request->batch->attributes;

    *change = (struct node_change){.definition_attributes = g_ptr_array_new()};
    for (guint i = 0; i < attributes->len; i++)
        if (!parse_attribute(change, request, attributes->pdata[i], error))
            return false;
    return true;
}

void node_change_clear(struct node_change *change)
{
    g_ptr_array_unref(change->definition_attributes);
}

static char *combine_numbers(const struct node_definition *definition, const char *key,
                             const struct attribute *attribute)
{
    const unsigned *old = strcmp(key, "np") == 0     ? &definition->np
                          : strcmp(key, "gpus") == 0 ? &definition->gpus
                          : strcmp(key, "mics") == 0 ? &definition->mics
                                                     : NULL;
    gint64 amount;

    if (!old || !g_ascii_string_to_signed(attribute->value, 10, 0, G_MAXINT32, &amount, NULL))
        return NULL;
    return g_strdup_printf("%" G_GINT64_FORMAT, *old + (is_addition(attribute) ? amount : -amount));
}

static bool apply_attribute(struct node_definition *definition, const struct attribute *attribute, GError **error)
{
    const char *key = catalog_attribute(BATCH_NODE, attribute->name)->name;
    g_autofree char *old = node_definition_get(definition, key);
    g_autofree char *value = NULL;
    g_autoptr(GError) cause = NULL;

    if (strcmp(key, "properties") == 0 || strcmp(key, "acl") == 0)
        value = member_list_change(attribute->op == ATTRIBUTE_SET ? NULL : old, attribute->value,
                                   attribute->op != ATTRIBUTE_DECREASE);
    else
        value =
            attribute->op == ATTRIBUTE_SET ? g_strdup(attribute->value) : combine_numbers(definition, key, attribute);
    if (!value)
        return refuse_value(error, key, "only a list, or a number of slots or cards, can be added or taken away");
    return node_definition_set(definition, key, *value ? value : NULL, &cause) ||
           refuse_value(error, key, cause->message);
}

bool node_change_define(const struct node_change *change, struct node_definition *definition, GError **error)
{
    g_autoptr(GError) cause = NULL;

    for (guint i = 0; i < change->definition_attributes->len; i++)
        if (!apply_attribute(definition, change->definition_attributes->pdata[i], error))
            return false;
    return node_definition_check(definition, &cause) || refuse_value(error, "the node", cause->message);
}
