#include "nodefiles/definition.h"

#include "error.h"
#include "nodefiles/faults.h"
#include "nodefiles/keys.h"

#include <stdlib.h>

static bool is_text(const struct file_key *key)
{
    return key->type >= VALUE_COUNT_LIST;
}

#define FIELD(type, definition, key) G_STRUCT_MEMBER(type, definition, (key)->offset)

static unsigned get_number(const struct node_definition *definition, const struct file_key *key)
{
    if (key->type == VALUE_COUNT)
        return FIELD(unsigned, definition, key);
    return key->type == VALUE_PORT ? FIELD(uint16_t, definition, key) : FIELD(bool, definition, key);
}

static void put_number(struct node_definition *definition, const struct file_key *key, unsigned number)
{
    if (key->type == VALUE_COUNT)
        FIELD(unsigned, definition, key) = number;
    else if (key->type == VALUE_PORT)
        FIELD(uint16_t, definition, key) = (uint16_t)number;
    else
        FIELD(bool, definition, key) = number;
}

struct node_definition *node_definition_new(void)
{
    struct node_definition *definition = g_new0(struct node_definition, 1);

    atomic_init(&definition->references, 1);
    for (const struct file_key *key = file_keys; key < file_keys + FILE_KEY_COUNT; key++)
        if (!is_text(key))
            put_number(definition, key, key->usual);
    return definition;
}

struct node_definition *node_definition_copy(const struct node_definition *definition)
{
    struct node_definition *copy = node_definition_new();

    for (const struct file_key *key = file_keys; key < file_keys + FILE_KEY_COUNT; key++)
        if (is_text(key))
            FIELD(char *, copy, key) = g_strdup(FIELD(char *, definition, key));
        else
            put_number(copy, key, get_number(definition, key));
    return copy;
}

struct node_definition *node_definition_ref(struct node_definition *definition)
{
    atomic_fetch_add(&definition->references, 1);
    return definition;
}

void node_definition_unref(struct node_definition *definition)
{
    if (!definition || atomic_fetch_sub(&definition->references, 1) > 1)
        return;
    for (const struct file_key *key = file_keys; key < file_keys + FILE_KEY_COUNT; key++)
        if (is_text(key))
            g_free(FIELD(char *, definition, key));
    g_free(definition);
}

bool node_definition_equal(const struct node_definition *one, const struct node_definition *other)
{
    if (one == other)
        return true;
    for (const struct file_key *key = file_keys; key < file_keys + FILE_KEY_COUNT; key++)
        if (is_text(key) ? g_strcmp0(FIELD(char *, one, key), FIELD(char *, other, key)) != 0
                         : get_number(one, key) != get_number(other, key))
            return false;
    return true;
}

bool node_definition_has_key(const char *key)
{
    return file_key_find(span_of(key)) != NULL;
}

static bool set_number(struct node_definition *definition, const struct file_key *key, const char *value,
                       GError **error)
{
    unsigned number = key->usual;

    if (value && !file_key_read_number(key, value, &number, error))
        return false;
    put_number(definition, key, number);
    return true;
}

static bool set_text(struct node_definition *definition, const struct file_key *key, const char *value, GError **error)
{
    char *text = NULL;

    if (value && !file_key_read_text(key, value, &text, error))
        return false;
    g_free(FIELD(char *, definition, key));
    FIELD(char *, definition, key) = text;
    return true;
}

bool node_definition_set(struct node_definition *definition, const char *key, const char *value, GError **error)
{
    const struct file_key *found = file_key_find(span_of(key));

    if (!found)
        return fail(error, "unknown key %s", quoted(span_of(key)).text);
    return is_text(found) ? set_text(definition, found, value, error) : set_number(definition, found, value, error);
}

char *node_definition_get(const struct node_definition *definition, const char *key)
{
    const struct file_key *found = file_key_find(span_of(key));

    if (!found)
        return NULL;
    if (is_text(found))
        return g_strdup(FIELD(char *, definition, found));

    unsigned number = get_number(definition, found);
    if (number == found->usual)
        return NULL;
    return found->type == VALUE_STATE ? g_strdup("offline") : g_strdup_printf("%u", number);
}

static bool check_board_list(const char *key, const char *list, unsigned board_count, GError **error)
{
    unsigned length = list != NULL;

    for (const char *at = list; at && *at; at++)
        length += *at == ',';
    if (length <= board_count)
        return true;
    if (board_count == 0)
        return fail(error, "%s needs num_node_boards as well", key);
    return fail(error, "%s has %u numbers, but num_node_boards is %u", key, length, board_count);
}

bool node_definition_check(const struct node_definition *definition, GError **error)
{
    if (!definition->board_slots && definition->np < definition->board_count)
        return fail(error, "np=%u leaves no slot for each of num_node_boards=%u", definition->np,
                    definition->board_count);
    return check_board_list("numa_board_str", definition->board_slots, definition->board_count, error) &&
           check_board_list("numa_gpu_node_str", definition->board_gpus, definition->board_count, error);
}

/* As in Torque: a list overrides the total, its last number serves the boards beyond it, and a remainder is unused. */
static unsigned board_share(const char *list, unsigned total, unsigned board_count, unsigned board)
{
    if (!list)
        return total / MAX(board_count, 1);
    for (const char *comma; board > 0 && (comma = strchr(list, ',')); board--)
        list = comma + 1;
    return (unsigned)strtoul(list, NULL, 10);
}

unsigned node_definition_board_slots(const struct node_definition *definition, unsigned board)
{
    return board_share(definition->board_slots, definition->np, definition->board_count, board);
}

unsigned node_definition_board_gpus(const struct node_definition *definition, unsigned board)
{
    return board_share(definition->board_gpus, definition->gpus, definition->board_count, board);
}

bool node_name_check(const char *name, GError **error)
{
    const char *at = name;
    bool all_digits = true;

    for (; g_ascii_isalnum(*at) || *at == '-' || *at == '.' || *at == '_'; at++)
        all_digits = all_digits && g_ascii_isdigit(*at);
    if (*at)
        return fail(error, "the node name %s holds %s; it can have letters, digits and -._", quoted(span_of(name)).text,
                    quoted((struct span){at, 1}).text);
    if (!g_ascii_isalnum(*name))
        return fail(error, "the node name %s does not start with a letter or digit", quoted(span_of(name)).text);
    if (at - name > NODE_MAX_NAME)
        return fail(error, "the node name %s is longer than %d bytes", quoted(span_of(name)).text, NODE_MAX_NAME);
    return !all_digits || fail(error, "the node name %s is only digits", quoted(span_of(name)).text);
}

char *member_list_change(const char *list, const char *others, bool adds)
{
    g_autofree char *both = g_strconcat(list ? list : "", ",", adds ? others : NULL, NULL);
    g_auto(GStrv) members = g_strsplit(both, ",", -1);
    g_auto(GStrv) removed = g_strsplit(adds || !others ? "" : others, ",", -1);
    g_autoptr(GHashTable) left_out = g_hash_table_new(g_str_hash, g_str_equal);
    GString *changed = g_string_new(NULL);

    for (char **each = removed; *each; each++)
        g_hash_table_add(left_out, g_strstrip(*each));
    for (char **each = members; *each; each++)
        if (*g_strstrip(*each) && g_hash_table_add(left_out, *each))
            g_string_append_printf(changed, "%s%s", changed->len ? "," : "", *each);
    return g_string_free(changed, FALSE);
}
