#include "admission/accounts.h"
#include "error.h"
#include "jobs/job_store.h"
#include "migrate/importer.h"
#include "migrate/torque_job.h"

enum { MAX_FAULTS = 20 };

/* A plain job, or the template of an array with its members. */
struct family {
    struct job *head;
    const char *path;
    bool has_script;
    GPtrArray *members;
};

struct remark {
    char *first_job;
    unsigned count;
};

struct reading {
    struct importer *importer;
    GHashTable *families; /* by number */
    GHashTable *paths;    /* by the key of each job */
    GHashTable *groups;   /* by user, since a look-up may be slow */
    GTree *remarks;       /* by text */
    GString *faults;
    unsigned fault_count;
};

static void family_free(void *data)
{
    struct family *family = data;

    job_unref(family->head);
    g_ptr_array_unref(family->members);
    g_free(family);
}

static void remark_free(void *remark)
{
    g_free(((struct remark *)remark)->first_job);
    g_free(remark);
}

static void remark_on(struct reading *reading, const struct job *job, const char *text)
{
    struct remark *remark = g_tree_lookup(reading->remarks, text);

    if (!remark) {
        remark = g_memdup2(&(struct remark){g_strdup(job->id), 0}, sizeof(*remark));
        g_tree_insert(reading->remarks, g_strdup(text), remark);
    }
    remark->count++;
}

static gboolean note_remark(gpointer text, gpointer data, gpointer notes)
{
    const struct remark *remark = data;

    g_string_append_printf(notes, "%u of the jobs, such as %s, %s\n", remark->count, remark->first_job, (char *)text);
    return FALSE;
}

static void add_fault(struct reading *reading, const GError *fault)
{
    if (reading->fault_count++ < MAX_FAULTS)
        g_string_append_printf(reading->faults, "%s\n", fault->message);
}

static const char *other_groups_of(struct reading *reading, const char *user)
{
    if (!g_hash_table_contains(reading->groups, user)) {
        auto_account *account = account_find(user);
        g_hash_table_insert(reading->groups, g_strdup(user), account ? g_strdup(account->other_groups) : NULL);
    }
    return g_hash_table_lookup(reading->groups, user);
}

static void share_variables(struct job *member, const struct job *array)
{
    const char *shared = job_get(array, JOB_VARIABLES);
    g_autofree char *usual =
        g_strdup_printf("PBS_ARRAYID=%d%s%s", member->key.index, shared ? "," : "", span_of(shared).bytes);

    if (g_strcmp0(job_get(member, JOB_VARIABLES), usual) == 0)
        job_unset(member, JOB_VARIABLES);
}

static bool join_family(struct reading *reading, struct torque_job *job, const char *path, GError **error)
{
    struct job_key key = job->draft->key;
    struct family *family = g_hash_table_lookup(reading->families, GUINT_TO_POINTER(key.number));
    const char *twin = key.index >= 0 ? g_hash_table_lookup(reading->paths, &key) : family ? family->path : NULL;

    if (twin)
        return fail(error, "%s has the same job number", twin);
    if (key.index >= 0) {
        if (!family || family->head->key.index != JOB_WHOLE_ARRAY)
            return fail(error, "the " TEMPLATE_ENDING " file of its array is missing or was refused");
        share_variables(job->draft, family->head);

        struct job *member = job_freeze(g_steal_pointer(&job->draft));
        g_ptr_array_add(family->members, member);
        g_hash_table_insert(reading->paths, member, (gpointer)path);
        return true;
    }
    family = g_new(struct family, 1);
    *family = (struct family){job_freeze(g_steal_pointer(&job->draft)), path, job->has_script,
                              g_ptr_array_new_with_free_func((GDestroyNotify)job_unref)};
    g_hash_table_insert(reading->families, GUINT_TO_POINTER(key.number), family);
    return true;
}

static bool keep_job(struct reading *reading, struct torque_job *job, const char *path, GError **error)
{
    const struct config *config = reading->importer->config;
    const char *queue_name = job_get(job->draft, JOB_QUEUE);
    const struct settings *queue = *queue_name ? config_queue(config, queue_name) : NULL;

    if (job->draft->phase == PHASE_NEW && job->draft->key.index == JOB_PLAIN) {
        remark_on(reading, job->draft, "were still being submitted, and are left out");
        return true;
    }
    if (!queue && phase_is_over(job->draft->phase))
        return true;
    if (!queue)
        return fail(error, "its queue %.64s has no file in the folder queues", queue_name);
    if (job->draft->phase == PHASE_NEW)
        job->draft->phase = torque_job_pending_phase(job->draft);
    torque_job_complete(job, config, queue);
    if (phase_is_pending(job->draft->phase))
        job_set(job->draft, JOB_GROUPS, other_groups_of(reading, job_get(job->draft, JOB_EUSER)));
    for (guint i = 0; i < job->remarks->len; i++)
        if (i == 0 || !g_str_equal(job->remarks->pdata[i], job->remarks->pdata[i - 1]))
            remark_on(reading, job->draft, job->remarks->pdata[i]);
    return join_family(reading, job, path, error);
}

