/* Torque's three listings of nodes. Each is a client_visitor whose context is a struct listing. */
#pragma once

#include "client.h"

/* Which nodes -l shows. */
struct state_filter;

/* The filter that a word after -l names, or NULL if it is a node's name. */
const struct state_filter *state_filter_find(const char *word);

/* NULL, the filter of a bare -l, takes the nodes that are out of use. */
bool state_filter_takes(const struct state_filter *filter, struct span state);

struct listing {
    GString *out;
    const struct state_filter *filter;
    bool with_notes;
};

client_visitor list_in_full;
client_visitor list_as_xml;
client_visitor list_state;
