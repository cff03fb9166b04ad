#include "command.h"
#include "catalog.h"
#include "error.h"

#define BLANKS " \t\n\v\f\r"

struct parser {
    const char *text;
    const char *at;
    GError **error;
};

const char *object_word(enum batch_object object)
{
    return object == BATCH_SERVER ? "server" : object == BATCH_QUEUE ? "queue" : "node";
}

const char *object_title(enum batch_object object)
{
    return object == BATCH_SERVER ? "Server" : object == BATCH_QUEUE ? "Queue" : "Node";
}

static void target_free(gpointer data)
{
    struct target *target = data;

    g_free(target->name);
    g_free(target->server);
    g_free(target);
}

GPtrArray *target_list_new(void)
{
    return g_ptr_array_new_with_free_func(target_free);
}

void target_list_add(GPtrArray *list, const char *name, const char *server)
{
    struct target *target = g_new(struct target, 1);

    *target = (struct target){g_strdup(name), g_strdup(server)};
    g_ptr_array_add(list, target);
}

/* Shows the command, with a caret under `place`. */
static bool fail_at(const struct parser *parser, const char *place, const char *message)
{
    return fail(parser->error, "%s\n%s\n%*s^", message, parser->text, (int)(place - parser->text), "");
}

static bool fail_in_attributes(const struct parser *parser, const char *place)
{
    return fail_at(parser, place, "Syntax error - cannot locate attribute");
}

static const char *after_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static size_t operator_length(const char *text)
{
    return *text == '=' ? 1 : (*text == '+' || *text == '-') && text[1] == '=' ? 2 : 0;
}

/* Takes text up to a blank, an operator or one of `stops`. */
static struct span take_until(struct parser *parser, const char *stops)
{
    const char *start = parser->at;

    while (*parser->at && !strchr(BLANKS, *parser->at) && !strchr(stops, *parser->at) && !operator_length(parser->at))
        parser->at++;
    return (struct span){start, (size_t)(parser->at - start)};
}

static struct span take_word(struct parser *parser)
{
    parser->at = after_blanks(parser->at);
    return take_until(parser, "");
}

static bool abbreviates(struct span word, const char *full)
{
    return word.length > 0 && g_ascii_strncasecmp(word.bytes, full, word.length) == 0;
}

static bool parse_verb(struct parser *parser, enum verb *verb)
{
    static const char words[][8] = {
        [VERB_CREATE] = "create", [VERB_DELETE] = "delete", [VERB_SET] = "set",
        [VERB_UNSET] = "unset",   [VERB_LIST] = "list",     [VERB_PRINT] = "print",
        [VERB_ACTIVE] = "active", [VERB_HELP] = "help",     [VERB_QUIT] = "quit",
    };
    struct span word = take_word(parser);

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (abbreviates(word, words[i]) || (i == VERB_QUIT && abbreviates(word, "exit"))) {
            *verb = (enum verb)i;
            return true;
        }
    return fail(parser->error, "Illegal operation: %.*s\nTry 'help' if you are having trouble.", SPAN_ARGS(word));
}

static bool parse_object(struct parser *parser, enum batch_object *object)
{
    static const enum batch_object objects[] = {BATCH_SERVER, BATCH_QUEUE, BATCH_NODE};
    struct span word = take_word(parser);

    if (word.length == 0)
        return fail(parser->error, "No object type given");
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
        if (abbreviates(word, object_word(objects[i]))) {
            *object = objects[i];
            return true;
        }
    return fail(parser->error, "Illegal object type: %.*s.", SPAN_ARGS(word));
}

static struct span resolve_alias(enum batch_object object, struct span name)
{
    return object == BATCH_SERVER && span_equal(name, SPAN("loglevel")) ? SPAN("log_level") : name;
}

/* Names may be left out, so the third word is looked up. Where it could be either, only the exact spelling of an
 * attribute is one: a queue may be called "priority". */
