#include "migrate/seal.h"
#include "error.h"
#include "migrate/torque_file.h"
#include "text_file.h"

#include <unistd.h>

#define KIND "torque"
#define NAME "seal"

/* Torque rewrites them all, so a few tell as much as 100,000. */
enum { JOBS_READ = 64 };

char *seal_serverdb_path(const char *private_folder)
{
    return g_build_filename(private_folder, "serverdb", NULL);
}

static void add(GChecksum *digest, struct span bytes)
{
    g_checksum_update(digest, (const guchar *)bytes.bytes, (gssize)bytes.length);
}

static char *digest_of(const char *private_folder, struct span serverdb, GError **error)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    if (!torque_jobs_list(private_folder, JOB_ENDING, paths, error))
        return NULL;
    add(digest, serverdb);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GBytes) job = i < JOBS_READ ? torque_bytes_read(paths->pdata[i], TEXT_FILE_MAX_SIZE, NULL) : NULL;
        add(digest, span_of(strrchr(paths->pdata[i], '/')));
        if (job)
            add(digest, span_of_bytes(job));
    }
    return g_strdup(g_checksum_get_string(digest));
}

/* Empty if there is no serverdb. */
static char *current_digest(const char *private_folder, GError **error)
{
    g_autofree char *path = seal_serverdb_path(private_folder);

    if (access(path, F_OK) < 0)
        return text_file_is_missing(path, error) ? g_strdup("") : NULL;

    g_autoptr(GBytes) bytes = torque_bytes_read(path, TEXT_FILE_MAX_SIZE, error);
    return bytes ? digest_of(private_folder, span_of_bytes(bytes), error) : NULL;
}

static bool load_digest(void *digest, const char *name G_GNUC_UNUSED, const GPtrArray *attributes,
                        GError **error G_GNUC_UNUSED)
{
    *(char **)digest = g_strdup(attribute_list_find(attributes, "sha256"));
    return true;
}

bool seal_check(struct store *store, const char *private_folder, bool *is_sealed, GError **error)
{
    g_autofree char *sealed = NULL;
    g_autofree char *current = current_digest(private_folder, error);

    if (!current || !store_get(store, KIND, NAME, load_digest, (void *)&sealed, error))
        return false;
    *is_sealed = sealed != NULL;
    if (!sealed || !*current || g_str_equal(sealed, current))
        return true;
    return fail(error,
                "%s: Torque has run in this home since Muster took it over, or its files were changed.\n"
                "To go on with Torque's jobs and settings, as after --export-torque, move muster.db* out of there.\n"
                "To go on with Muster's, move serverdb out of there. Jobs that Torque took meanwhile are then unknown.",
                private_folder);
}

bool seal_put(struct store_batch *batch, const char *private_folder, const char *serverdb, GError **error)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();
    g_autofree char *digest =
        serverdb ? digest_of(private_folder, span_of(serverdb), error) : current_digest(private_folder, error);

    if (!digest)
        return false;
    attribute_list_add(attributes, "sha256", NULL, digest, ATTRIBUTE_SET);
    store_batch_put(batch, KIND, NAME, attributes);
    return true;
}
