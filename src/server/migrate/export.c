/* The steps are ordered so that an export that is cut short can be run again: Torque's old serverdb goes first, and
 * the new one comes last, after the store has a seal on it. */
#include "migrate/export.h"
#include "accounting/accounting.h"
#include "admin/saved.h"
#include "config/contents.h"
#include "daemon.h"
#include "error.h"
#include "is.h"
#include "jobs/job_store.h"
#include "jobs/numbers.h"
#include "migrate/seal.h"
#include "migrate/torque_text.h"
#include "nodefiles/mark_files.h"
#include "nodefiles/name_table.h"
#include "server_home.h"
#include "text_file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LATER_FILE "torque-6.1.qmgr"

struct exporter {
    const char *home;
    const char *target;
    const char *from; /* these two are their server_priv */
    const char *to;
    char *aside;
    bool is_in_place;
    struct store *store;
    struct saved saved;
    uint32_t next_job;
    GString *later;
};

static bool check_drained(struct store *store, GError **error)
{
    g_autoptr(GPtrArray) jobs = job_store_load(store, error);
    const struct job *example = NULL;
    unsigned count = 0;

    for (guint i = 0; jobs && i < jobs->len; i++) {
        const struct job *job = jobs->pdata[i];
        if (!phase_is_over(job->phase) && job->key.index != JOB_WHOLE_ARRAY && count++ == 0)
            example = job;
    }
    if (example)
        return fail(error,
                    "%u of the jobs, such as %s in state %c, have not ended, and Torque would not know them: start the "
                    "server, and let them end or delete them",
                    count, example->id, phases[example->phase].letter);
    return jobs != NULL;
}

static bool load(struct exporter *exporter, GError **error)
{
    g_autofree char *accounting_folder = g_build_filename(exporter->from, "accounting", NULL);
    bool is_sealed;

    if (!seal_check(exporter->store, exporter->from, &is_sealed, error) || !check_drained(exporter->store, error) ||
        !saved_load(&exporter->saved, exporter->store, exporter->from, g_get_host_name(), error))
        return false;
    if (exporter->saved.is_new)
        return fail(error, "%s: Muster has never finished a start here, so there is nothing to export", exporter->home);

    struct numbers *numbers = numbers_load(exporter->store, error);
    if (!numbers)
        return false;
    numbers_follow_setting(numbers, config_text(exporter->saved.config, "next_job_number"));
    exporter->next_job = numbers_next(numbers);
    numbers_free(numbers);

    /* After a crash, the last records may be only in the store. */
    struct accounting *accounting = accounting_open(exporter->store, accounting_folder, NULL, error);
    accounting_close(accounting);
    return accounting != NULL;
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return access(path, F_OK) == 0;
}

static bool check_target(struct exporter *exporter, GError **error)
{
    struct stat from, to;

    exporter->is_in_place = stat(exporter->from, &from) == 0 && stat(exporter->to, &to) == 0 &&
                            from.st_dev == to.st_dev && from.st_ino == to.st_ino;
    return exporter->is_in_place || !(has_file(exporter->to, "serverdb") || has_file(exporter->to, "muster.db")) ||
           fail(error, "%s is the home of another server: name a new folder, or this server's own home",
                exporter->target);
}

/* With the modes that Torque checks for. */
static bool make_folders(const char *home, GError **error)
{
    static const struct {
        const char *name;
        int mode;
    } folders[] = {
        {"", 0755},
        {"server_logs", 0755},
        {"job_logs", 0755},
        {"spool", 01777},
        {"checkpoint", 01777},
        {"server_priv", 0750},
        {"server_priv/accounting", 0755},
        {"server_priv/acl_groups", 0750},
        {"server_priv/acl_hosts", 0750},
        {"server_priv/acl_svr", 0750},
        {"server_priv/acl_users", 0750},
        {"server_priv/arrays", 0750},
        {"server_priv/credentials", 0750},
        {"server_priv/hostlist", 0750},
        {"server_priv/jobs", 0750},
        {"server_priv/queues", 0750},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(home, folders[i].name, NULL);
        if (access(path, F_OK) < 0 && (g_mkdir_with_parents(path, 0755) < 0 || chmod(path, folders[i].mode) < 0))
            return fail_errno(error, "cannot make %s", path);
    }
    return true;
}

