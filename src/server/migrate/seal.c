#include "migrate/seal.h"
#include "error.h"
#include "migrate/torque_file.h"
#include "text_file.h"

#include <unistd.h>

#define KIND "torque"
#define NAME "serverdb"

char *seal_serverdb_path(const char *private_folder)
{
    return g_build_filename(private_folder, "serverdb", NULL);
}

/* Empty if there is no such file. */
static char *current_digest(const char *private_folder, GError **error)
{
    g_autofree char *path = seal_serverdb_path(private_folder);

    if (access(path, F_OK) < 0)
        return text_file_is_missing(path, error) ? g_strdup("") : NULL;

    g_autoptr(GBytes) bytes = torque_bytes_read(path, TEXT_FILE_MAX_SIZE, error);
    return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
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
    return fail(
        error,
        "%s/serverdb: Torque has run in this home since Muster last did, so each has its own jobs and settings.\n"
        "To go on with Torque's, as after --export-torque, move muster.db* out of %s; they are then imported.\n"
        "To go on with Muster's, move serverdb out of it; jobs that Torque took meanwhile are then unknown.",
        private_folder, private_folder);
}

static void put_digest(struct store_batch *batch, const char *digest)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, "sha256", NULL, digest, ATTRIBUTE_SET);
    store_batch_put(batch, KIND, NAME, attributes);
}

bool seal_put_current(struct store_batch *batch, const char *private_folder, GError **error)
{
    g_autofree char *digest = current_digest(private_folder, error);

    if (digest)
        put_digest(batch, digest);
    return digest != NULL;
}

void seal_put(struct store_batch *batch, struct span serverdb)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)serverdb.bytes, serverdb.length);

    put_digest(batch, digest);
}
