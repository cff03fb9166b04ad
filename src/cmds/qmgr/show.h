/* What `list` and `print` show. Each is a client_visitor whose context is a struct display. */
#pragma once

#include "client.h"

struct display {
    GString *out;
    bool has_heading;
};

client_visitor show_listed;

/* As commands that would make the object again. */
client_visitor show_printed;