/* Torque does not make the folders of use_jobs_subdirs. */
static bool make_subfolders(const struct exporter *exporter, GError **error)
{
    for (int digit = 0; config_flag(exporter->saved.config, "use_jobs_subdirs") && digit <= 9; digit++) {
        g_autofree char *jobs = g_strdup_printf("%s/jobs/%d", exporter->to, digit);
        g_autofree char *arrays = g_strdup_printf("%s/arrays/%d", exporter->to, digit);
        if (mkdir(jobs, 0750) < 0 || mkdir(arrays, 0750) < 0)
            return fail_errno(error, "%s: cannot make the folders of use_jobs_subdirs", exporter->to);
    }
    return true;
}

static bool write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return text_file_replace(path, text, NULL, error);
}

/* If it is there. */
static bool copy_file(const char *from, const char *to, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(from, name, NULL);
    g_autofree char *text = text_file_read(path, error);

    return text && (!*text || write_file(to, name, text, error));
}

static bool move_aside(const struct exporter *exporter, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(exporter->to, name, NULL);
    g_autofree char *aside = g_build_filename(exporter->aside, name, NULL);

    return rename(path, aside) == 0 || errno == ENOENT || fail_errno(error, "%s: cannot move it to %s", path, aside);
}

static bool clear_the_way(struct exporter *exporter, GError **error)
{
    static const char *const stale[] = {"serverdb", "jobs", "arrays", "queues", LATER_FILE};
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, "before-export-%Y%m%d-XXXXXX");

    if (access(exporter->to, F_OK) < 0)
        return true;
    exporter->aside = g_build_filename(exporter->to, name, NULL);
    if (!g_mkdtemp(exporter->aside))
        return fail_errno(error, "cannot make %s", exporter->aside);
    for (size_t i = 0; i < G_N_ELEMENTS(stale); i++)
        if (!move_aside(exporter, stale[i], error))
            return false;
    return copy_file(exporter->to, exporter->aside, "nodes", error);
}

/* A nodes file of ours can say these things too. */
static void add_mark(GArray *marks, const char *name, const struct node_record *record,
                     const struct node_definition *definition)
{
    struct node_mark mark = {g_strdup(name), (record ? record->state : 0) | (definition->offline ? NODE_OFFLINE : 0),
                             g_strdup(record && record->note ? record->note : definition->note)};

    g_array_append_val(marks, mark);
}

static GArray *gather_marks(const struct saved *saved)
{
    g_autoptr(GHashTable) records = name_table_new(NULL);
    GArray *marks = mark_list_new();

    for (guint i = 0; i < saved->records->len; i++) {
        struct node_record *record = saved->records->pdata[i];
        g_hash_table_insert(records, (gpointer)record->name.text, record);
    }
    for (guint i = 0; i < saved->files.entries->len; i++) {
        const struct node_entry *host = &g_array_index(saved->files.entries, struct node_entry, i);
        const struct node_record *record = g_hash_table_lookup(records, host->name);

        add_mark(marks, host->name, record, host->definition);
        for (unsigned board = 0; board < host->definition->board_count; board++) {
            g_autofree char *name = g_strdup_printf("%s-%u", host->name, board);
            const struct node_record *own = g_hash_table_lookup(records, name);
            add_mark(marks, name, own ? own : record, host->definition);
        }
    }
    return marks;
}

