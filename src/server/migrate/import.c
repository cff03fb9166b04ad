#include "migrate/import.h"
#include "error.h"
#include "jobs/numbers.h"
#include "migrate/importer.h"
#include "migrate/seal.h"

/* Torque has given out every number below its next. Its serverdb may be older than a job's file. */
static bool import_numbers(struct importer *importer, struct store *store, uint32_t *next, GError **error)
{
    struct numbers *numbers = numbers_load(store, error);

    if (!numbers)
        return false;
    for (guint i = 0; i < importer->jobs->len; i++)
        *next = MAX(*next, ((const struct job *)importer->jobs->pdata[i])->key.number + 1);
    if (*next > 0)
        numbers_issue(numbers, 0, *next - 1);
    numbers_set_next(numbers, *next);
    numbers_store(numbers, importer->batch, true);
    numbers_free(numbers);
    return true;
}

static void summarize(const struct importer *importer, uint32_t next, const char *verb)
{
    unsigned jobs = 0, placed = 0, over = 0, arrays = 0;

    for (guint i = 0; i < importer->jobs->len; i++) {
        const struct job *job = importer->jobs->pdata[i];
        bool is_array = job->key.index == JOB_WHOLE_ARRAY;
        arrays += is_array;
        jobs += !is_array;
        placed += phase_is_placed(job->phase);
        over += !is_array && phase_is_over(job->phase);
    }
    g_string_append_printf(importer->notes,
                           "%s from Torque %.16s: %u queues, %u jobs (%u on nodes, %u completed), %u arrays; the next "
                           "job number is %u\n",
                           verb, importer->version, importer->queue_count, jobs, placed, over, arrays, next);
}

static bool import_all(struct importer *importer, struct store *store, const char *path, const char *verb,
                       GError **error)
{
    g_autoptr(TorqueFile) server = torque_file_read(path, "server_db", error);
    int64_t saved_next = 0;

    if (!server)
        return false;
    if (!torque_file_number(server, "nextjobid", 0, JOB_MAX_NUMBER + 1, &saved_next, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }

    const char *version = attribute_list_find(server->attributes, "pbs_version");
    uint32_t next = (uint32_t)saved_next;
    importer->version = version ? version : "6.1";
    if (!import_settings(importer, path, server, error) || !import_jobs(importer, error) ||
        !import_numbers(importer, store, &next, error))
        return false;
    summarize(importer, next, verb);
    return true;
}

/* Without a serverdb there is nothing to import, and so there must be nothing that would be lost. */
static bool check_has_no_work(const char *private_folder, const char *serverdb, GError **error)
{
    g_autofree char *folder = g_build_filename(private_folder, "queues", NULL);
    g_autoptr(GPtrArray) queues = g_ptr_array_new_with_free_func(g_free);

    return torque_folder_list(folder, "", queues, error) &&
           (queues->len == 0 ||
            fail(error, "%s: missing, though Torque has queues here; restore it, or start afresh with -t create",
                 serverdb));
}

static bool note_presence(void *found, const char *name G_GNUC_UNUSED, const GPtrArray *attributes G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    return *(bool *)found = true;
}

/* Fills `batch` with what the start must commit, which is nothing once the store is sealed. */
static bool plan(struct store *store, struct importer *importer, const char *server_name, const char *verb,
                 GError **error)
{
    g_autofree char *path = seal_serverdb_path(importer->folder);
    bool is_sealed = false, has_served = false;

    if (!seal_check(store, importer->folder, &is_sealed, error))
        return false;
    if (is_sealed)
        return true;
    /* A store that was in use before there were seals keeps what it has. */
    if (!seal_put(importer->batch, importer->folder, NULL, error) ||
        !store_load(store, "meta", note_presence, &has_served, error))
        return false;
    if (has_served)
        return true;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return check_has_no_work(importer->folder, path, error);
    importer->config = config_load(store, server_name, error);
    return importer->config && import_all(importer, store, path, verb, error);
}

static bool run(struct store *store, const char *private_folder, const char *server_name, bool commits, GString *notes,
                GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    g_autoptr(GString) own_notes = g_string_new(NULL);
    struct importer importer = {.folder = private_folder, .batch = store_batch_new(), .jobs = jobs, .notes = own_notes};
    bool is_done = plan(store, &importer, server_name, commits ? "imported" : "a start would import", error) &&
                   (!commits || store_commit(store, importer.batch, error));

    if (is_done)
        g_string_append(notes, own_notes->str);
    config_unref(importer.config);
    store_batch_free(importer.batch);
    return is_done;
}

bool import_torque_home(struct store *store, const char *private_folder, const char *server_name, GString *notes,
                        GError **error)
{
    return run(store, private_folder, server_name, true, notes, error);
}

bool import_preview(struct store *store, const char *private_folder, const char *server_name, GString *notes,
                    GError **error)
{
    return run(store, private_folder, server_name, false, notes, error);
}

bool import_decline(struct store *store, const char *private_folder, GError **error)
{
    struct store_batch *batch = store_batch_new();
    bool is_done = seal_put(batch, private_folder, NULL, error) && store_commit(store, batch, error);

    store_batch_free(batch);
    return is_done;
}
