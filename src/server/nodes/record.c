#include "nodes/record.h"
#include "error.h"

static const char *const power_names[] = {"Running", "Standby", "Suspend", "Sleep", "Hibernate", "Shutdown"};

const char *power_state_name(enum power_state power)
{
    return power_names[power];
}

bool power_state_parse(const char *name, enum power_state *power)
{
    for (size_t i = 0; i < G_N_ELEMENTS(power_names); i++) {
        if (g_ascii_strcasecmp(name, power_names[i]) == 0) {
            *power = i;
            return true;
        }
    }
    return false;
}

struct node_record *node_record_new(const char *name, const struct node_record *model)
{
    struct node_record *record = g_new0(struct node_record, 1);

    record->name = name_of(g_strdup(name));
    atomic_init(&record->references, 1);
    if (!model)
        return record;
    record->state = model->state;
    record->marked_by = g_strdup(model->marked_by);
    record->marked_at = model->marked_at;
    record->note = g_strdup(model->note);
    record->power = model->power;
    record->power_changed_at = model->power_changed_at;
    record->mac_address = g_strdup(model->mac_address);
    record->has_key = model->has_key;
    record->key_used = model->key_used;
    record->key = model->key;
    return record;
}

struct node_record *node_record_ref(struct node_record *record)
{
    if (record)
        record->references++;
    return record;
}

void node_record_unref(struct node_record *record)
{
    if (!record || --record->references > 0)
        return;
    g_free((char *)record->name.text);
    g_free(record->marked_by);
    g_free(record->note);
    g_free(record->mac_address);
    g_free(record);
}

bool node_record_is_blank(const struct node_record *record)
{
    return !record->state && !record->note && record->power == POWER_RUNNING && !record->has_key &&
           !record->mac_address;
}

bool node_record_shows_waking(const struct node_record *record, time_t reported_at)
{
    enum { GRACE_SECONDS = 30 }; /* a mom that was told to sleep may still get a report out */

    return record->power != POWER_RUNNING && reported_at > record->power_changed_at + GRACE_SECONDS;
}

bool node_record_holds_key(const struct node_record *record, const struct node_key *key)
{
    return record && record->has_key && memcmp(record->key.secret, key->secret, sizeof(key->secret)) == 0;
}

static void put_text(GPtrArray *attributes, const char *name, const char *text)
{
    if (text)
        attribute_list_add(attributes, name, NULL, text, ATTRIBUTE_SET);
}

static void put_number(GPtrArray *attributes, const char *name, gint64 number)
{
    g_autofree char *text = number ? g_strdup_printf("%" G_GINT64_FORMAT, number) : NULL;

    put_text(attributes, name, text);
}

static gint64 get_number(const GPtrArray *attributes, const char *name)
{
    const char *text = attribute_list_find(attributes, name);

    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

GPtrArray *node_record_to_attributes(const struct node_record *record)
{
    GPtrArray *attributes = attribute_list_new();
    g_autofree char *key = record->has_key ? node_key_format(&record->key) : NULL;

    put_text(attributes, "name", record->name.text);
    put_number(attributes, "state", record->state);
    put_text(attributes, "marked_by", record->marked_by);
    put_number(attributes, "marked_at", record->marked_at);
    put_text(attributes, "note", record->note);
    put_text(attributes, "power_state", power_state_name(record->power));
    put_number(attributes, "power_changed_at", record->power_changed_at);
    put_text(attributes, "mac_address", record->mac_address);
    put_text(attributes, "key", key);
    put_number(attributes, "key_used", record->key_used);
    return attributes;
}

struct node_record *node_record_from_attributes(const char *name, const GPtrArray *attributes, GError **error)
{
    const char *spelling = attribute_list_find(attributes, "name");
    const char *power = attribute_list_find(attributes, "power_state");
    const char *key = attribute_list_find(attributes, "key");
    struct node_record *record = node_record_new(spelling ? spelling : name, NULL);

    record->state = (unsigned)get_number(attributes, "state");
    record->marked_by = g_strdup(attribute_list_find(attributes, "marked_by"));
    record->marked_at = get_number(attributes, "marked_at");
    record->note = g_strdup(attribute_list_find(attributes, "note"));
    record->power_changed_at = get_number(attributes, "power_changed_at");
    record->mac_address = g_strdup(attribute_list_find(attributes, "mac_address"));
    record->has_key = key != NULL;
    record->key_used = get_number(attributes, "key_used");
    if (power && power_state_parse(power, &record->power) && (!key || node_key_parse(key, &record->key)))
        return record;
    fail(error, "the store's record of node %s is damaged", name);
    node_record_unref(record);
    return NULL;
}
