/* The -L option: a request for tasks, which Torque's client, not its server, takes apart. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends the lines that req_information has for the request `tasks=N[:...]`, which is number `index` of its job. */
bool task_request_describe(GString *out, const char *request, unsigned index, GError **error);