static bool read_job(struct reading *reading, const char *path, GError **error)
{
    g_autoptr(TorqueFile) file = torque_file_read(path, "job", error);
    struct torque_job job;

    if (!file)
        return false;

    bool is_read = torque_job_convert(&job, file, importer_is_before(reading->importer, "6.1"), error) &&
                   keep_job(reading, &job, path, error);
    if (!is_read)
        g_prefix_error(error, "%s: ", path);
    torque_job_clear(&job);
    return is_read;
}

/* The family's file with that ending in `folder`, or else in its subfolder there. */
static char *path_of(const struct reading *reading, const struct family *family, const char *folder, const char *ending)
{
    const char *name = strrchr(family->path, '/') + 1, *home = reading->importer->folder;
    int stem = (int)(strlen(name) - strlen(JOB_ENDING));
    g_autofree char *in_subfolder =
        g_strdup_printf("%s/%s/%u/%.*s%s", home, folder, family->head->key.number % 10, stem, name, ending);

    if (g_file_test(in_subfolder, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&in_subfolder);
    return g_strdup_printf("%s/%s/%.*s%s", home, folder, stem, name, ending);
}

static bool add_array(struct reading *reading, struct family *family, GError **error)
{
    g_autofree char *path = path_of(reading, family, "arrays", ".AR");
    g_autoptr(TorqueFile) counters = torque_file_read(path, "array", error);

    if (!counters)
        return false;
    if (import_array(family->head, counters, family->members, reading->importer->jobs, error))
        return true;
    g_prefix_error(error, "%s: with %s: ", path, family->path);
    return false;
}

static bool store_script(struct reading *reading, const struct family *family, GError **error)
{
    g_autofree char *path = path_of(reading, family, "jobs", ".SC");
    g_autoptr(GBytes) script = torque_bytes_read(path, JOB_MAX_SCRIPT, error);

    if (script)
        job_store_put_script(reading->importer->batch, family->head->key.number, span_of_bytes(script));
    return script != NULL;
}

static bool store_family(struct reading *reading, struct family *family, GError **error)
{
    GPtrArray *jobs = reading->importer->jobs;
    guint first = jobs->len;

    if (family->head->key.index == JOB_PLAIN)
        g_ptr_array_add(jobs, job_ref(family->head));
    else if (!add_array(reading, family, error))
        return false;
    for (guint i = first; i < jobs->len; i++)
        job_store_put(reading->importer->batch, jobs->pdata[i]);
    if (first == jobs->len || !family->has_script || phase_is_over(((const struct job *)jobs->pdata[first])->phase))
        return true;
    return store_script(reading, family, error);
}

static int compare_families(gconstpointer one, gconstpointer other)
{
    const struct job *left = ((const struct family *)one)->head, *right = ((const struct family *)other)->head;
    int64_t left_rank = job_number(left, JOB_QUEUE_RANK), right_rank = job_number(right, JOB_QUEUE_RANK);

    if (left_rank != right_rank)
        return left_rank < right_rank ? -1 : 1;
    return left->key.number < right->key.number ? -1 : 1;
}

/* Goes on after a fault, so that one attempt names every bad file. */
static void read_and_store(struct reading *reading, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) fault = NULL;
        if (!read_job(reading, paths->pdata[i], &fault))
            add_fault(reading, fault);
    }

    g_autoptr(GList) families = g_list_sort(g_hash_table_get_values(reading->families), compare_families);
    for (const GList *each = families; each; each = each->next) {
        g_autoptr(GError) fault = NULL;
        if (!store_family(reading, each->data, &fault))
            add_fault(reading, fault);
    }
}

static int compare_texts(gconstpointer one, gconstpointer other, gpointer data G_GNUC_UNUSED)
{
    return strcmp(one, other);
}

bool import_jobs(struct importer *importer, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) families = g_hash_table_new_full(NULL, NULL, NULL, family_free);
    g_autoptr(GHashTable) member_paths = g_hash_table_new(job_key_hash, job_keys_equal);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GTree) remarks = g_tree_new_full(compare_texts, NULL, g_free, remark_free);
    g_autoptr(GString) faults = g_string_new(NULL);
    struct reading reading = {importer, families, member_paths, groups, remarks, faults, 0};

    if (!torque_jobs_list(importer->folder, TEMPLATE_ENDING, paths, error) ||
        !torque_jobs_list(importer->folder, JOB_ENDING, paths, error))
        return false;
    read_and_store(&reading, paths);
    if (reading.fault_count > 0)
        return fail(error,
                    "%s%u of Torque's job files cannot be imported: repair them, or move them away to drop their jobs",
                    faults->str, reading.fault_count);
    g_tree_foreach(remarks, note_remark, importer->notes);
    return true;
}