static bool attribute_comes_next(struct parser ahead, const struct command *command)
{
    g_autofree char *word = span_copy(resolve_alias(command->object, take_until(&ahead, ".,")));
    const struct catalog_entry *entry = catalog_attribute(command->object, word);
    bool must_be_a_name = command->verb == VERB_CREATE || command->verb == VERB_DELETE || command->verb == VERB_ACTIVE;

    if (!entry)
        return false;

    bool has_resource = *ahead.at == '.';
    take_until(&ahead, "");
    if (operator_length(after_blanks(ahead.at)))
        return true;
    if (command->verb == VERB_SET && *after_blanks(ahead.at)) /* "set node gpus np = 2" */
        return false;
    return !must_be_a_name && strcmp(entry->name, word) == 0 && (!has_resource || catalog_has_resources(entry));
}

static void add_target(struct command *command, struct span text)
{
    g_autofree char *name = span_copy(text);
    char *server = strchr(name, '@');

    if (server)
        *server++ = '\0';
    else if (command->object == BATCH_SERVER)
        server = name;
    if (server && strcmp(server, "default") == 0)
        *server = '\0';
    target_list_add(command->targets, name, g_strcmp0(server, "active") == 0 ? NULL : server);
}

static bool may_start_name(char first, enum batch_object object)
{
    return g_ascii_isalpha(first) || first == '@' || first == ':' ||
           (object != BATCH_QUEUE && (g_ascii_isdigit(first) || first == '['));
}

static bool parse_targets(struct parser *parser, struct command *command)
{
    static const char mistake[] = "syntax error - checklist failed";

    parser->at = after_blanks(parser->at);
    if (!*parser->at || operator_length(parser->at) || attribute_comes_next(*parser, command))
        return true;
    for (const char *first = parser->at;; parser->at++) {
        struct span name = take_until(parser, ",");

        if (name.length == 0 || !may_start_name(name.bytes[0], command->object))
            return fail_at(parser, MAX(name.bytes - 1, first), mistake);
        if (parser->at[-1] == '@')
            return fail_at(parser, parser->at - 1, mistake);
        add_target(command, name);
        if (*parser->at != ',')
            return true;
    }
}

/* Between quotes, a quote of the same kind is written twice. */
static bool parse_quoted(struct parser *parser, GString *value)
{
    const char quote = *parser->at, *start = parser->at + 1;

    for (;;) {
        const char *end = strchr(parser->at + 1, quote);

        if (!end)
            return fail_in_attributes(parser, start);
        g_string_append_len(value, parser->at + 1, end - parser->at - 1);
        parser->at = end + 1;
        if (*parser->at != quote)
            return true;
        g_string_append_c(value, quote);
    }
}

static bool parse_value(struct parser *parser, GString *value)
{
    parser->at = after_blanks(parser->at);
    if (!*parser->at)
        return fail_in_attributes(parser, parser->at);
    if (*parser->at == '"' || *parser->at == '\'')
        return parse_quoted(parser, value);

    size_t length = strcspn(parser->at, BLANKS ",");
    g_string_append_len(value, parser->at, (gssize)length);
    parser->at += length;
    return true;
}

static bool parse_assignment(struct parser *parser, enum verb verb, enum attribute_op *op, GString *value)
{
    const char *sign = parser->at = after_blanks(parser->at);

    if (*sign == ',' || (!*sign && verb != VERB_CREATE && verb != VERB_SET))
        return true;
    parser->at += operator_length(sign);
    if (parser->at == sign || verb == VERB_UNSET)
        return fail_in_attributes(parser, parser->at);
    *op = *sign == '+' ? ATTRIBUTE_APPEND : *sign == '-' ? ATTRIBUTE_DECREASE : ATTRIBUTE_SET;
    return parse_value(parser, value);
}

