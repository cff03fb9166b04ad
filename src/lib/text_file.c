#include "text_file.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_size(const char *path, size_t size, GError **error)
{
    return size <= TEXT_FILE_MAX_SIZE || fail(error, "%s: larger than %d MiB", path, TEXT_FILE_MAX_SIZE >> 20);
}

static bool check_is_text(const char *path, const char *text, size_t length, GError **error)
{
    if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff"))
        return fail(error, "%s:1: the file is UTF-16; save it as UTF-8", path);
    if (strlen(text) == length)
        return true;

    unsigned line = 1;
    for (const char *at = text; *at; at++)
        line += *at == '\n';
    return fail(error, "%s:%u: a NUL byte; save the file as plain UTF-8 text", path, line);
}

bool text_file_is_missing(const char *path, GError **error)
{
    if (errno != ENOENT)
        return fail_errno(error, "%s", path);
    return !g_file_test(path, G_FILE_TEST_IS_SYMLINK) || fail(error, "%s: a symbolic link to a missing file", path);
}

static bool check_is_readable(const char *path, const struct stat *status, GError **error)
{
    if (!S_ISREG(status->st_mode))
        return fail(error, "%s: not a regular file", path);
    return check_size(path, (size_t)status->st_size, error);
}

char *text_file_read(const char *path, GError **error)
{
    struct stat status;
    g_autofree char *text = NULL;
    g_autoptr(GError) fault = NULL;
    gsize length = 0;

    if (stat(path, &status) != 0)
        return text_file_is_missing(path, error) ? g_strdup("") : NULL;
    if (!check_is_readable(path, &status, error))
        return NULL;
    if (!g_file_get_contents(path, &text, &length, &fault)) {
        fail(error, "%s: %s", path, fault->message);
        return NULL;
    }
    return check_is_text(path, text, length, error) ? g_steal_pointer(&text) : NULL;
}

struct text_lines text_lines_of(const char *text)
{
    static const char bom[] = "\xef\xbb\xbf";

    return (struct text_lines){strncmp(text, bom, strlen(bom)) == 0 ? text + strlen(bom) : text, 0};
}

bool text_lines_next(struct text_lines *lines, struct span *line)
{
    const char *end = lines->next;

    if (!*end)
        return false;
    while (*end && *end != '\n' && *end != '\r')
        end++;
    *line = (struct span){lines->next, (size_t)(end - lines->next)};
    end += *end == '\r';
    end += *end == '\n';
    lines->next = end;
    lines->number++;
    return true;
}

static bool copy_permissions(const char *path, int fd)
{
    struct stat old;

    if (stat(path, &old) != 0)
        return errno == ENOENT;
    /* Only root can give a file away. */
    return (fchown(fd, old.st_uid, old.st_gid) == 0 || errno == EPERM) && fchmod(fd, old.st_mode & ALLPERMS) == 0;
}

static bool write_durably(int fd, struct span text)
{
    while (text.length > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, text.bytes, text.length));
        if (written < 0)
            return false;
        text = (struct span){text.bytes + written, text.length - (size_t)written};
    }
    return fsync(fd) == 0;
}

static bool check_unchanged(const char *path, const char *expected, GError **error)
{
    g_autofree char *text = text_file_read(path, error);

    return text && (strcmp(text, expected) == 0 || fail(error, "%s: changed by someone else meanwhile", path));
}

static bool sync_folder(const char *folder, GError **error)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (fd >= 0 && fsync(fd) == 0) || fail_errno(error, "%s: cannot sync", folder);

    if (fd >= 0)
        close(fd);
    return synced;
}

bool text_file_replace(const char *path, const char *text, const char *expected, GError **error)
{
    if (!check_size(path, strlen(text), error))
        return false;

    g_autofree char *resolved = realpath(path, NULL);
    if (!resolved && !text_file_is_missing(path, error))
        return false;

    const char *target = resolved ? resolved : path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".new-XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0644);
    if (fd < 0)
        return fail_errno(error, "%s: cannot create a file in %s", path, folder);

    bool written = (copy_permissions(target, fd) && write_durably(fd, span_of(text))) ||
                   fail_errno(error, "%s: cannot write", path);
    close(fd);

    /* The comparison comes after the slow fsync, so that little time lies between it and the rename. */
    if (written && (!expected || check_unchanged(path, expected, error)) &&
        (rename(temporary, target) == 0 || fail_errno(error, "%s: cannot replace", path)))
        return sync_folder(folder, error);
    unlink(temporary);
    return false;
}
