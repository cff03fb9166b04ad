#pragma once

#include <glib.h>

/* Appends the answer to `help TOPIC`; the topic may be empty. */
void help_append(GString *out, const char *topic);