static bool write_nodes(const struct exporter *exporter, GError **error)
{
    g_autofree char *nodes = torque_text_nodes(exporter->saved.files.entries, exporter->later);
    g_autoptr(GArray) marks = gather_marks(&exporter->saved);

    return mark_files_save(exporter->to, marks, error) && write_file(exporter->to, "nodes", nodes, error) &&
           (!exporter->aside || move_aside(exporter, "nodes.d", error));
}

static bool write_queues(const struct exporter *exporter, GError **error)
{
    g_autofree char *folder = g_build_filename(exporter->to, "queues", NULL);
    const GPtrArray *queues = exporter->saved.config->queues;

    for (guint i = 0; i < queues->len; i++) {
        const struct settings *queue = queues->pdata[i];
        g_autofree char *text = torque_text_queue(queue, exporter->later);
        if (!write_file(folder, queue->name, text, error))
            return false;
    }
    return true;
}

static bool write_surroundings(const struct exporter *exporter, GError **error)
{
    if (!exporter->is_in_place && (!copy_file(exporter->home, exporter->target, "server_name", error) ||
                                   !copy_file(exporter->home, exporter->target, "pbs_environment", error) ||
                                   !copy_file(exporter->from, exporter->to, "mom_hierarchy", error)))
        return false;
    return has_file(exporter->target, "pbs_environment") ||
           write_file(exporter->target, "pbs_environment", "PATH=/bin:/usr/bin\n", error);
}

static bool write_serverdb(const struct exporter *exporter, GError **error)
{
    const struct config *config = exporter->saved.config;
    g_autofree char *text =
        torque_text_serverdb(config->server, config->queues->len, exporter->next_job, time(NULL), exporter->later);
    struct store_batch *batch = store_batch_new();
    bool is_done = (exporter->later->len == 0 || write_file(exporter->to, LATER_FILE, exporter->later->str, error)) &&
                   (!exporter->is_in_place ||
                    (seal_put(batch, exporter->to, text, error) && store_commit(exporter->store, batch, error))) &&
                   write_file(exporter->to, "serverdb", text, error);

    store_batch_free(batch);
    return is_done;
}

static void report(const struct exporter *exporter, GString *notes)
{
    g_string_append_printf(notes, "Torque can start on %s: %u queues, %u hosts; the next job number is %u\n",
                           exporter->target, exporter->saved.config->queues->len, exporter->saved.files.entries->len,
                           exporter->next_job);
    if (exporter->aside)
        g_string_append_printf(notes, "The files that were in the way are in %s\n", exporter->aside);
    if (exporter->later->len)
        g_string_append_printf(notes,
                               "Some settings would keep Torque 4.2 from starting. Once Torque 6.1 runs, give it them "
                               "with: qmgr < %s/" LATER_FILE "\n",
                               exporter->to);
}

bool export_torque_home(const char *home, const char *target, GString *notes, GError **error)
{
    g_autofree char *from = server_home_private_folder(home), *to = server_home_private_folder(target);
    g_autofree char *store_path = server_home_store_path(home), *lock = g_build_filename(from, "server.lock", NULL);
    g_autoptr(GString) later = g_string_new(NULL);
    struct exporter exporter = {.home = home, .target = target, .from = from, .to = to, .later = later};

    if (access(store_path, F_OK) < 0)
        return fail_errno(error, "%s: there is no store to export", store_path);
    if (!daemon_lock(lock, error))
        return false;
    exporter.store = store_open(store_path, STORE_READ_WRITE, error);

    bool is_done = exporter.store && load(&exporter, error) && check_target(&exporter, error) &&
                   clear_the_way(&exporter, error) && make_folders(target, error) &&
                   make_subfolders(&exporter, error) && write_surroundings(&exporter, error) &&
                   write_nodes(&exporter, error) && write_queues(&exporter, error) && write_serverdb(&exporter, error);
    if (is_done)
        report(&exporter, notes);
    saved_clear(&exporter.saved);
    store_close(exporter.store);
    g_free(exporter.aside);
    return is_done;
}
