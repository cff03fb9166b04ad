#include "nodefiles/keys.h"

#include "error.h"
#include "is.h"
#include "nodefiles/definition.h"
#include "nodefiles/faults.h"

#include <time.h>

#define AT(field) offsetof(struct node_definition, field)

const struct file_key file_keys[FILE_KEY_COUNT] = {
    {"np", AT(np), VALUE_COUNT, .least = 1, .most = NODE_MAX_SLOTS, .usual = 1, .shapes_boards = true},
    {"gpus", AT(gpus), VALUE_COUNT, .most = NODE_MAX_CARDS},
    {"mics", AT(mics), VALUE_COUNT, .most = NODE_MAX_CARDS},
    {"num_node_boards", AT(board_count), VALUE_COUNT, .most = NODE_MAX_BOARDS, .shapes_boards = true},
    {"numa_board_str", AT(board_slots), VALUE_COUNT_LIST, .least = 1, .most = NODE_MAX_SLOTS, .shapes_boards = true},
    {"mom_service_port", AT(service_port), VALUE_PORT, .least = 1, .most = UINT16_MAX, .usual = IS_SERVICE_PORT},
    {"mom_manager_port", AT(manager_port), VALUE_PORT, .least = 1, .most = UINT16_MAX, .usual = IS_MANAGER_PORT},
    {"numa_gpu_node_str", AT(board_gpus), VALUE_COUNT_LIST, .most = NODE_MAX_CARDS, .shapes_boards = true},
    {"TTL", AT(ttl), VALUE_TIME, .most = NODE_MAX_NOTE},
    {"acl", AT(acl), VALUE_TEXT, .most = NODE_MAX_NOTE},
    {"requestid", AT(request_id), VALUE_TEXT, .most = NODE_MAX_NOTE},
    {"state", AT(offline), VALUE_STATE, .most = 1},
    {"note", AT(note), VALUE_TEXT, .most = NODE_MAX_NOTE},
    {"properties", AT(properties), VALUE_PROPERTIES, .most = NODE_MAX_PROPERTIES},
};

static bool is_named(const struct file_key *key, struct span name)
{
    return strlen(key->name) == name.length && g_ascii_strncasecmp(key->name, name.bytes, name.length) == 0;
}

const struct file_key *file_key_find(struct span name)
{
    for (size_t i = 0; i < FILE_KEY_COUNT; i++)
        if (is_named(&file_keys[i], name))
            return &file_keys[i];
    return NULL;
}

static bool read_count(const struct file_key *key, const char *value, unsigned *number, GError **error)
{
    guint64 count = 0;

    if (!g_ascii_string_to_unsigned(value, 10, key->least, key->most, &count, NULL))
        return fail(error, "%s needs a whole number from %u to %u, not %s", key->name, key->least, key->most,
                    quoted(span_of(value)).text);
    *number = (unsigned)count;
    return true;
}

/* Every node is down until it reports, so "down" adds nothing. */
static bool read_state(const char *value, unsigned *offline, GError **error)
{
    static const char *const states[] = {"free", "down", "offline", "down,offline", "offline,down", NULL};
    g_autofree char *state = g_ascii_strdown(value, -1);

    if (!g_strv_contains(states, state))
        return fail(error, "state needs offline, down or free, not %s", quoted(span_of(value)).text);
    *offline = strstr(state, "offline") != NULL;
    return true;
}

bool file_key_read_number(const struct file_key *key, const char *value, unsigned *number, GError **error)
{
    return key->type == VALUE_STATE ? read_state(value, number, error) : read_count(key, value, number, error);
}

static bool read_count_list(const struct file_key *key, const char *value, GString *out, GError **error)
{
    g_auto(GStrv) items = g_strsplit(value, ",", NODE_MAX_BOARDS + 1);

    if (g_strv_length(items) > NODE_MAX_BOARDS)
        return fail(error, "%s has more than %d numbers", key->name, NODE_MAX_BOARDS);
    for (char **item = items; *item; item++) {
        unsigned count = 0;
        if (!read_count(key, *item, &count, error))
            return false;
        g_string_append_printf(out, "%s%u", out->len ? "," : "", count);
    }
    return true;
}

static bool read_plain_text(const struct file_key *key, const char *value, GString *out, GError **error)
{
    if (strlen(value) > key->most)
        return fail(error, "%s is longer than %u bytes", key->name, key->most);
    for (const char *at = value; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\t')
            return fail(error, "%s holds a control character: %s", key->name, quoted(span_of(value)).text);
    g_string_append(out, value);
    return true;
}

/* Torque also refuses a time that has passed, but a good file must not go bad by lying there. */
static bool read_time(const struct file_key *key, const char *value, GString *out, GError **error)
{
    if (!*value || strcmp(value, "0") == 0)
        return true;

    struct tm time = {0};
    const char *end = strptime(value, "%Y-%m-%dT%H:%M:%S%z", &time);
    if (!end || *end || strpbrk(value, " \t"))
        return fail(error, "%s needs a time such as 2040-12-31T18:00:00Z or 2040-12-31T18:00:00-0600, not %s",
                    key->name, quoted(span_of(value)).text);
    return read_plain_text(key, value, out, error);
}

static bool check_property(const char *property, GError **error)
{
    for (const char *at = property; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("-._[]", *at))
            return fail(error, "the property %s holds %s; it can have letters, digits and -._[]%s",
                        quoted(span_of(property)).text, quoted((struct span){at, 1}).text,
                        *at == '#' ? ", and a comment needs a blank before it" : "");
    return true;
}

static bool is_listed(const char *list, const char *item)
{
    size_t length = strlen(item);

    for (const char *at = list; (at = strstr(at, item)); at = strchrnul(at, ','))
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

static bool read_properties(const struct file_key *key, const char *value, GString *out, GError **error)
{
    if (strlen(value) > key->most)
        return fail(error, "the properties are longer than %u bytes", key->most);

    g_autofree char *items = g_strdup(value);
    for (char *rest = items, *item; (item = strsep(&rest, ","));) {
        if (!check_property(g_strstrip(item), error))
            return false;
        if (*item && !is_listed(out->str, item))
            g_string_append(g_string_append(out, out->len ? "," : ""), item);
    }
    return true;
}

bool file_key_read_text(const struct file_key *key, const char *value, char **text, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool read = key->type == VALUE_COUNT_LIST   ? read_count_list(key, value, out, error)
                : key->type == VALUE_TIME       ? read_time(key, value, out, error)
                : key->type == VALUE_PROPERTIES ? read_properties(key, value, out, error)
                                                : read_plain_text(key, value, out, error);

    *text = read && out->len ? g_strdup(out->str) : NULL;
    return read;
}
