#include "accounting/ledger.h"
#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

off_t ledger_floor_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_size : 0;
}

struct ledger *ledger_new(const char *path, off_t floor)
{
    struct ledger *ledger = g_new(struct ledger, 1);

    *ledger = (struct ledger){.path = g_strdup(path), .floor = floor, .lines = g_string_new(NULL), .fd = -1};
    return ledger;
}

static void close_file(struct ledger *ledger)
{
    if (ledger->fd >= 0)
        close(ledger->fd);
    ledger->fd = -1;
}

void ledger_free(struct ledger *ledger)
{
    close_file(ledger);
    g_string_free(ledger->lines, TRUE);
    g_free(ledger->path);
    g_free(ledger);
}

static bool append(int fd, struct span bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.bytes + done, bytes.length - done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

/* The whole lines past the floor. What follows them is a write that was cut short, or a hole, and is taken off. */
static char *read_tail(struct ledger *ledger)
{
    struct stat status;

    if (fstat(ledger->fd, &status) < 0)
        return NULL;
    if (status.st_size < ledger->floor)
        ledger->floor = 0; /* it is another file now */

    size_t size = (size_t)(status.st_size - ledger->floor);
    g_autofree char *tail = g_malloc0(size + 1);
    if (size > 0 && pread(ledger->fd, tail, size, ledger->floor) != (ssize_t)size)
        return NULL;

    const char *last = strrchr(tail, '\n');
    size_t whole = last ? (size_t)(last + 1 - tail) : 0;
    tail[whole] = '\0';
    return whole == size || ftruncate(ledger->fd, ledger->floor + (off_t)whole) == 0 ? g_steal_pointer(&tail) : NULL;
}

/* Two records may have the same text, so each line of the file stands for only one. */
static void add_missing(GString *missing, const char *lines, const char *tail)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct span line;

    for (struct span rest = span_of(tail); span_split(&rest, '\n', &line);) {
        char *key = span_copy(line);
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1));
    }
    for (struct span rest = span_of(lines); span_split(&rest, '\n', &line);) {
        char *key = span_copy(line);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        if (count == 0)
            span_append(missing, (struct span){line.bytes, line.length + 1});
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(count - (count > 0)));
    }
}

/* Someone else's last line may lack its end. */
static bool floor_is_in_a_line(const struct ledger *ledger)
{
    char before;

    return ledger->floor > 0 && pread(ledger->fd, &before, 1, ledger->floor - 1) == 1 && before != '\n';
}

static bool catch_up(struct ledger *ledger)
{
    g_autoptr(GString) missing = g_string_new(NULL);

    ledger->fd = open(ledger->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0644);

    g_autofree char *tail = ledger->fd < 0 ? NULL : read_tail(ledger);
    if (!tail)
        return false;
    if (!*tail && floor_is_in_a_line(ledger))
        g_string_append_c(missing, '\n');
    add_missing(missing, ledger->lines->str, tail);
    return append(ledger->fd, (struct span){missing->str, missing->len});
}

static bool give_up(struct ledger *ledger, GError **error)
{
    fail_errno(error, "%s: cannot write", ledger->path);
    ledger->has_failed = true;
    close_file(ledger);
    return false;
}

bool ledger_write(struct ledger *ledger, GError **error)
{
    struct span fresh = {ledger->lines->str + ledger->written, ledger->lines->len - ledger->written};

    if (!(ledger->fd < 0 ? catch_up(ledger) : append(ledger->fd, fresh)))
        return give_up(ledger, error);
    ledger->written = ledger->lines->len;
    ledger->has_failed = false;
    return true;
}

static bool sync_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_synced = fd >= 0 && fsync(fd) == 0;

    if (fd >= 0)
        close(fd);
    return is_synced;
}

bool ledger_sync(struct ledger *ledger, GError **error)
{
    if (!ledger_write(ledger, error))
        return false;
    if (fdatasync(ledger->fd) == 0)
        return ledger->floor > 0 || sync_folder_of(ledger->path) || give_up(ledger, error);
    if (errno == EINVAL)
        return true; /* a device, such as /dev/null */

    /* The lines may now be read back and yet never reach the disk, so they are to be written afresh. */
    give_up(ledger, error);
    if (truncate(ledger->path, ledger->floor) < 0)
        g_prefix_error(error, "accounting records may be lost: ");
    return false;
}
