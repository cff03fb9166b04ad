/* An import in the making, for the files of this folder. Nothing is changed until its batch is committed. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"
#include "migrate/torque_file.h"

struct importer {
    const char *folder;  /* server_priv */
    const char *version; /* Torque's */
    struct store_batch *batch;
    struct config *config;
    unsigned queue_count;
    GPtrArray *jobs; /* frozen, in the order in which they were stored */
    GString *notes;
};

static inline bool importer_is_before(const struct importer *importer, const char *version)
{
    return strverscmp(importer->version, version) < 0;
}

/* The server's settings from its file, and the queues. They replace `config`. */
bool import_settings(struct importer *importer, const char *path, const struct torque_file *server, GError **error);

/* After the settings. */
bool import_jobs(struct importer *importer, GError **error);

/* Appends to `jobs` the array of `model`, Torque's template, and its members: those in `members`, and those that Torque
 * had yet to make, which are added to it. `counters` is its .AR file. An array with no member is left out. */
bool import_array(const struct job *model, const struct torque_file *counters, GPtrArray *members, GPtrArray *jobs,
                  GError **error);
