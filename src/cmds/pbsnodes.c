/* pbsnodes: shows nodes, and takes them out of use and back. */
#include "client_output.h"
#include "pbsnodes/options.h"
#include "pbsnodes/why.h"

#include <errno.h>
#include <stdlib.h>

enum { EXIT_NO_NODES = 2 };

/* The functions that take this return an exit status. */
struct run {
    struct options options;
    struct client *client;
    GString *out;
};

G_GNUC_PRINTF(2, 3) static int complain(const struct run *run, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!run->options.quiet)
        output_error_v(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

/* `name` is a node, `:property`, or empty for all. */
static int visit_named(const struct run *run, const char *name, client_visitor *visit, void *context)
{
    bool why = run->options.action == SHOW_WHY;
    g_autoptr(GPtrArray) wanted = attribute_list_new();
    struct batch_request request = {
        .type = BATCH_STATUS_NODE, .name = (char *)name, .attributes = wanted, .extension = why ? BATCH_WHY : NULL};
    g_autoptr(GError) error = NULL;

    if (run->options.action == SHOW_STATES) {
        attribute_list_add(wanted, "state", NULL, "", ATTRIBUTE_SET);
        if (run->options.note_use != NOTE_UNUSED)
            attribute_list_add(wanted, "note", NULL, "", ATTRIBUTE_SET);
    }

    int64_t count = client_status(run->client, &request, visit, context, &error);
    if (count < 0)
        return complain(run, "%s: %s\n", program_invocation_name, error->message);
    if (count > 0)
        return EXIT_SUCCESS;
    complain(run, "%s: No nodes found\n", program_invocation_name);
    return EXIT_NO_NODES;
}

static int visit_nodes(const struct run *run, client_visitor *visit, void *context)
{
    char **nodes = run->options.nodes;
    int status = *nodes ? EXIT_SUCCESS : visit_named(run, "", visit, context);

    for (; *nodes && status == EXIT_SUCCESS; nodes++)
        status = visit_named(run, *nodes, visit, context);
    return status;
}

static int show_xml(const struct run *run)
{
    g_string_append(run->out, "<Data>");

    int status = visit_nodes(run, list_as_xml, &(struct listing){.out = run->out});
    if (status == EXIT_SUCCESS)
        g_string_append(run->out, "</Data>\n");
    else /* a part must not pass for the whole */
        g_string_truncate(run->out, 0);
    return status;
}

static int show_why(const struct run *run)
{
    struct why why = {.out = run->out, .now = time(NULL), .nodes_named = *run->options.nodes != NULL};
    int status = visit_nodes(run, why_visit, &why);

    if (status == EXIT_SUCCESS)
        why_conclude(&why);
    why_clear(&why);
    return status;
}

static int show(const struct run *run)
{
    struct listing listing = {run->out, run->options.filter, run->options.note_use == NOTE_SHOW};

    switch (run->options.action) {
    case SHOW_ALL:
        return run->options.xml ? show_xml(run) : visit_nodes(run, list_in_full, &listing);
    case SHOW_STATES:
        return visit_nodes(run, list_state, &listing);
    case SHOW_WHY:
        return show_why(run);
    default:
        return EXIT_SUCCESS;
    }
}

static bool set_on_node(const struct run *run, enum batch_type type, const char *node, GPtrArray *changes, char **text,
                        GError **error)
{
    struct batch_request request = {
        .type = type, .command = BATCH_SET, .object = BATCH_NODE, .name = (char *)node, .attributes = changes};

    return changes->len == 0 || client_request(run->client, &request, text, error);
}

static void keep_first_note(const struct client_object *node, void *context)
{
    char **note = context;

    if (!*note)
        *note = span_copy(client_object_value(node, SPAN("note")));
}

static int add_note(const struct run *run, const char *node, GPtrArray *changes)
{
    g_autofree char *before = NULL;
    int status = run->options.note_use == NOTE_APPEND ? visit_named(run, node, keep_first_note, &before) : EXIT_SUCCESS;
    g_autofree char *note = g_strconcat(before ? before : "", run->options.note, NULL);

    attribute_list_add(changes, "note", NULL, note, ATTRIBUTE_SET);
    return status;
}

/* One request carries both, so that a node is never offline without its note. */
static int set_state_and_note(const struct run *run, const char *node)
{
    enum action action = run->options.action;
    g_autoptr(GPtrArray) changes = attribute_list_new();
    g_autoptr(GError) error = NULL;

    if (run->options.note_use == NOTE_SET || run->options.note_use == NOTE_APPEND) {
        int status = add_note(run, node, changes);
        if (status != EXIT_SUCCESS)
            return status;
    }
    if (action == SET_OFFLINE)
        attribute_list_add(changes, "state", NULL, "offline", ATTRIBUTE_INCREASE);
    if (action == CLEAR_OFFLINE || action == RESET)
        attribute_list_add(changes, "state", NULL, "offline", ATTRIBUTE_DECREASE);
    if (action == RESET)
        attribute_list_add(changes, "state", NULL, "down", ATTRIBUTE_INCREASE);
    if (set_on_node(run, BATCH_MANAGER, node, changes, NULL, &error))
        return EXIT_SUCCESS;
    return complain(run, "Error setting note attribute for %s - %s\n", node, error->message);
}

static int set_power_state(const struct run *run, const char *node)
{
    g_autoptr(GPtrArray) changes = attribute_list_new();
    g_autoptr(GError) error = NULL;

    attribute_list_add(changes, "power_state", NULL, run->options.power_state, ATTRIBUTE_SET);
    if (set_on_node(run, BATCH_MODIFY_NODE, node, changes, NULL, &error))
        return EXIT_SUCCESS;
    return complain(run, "Error setting node power state for %s - %s\n", node, error->message);
}

/* A refusal for one node does not stop the others. */
static int change_nodes(const struct run *run)
{
    int worst = EXIT_SUCCESS;

    for (char **node = run->options.nodes; *node; node++) {
        int marked = set_state_and_note(run, *node);
        int powered = run->options.action == SET_POWER_STATE ? set_power_state(run, *node) : EXIT_SUCCESS;
        worst = MAX(worst, MAX(marked, powered));
    }
    return worst;
}

static int change_key(const struct run *run, const char *verb)
{
    g_autoptr(GPtrArray) changes = attribute_list_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *key = NULL;

    attribute_list_add(changes, BATCH_MOM_KEY, NULL, verb, ATTRIBUTE_SET);
    if (!set_on_node(run, BATCH_MANAGER, run->options.key_node, changes, &key, &error))
        return complain(run, "%s: cannot %s a key for %s: %s\n", program_invocation_name, verb, run->options.key_node,
                        error->message);
    g_string_append(run->out, key);
    return EXIT_SUCCESS;
}

static int act(const struct run *run)
{
    if (run->options.action == ISSUE_KEY || run->options.action == REVOKE_KEY)
        return change_key(run, run->options.action == ISSUE_KEY ? "issue" : "revoke");

    int status = show(run);
    return status == EXIT_SUCCESS ? change_nodes(run) : status;
}

static struct client *connect_or_complain(const struct run *run)
{
    const char *named = run->options.server;
    g_autoptr(GError) error = NULL;
    struct client *client = client_connect(named, &error);

    if (client)
        return client;

    g_autofree char *servers = named && *named ? g_strdup(named) : client_default_servers(NULL);
    complain(run, "%s: cannot connect to server %s, error=%d (%s)\n", program_invocation_name, servers ? servers : "",
             error->code, error->message);
    return NULL;
}

int main(int argc, char **argv)
{
    struct run run = {.options = options_parse(argc, argv)};

    run.client = connect_or_complain(&run);
    if (!run.client)
        return EXIT_FAILURE;
    run.out = g_string_new(NULL);

    int status = act(&run);
    client_close(run.client);
    output_flush(run.out);
    g_string_free(run.out, TRUE);
    return status;
}
