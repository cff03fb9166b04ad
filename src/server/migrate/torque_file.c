#include "error.h"
#include "migrate/formats.h"
#include "text_file.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

void torque_file_free(struct torque_file *file)
{
    g_ptr_array_unref(file->fields);
    g_ptr_array_unref(file->attributes);
    g_free(file);
}

static bool read_format(struct torque_file *file, struct span bytes, const char *root, GError **error)
{
    if (bytes.length == 0)
        return fail(error, "the file is empty");
    /* An image starts with a small version number. */
    file->is_binary = memchr(bytes.bytes, '\0', MIN(bytes.length, sizeof(int32_t))) != NULL;
    if (!file->is_binary)
        return xml_read(file, bytes, root, error);
    if (g_str_equal(root, "job"))
        return binary_read_job(file, bytes, error);
    return g_str_equal(root, "array") ? binary_read_array(file, bytes, error) : fail(error, "the file is not XML");
}

struct torque_file *torque_file_parse(struct span bytes, const char *root, GError **error)
{
    g_autoptr(TorqueFile) file = g_new0(struct torque_file, 1);

    file->fields = attribute_list_new();
    file->attributes = attribute_list_new();
    return read_format(file, bytes, root, error) ? g_steal_pointer(&file) : NULL;
}

GBytes *torque_bytes_read(const char *path, size_t limit, GError **error)
{
    struct stat status;
    char *bytes;
    gsize length;

    if (stat(path, &status) < 0)
        fail_errno(error, "%s: cannot read", path);
    else if (!S_ISREG(status.st_mode))
        fail(error, "%s: not a plain file", path);
    else if ((size_t)status.st_size > limit)
        fail(error, "%s: larger than %zu MiB", path, limit >> 20);
    else if (g_file_get_contents(path, &bytes, &length, error))
        return g_bytes_new_take(bytes, length);
    else
        g_prefix_error(error, "%s: ", path);
    return NULL;
}

struct torque_file *torque_file_read(const char *path, const char *root, GError **error)
{
    g_autoptr(GBytes) bytes = torque_bytes_read(path, TEXT_FILE_MAX_SIZE, error);

    if (!bytes)
        return NULL;

    struct torque_file *file = torque_file_parse(span_of_bytes(bytes), root, error);
    if (!file)
        g_prefix_error(error, "%s: ", path);
    return file;
}

bool torque_file_number(const struct torque_file *file, const char *field, int64_t least, int64_t most, int64_t *number,
                        GError **error)
{
    const char *text = attribute_list_find(file->fields, field);

    return (text && g_ascii_string_to_signed(text, 10, least, most, number, NULL)) ||
           fail(error, "its %s is missing or out of range", field);
}

bool torque_folder_list(const char *folder, const char *ending, GPtrArray *paths, GError **error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);

    if (count < 0)
        return text_file_is_missing(folder, error);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.' && g_str_has_suffix(entries[i]->d_name, ending))
            g_ptr_array_add(paths, g_build_filename(folder, entries[i]->d_name, NULL));
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

/* Sites turn the setting on and off, so it does not tell where the files are. */
bool torque_jobs_list(const char *private_folder, const char *ending, GPtrArray *paths, GError **error)
{
    static const char *const subfolders[] = {"", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};

    for (size_t i = 0; i < G_N_ELEMENTS(subfolders); i++) {
        g_autofree char *folder = g_build_filename(private_folder, "jobs", subfolders[i], NULL);
        if (!torque_folder_list(folder, ending, paths, error))
            return false;
    }
    return true;
}
