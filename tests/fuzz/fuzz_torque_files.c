/* A job file of Torque's is refused with a cause, or gives jobs that the engine can hold. */
#include "fuzz.h"
#include "migrate/importer.h"
#include "migrate/torque_job.h"

/* The one file stands for both the template and the counters. */
static void expand_array(struct job *draft, const struct torque_file *file)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    auto_job *model = job_freeze(job_edit(draft));

    if (!import_array(model, file, members, jobs, NULL) || jobs->len == 0)
        return;

    const struct job *array = jobs->pdata[0];
    g_assert_cmpint(job_number(array, JOB_ARRAY_SUCCEEDED) + job_number(array, JOB_ARRAY_FAILED) + members->len, ==,
                    job_number(array, JOB_ARRAY_SIZE));
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TorqueFile) counters = torque_file_parse((struct span){data, size}, "array", NULL);
    g_autoptr(TorqueFile) file = torque_file_parse((struct span){data, size}, "job", &error);
    struct torque_job job;

    g_assert_true(!file != !error && !(counters && file));
    if (!file)
        return 0;
    if (torque_job_convert(&job, file, false, &error)) {
        g_assert_true(job.draft->id && job_get(job.draft, JOB_QUEUE));
        g_assert_true(!phase_is_placed(job.draft->phase) || job_get(job.draft, JOB_EXEC_HOST));
        if (job.draft->key.index == JOB_WHOLE_ARRAY)
            expand_array(job.draft, file);
    } else {
        g_assert_nonnull(error);
    }
    torque_job_clear(&job);
    return 0;
}
