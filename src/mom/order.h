/* All that a helper process needs to know about a job, since it shares no memory with the mom. No I/O. */
#pragma once

#include "attribute.h"

struct order {
    char *id;
    GPtrArray *attributes; /* as the server sent them */
    GPtrArray *settings;   /* the mom's own, kept apart so that no job can set one */
};

/* Shares `attributes`. */
struct order *order_new(const char *id, GPtrArray *attributes);
void order_free(struct order *order);

void order_write(GString *out, const struct order *order);
struct order *order_read(struct span bytes); /* NULL if they are not a whole order */

/* Whether the mom can run such a job. The id is then safe in a file name and in JSON. */
bool order_check(const struct order *order, GError **error);

/* Each is empty if it is not set. */
const char *order_attribute(const struct order *order, const char *name);
const char *order_resource(const struct order *order, const char *name);
const char *order_setting(const struct order *order, const char *name);

/* The members of a list attribute, without their escapes. */
GStrv order_list(const struct order *order, const char *name);

/* A file of the job's in the mom's home, such as spool/ID.OU. */
char *order_path(const struct order *order, const char *folder, const char *suffix);

/* The node's name, once for each slot in exec_host. */
GPtrArray *order_slots(const struct order *order, GError **error);

bool order_is_interactive(const struct order *order);

/* Whether `host` names the mom's own machine. */
bool order_is_here(const struct order *order, const char *host);

/* Resource_List.walltime in seconds, or 0 if `attributes` have none. */
bool order_read_walltime(const GPtrArray *attributes, uint64_t *seconds, GError **error);