static bool parse_attribute(struct parser *parser, struct command *command)
{
    const char *start = parser->at;
    struct attribute_view attribute = {.resource = SPAN("")};
    g_autoptr(GString) value = g_string_new(NULL);

    parser->at = after_blanks(parser->at);
    attribute.name = resolve_alias(command->object, take_until(parser, ".,"));
    if (attribute.name.length == 0) /* the caret is where Torque puts it */
        return fail_in_attributes(parser, parser->at + (parser->at == start && command->attributes->len == 0));
    if (*parser->at == '.') {
        parser->at++;
        attribute.resource = take_until(parser, ",");
        if (attribute.resource.length == 0)
            return fail_in_attributes(parser, parser->at);
    }
    if (!parse_assignment(parser, command->verb, &attribute.op, value))
        return false;
    attribute.value = span_of(value->str);
    attribute_list_add_view(command->attributes, &attribute);
    return true;
}

static bool parse_attributes(struct parser *parser, struct command *command)
{
    bool required = command->verb == VERB_SET || command->verb == VERB_UNSET;
    const char *start = parser->at;

    if (!*after_blanks(start))
        return !required || fail_at(parser, start, "Syntax error - attribute required for operation");
    for (; parse_attribute(parser, command); parser->at++) {
        parser->at = after_blanks(parser->at);
        if (*parser->at == ',')
            continue;
        if (*parser->at)
            return fail_in_attributes(parser, parser->at);
        /* Else "delete node a b" would pass, and leave b. */
        return (command->verb != VERB_ACTIVE && command->verb != VERB_DELETE) ||
               fail_at(parser, start, "Syntax error - operation does not allow attribute");
    }
    return false;
}

/* Elsewhere `nodes` is a node specification, but a queue's limit on it must be a count. */
static bool check_limits(const struct parser *parser, const struct command *command)
{
    static const char *const limits[] = {"resources_max", "resources_min", NULL};
    static const char *const counts[] = {"nodes", "nodect", "procct", NULL};

    for (guint i = 0; command->verb == VERB_SET && command->object == BATCH_QUEUE && i < command->attributes->len;
         i++) {
        const struct attribute *each = command->attributes->pdata[i];

        if (each->op == ATTRIBUTE_SET && each->resource && g_strv_contains(limits, each->name) &&
            g_strv_contains(counts, each->resource) && each->value[strspn(each->value, "0123456789")]) {
            g_autofree char *message = g_strdup_printf("Syntax error - attribute value for %s.%s must be a number",
                                                       each->name, each->resource);
            return fail_at(parser, strchr(parser->text, '=') + 1, message);
        }
    }
    return true;
}

/* Torque sends the last first, which shows in listings and errors. But "a = 1, a += 2" must mean what it says. */
static void order_for_sending(GPtrArray *attributes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < attributes->len; i++) {
        const struct attribute *each = attributes->pdata[i];
        if (!g_hash_table_add(seen, g_strconcat(each->name, ".", each->resource, NULL)))
            return;
    }
    for (guint front = 0, back = attributes->len; front + 1 < back; front++, back--) {
        gpointer first = attributes->pdata[front];
        attributes->pdata[front] = attributes->pdata[back - 1];
        attributes->pdata[back - 1] = first;
    }
}

bool command_parse(const char *text, struct command *command, GError **error)
{
    struct parser parser = {text, text, error};

    *command = (struct command){.verb = VERB_NONE, .targets = target_list_new(), .attributes = attribute_list_new()};
    if (*after_blanks(text) && !parse_verb(&parser, &command->verb))
        return false;
    if (command->verb == VERB_HELP)
        command->topic = span_copy(take_word(&parser));
    if (command->verb == VERB_HELP || command->verb == VERB_QUIT || command->verb == VERB_NONE)
        return true;
    if (!parse_object(&parser, &command->object) || !parse_targets(&parser, command) ||
        !parse_attributes(&parser, command) || !check_limits(&parser, command))
        return false;
    order_for_sending(command->attributes);
    return true;
}

void command_clear(struct command *command)
{
    g_clear_pointer(&command->targets, g_ptr_array_unref);
    g_clear_pointer(&command->attributes, g_ptr_array_unref);
    g_clear_pointer(&command->topic, g_free);
}
