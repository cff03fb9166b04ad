/* One of Torque's state files: serverdb, a queue, a job or an array. Each is a few plain fields and perhaps a list of
 * attributes, as XML or, for the jobs and arrays of Torque 4, as an x86-64 memory image. */
#pragma once

#include "attribute.h"

#define JOB_ENDING ".JB"
#define TEMPLATE_ENDING ".TA"

struct torque_file {
    GPtrArray *fields;     /* of struct attribute, under the names that the XML has */
    GPtrArray *attributes; /* a value that Torque marks as a default has ATTRIBUTE_DEFAULT */
    bool is_binary;
};

/* `root` is "server_db", "queue", "job" or "array". No I/O. */
struct torque_file *torque_file_parse(struct span bytes, const char *root, GError **error);

/* The same from a path, with which any message starts. */
struct torque_file *torque_file_read(const char *path, const char *root, GError **error);

void torque_file_free(struct torque_file *file);
typedef struct torque_file TorqueFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TorqueFile, torque_file_free)

/* A field that must be there, and be a number from `least` to `most`. */
bool torque_file_number(const struct torque_file *file, const char *field, int64_t least, int64_t most, int64_t *number,
                        GError **error);

/* All of a plain file of at most `limit` bytes. */
GBytes *torque_bytes_read(const char *path, size_t limit, GError **error);

static inline struct span span_of_bytes(GBytes *bytes)
{
    return (struct span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

/* Adds the paths in `folder` whose names end in `ending`, in order. A missing folder has none. */
bool torque_folder_list(const char *folder, const char *ending, GPtrArray *paths, GError **error);

/* The same for server_priv/jobs, with the subfolders of use_jobs_subdirs. */
bool torque_jobs_list(const char *private_folder, const char *ending, GPtrArray *paths, GError **error);
