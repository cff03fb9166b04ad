#include "listing.h"
#include "client_output.h"

enum { NAME_WIDTH = 20, STATE_WIDTH = 26, MAX_STATES = 3 };

struct state_filter {
    const char *word;
    const char *states[MAX_STATES];
    bool without; /* takes the nodes that have none of them */
};

static const struct state_filter out_of_use = {"", {"down", "offline", "state-unknown"}, false};

static const struct state_filter filters[] = {
    {"active", {"busy", "job-exclusive", "job-sharing"}, false},
    {"all", {NULL}, true},
    {"busy", {"busy"}, false},
    {"down", {"down", "state-unknown"}, false},
    {"free", {"free"}, false},
    {"job-exclusive", {"job-exclusive"}, false},
    {"job-sharing", {"job-sharing"}, false},
    {"offline", {"offline"}, false},
    {"reserve", {"reserve"}, false},
    {"state-unknown", {"state-unknown"}, false},
    {"time-shared", {"time-shared"}, false},
    {"up", {"down", "offline", "state-unknown"}, true},
};

const struct state_filter *state_filter_find(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (g_ascii_strcasecmp(word, filters[i].word) == 0)
            return &filters[i];
    return NULL;
}

bool state_filter_takes(const struct state_filter *filter, struct span state)
{
    if (!filter)
        filter = &out_of_use;
    for (size_t i = 0; i < MAX_STATES && filter->states[i]; i++) {
        struct span wanted = span_of(filter->states[i]);
        if (state.length >= wanted.length && memmem(state.bytes, state.length, wanted.bytes, wanted.length))
            return !filter->without;
    }
    return filter->without;
}

void list_in_full(const struct client_object *node, void *context)
{
    GString *out = ((struct listing *)context)->out;

    output_text(out, node->name);
    for (size_t i = 0; i < node->attribute_count; i++) {
        const struct attribute_view *attribute = &node->attributes[i];

        if (span_starts_with(attribute->value, SPAN("?"))) /* Torque's mark for a value that is not known */
            continue;
        span_append(out, SPAN("\n     "));
        output_text(out, attribute->name);
        span_append(out, SPAN(" = "));
        output_text(out, attribute->value);
    }
    span_append(out, SPAN("\n\n"));
    output_flush_if_full(out);
}

void list_as_xml(const struct client_object *node, void *context)
{
    GString *out = ((struct listing *)context)->out;

    span_append(out, SPAN("<Node>"));
    output_element(out, SPAN("name"), node->name);
    for (size_t i = 0; i < node->attribute_count; i++)
        output_element(out, node->attributes[i].name, node->attributes[i].value);
    span_append(out, SPAN("</Node>"));
    output_flush_if_full(out);
}

void list_state(const struct client_object *node, void *context)
{
    const struct listing *listing = context;
    struct span state = client_object_value(node, SPAN("state"));
    struct span note = listing->with_notes ? client_object_value(node, SPAN("note")) : SPAN("");
    GString *out = listing->out;

    if (!state_filter_takes(listing->filter, state))
        return;
    output_padded(out, node->name, NAME_WIDTH);
    span_append(out, SPAN(" "));
    output_padded(out, state, note.length ? STATE_WIDTH : 0);
    if (note.length) {
        span_append(out, SPAN(" "));
        output_text(out, note);
    }
    span_append(out, SPAN("\n"));
    output_flush_if_full(out);
}
