/* The store on SQLite. A new one is built under another name and then renamed, so a file at the store's path that is
 * not a whole store is always damage, never a start that was cut short. */
#include "error.h"
#include "store/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPLICATION_ID 1297437522 /* "MUSR" */
#define FORMAT 1

enum { BUSY_MILLISECONDS = 5000, JOURNAL_HEADER_SIZE = 32, JOURNAL_MAGIC = 0x377f0682 };

// clang-format off
static const char schema[] =
    "PRAGMA synchronous = OFF;"
    "PRAGMA journal_mode = OFF;"
    "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID) ";"
    "PRAGMA user_version = " G_STRINGIFY(FORMAT) ";"
    "CREATE TABLE records (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, attributes BLOB NOT NULL,"
    "                      UNIQUE (kind, name));"
    "PRAGMA journal_mode = WAL;";
// clang-format on

static const char put_sql[] = "INSERT INTO records (kind, name, attributes) VALUES (?, ?, ?) "
                              "ON CONFLICT (kind, name) DO UPDATE SET attributes = excluded.attributes";
static const char delete_sql[] = "DELETE FROM records WHERE kind = ? AND name = ?";
static const char get_sql[] = "SELECT name, attributes FROM records WHERE kind = ? AND name = ?";

/* The + keeps SQLite from the index, whose rows it would have to sort. */
static const char load_sql[] = "SELECT name, attributes FROM records WHERE +kind = ? ORDER BY id";

struct store {
    char *path;
    sqlite3 *database; /* NULL if a store that is only read is missing */
    sqlite3_stmt *put;
    sqlite3_stmt *delete;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool damaged(const char *path, const char *cause, GError **error)
{
    return fail(error, "%s: the store is damaged (%s); restore it from a backup", path, cause);
}

/* Sets `*error` from the last call on the database. */
static bool failed(const struct store *store, GError **error)
{
    int code = sqlite3_errcode(store->database), system_code = sqlite3_system_errno(store->database);
    const char *message = sqlite3_errmsg(store->database);

    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return damaged(store->path, message, error);
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_code)
        return fail(error, "%s: %s: %s", store->path, message, g_strerror(system_code));
    return fail(error, "%s: %s", store->path, message);
}

static bool run(struct store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK || failed(store, error);
}

static bool prepare(struct store *store, const char *sql, sqlite3_stmt **statement, GError **error)
{
    return sqlite3_prepare_v2(store->database, sql, -1, statement, NULL) == SQLITE_OK || failed(store, error);
}

static bool connect_to(struct store *store, const char *parameters, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(store->path, NULL);
    g_autofree char *escaped = g_uri_escape_string(absolute, "/", false);
    g_autofree char *uri = g_strdup_printf("file://%s?%s", escaped, parameters);

    if (sqlite3_open_v2(uri, &store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) != SQLITE_OK)
        return failed(store, error);
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    return true;
}

/* SQLite keeps its journal in PATH-wal, and an index to that in PATH-shm. */
static bool has_companion(const char *path, const char *suffix)
{
    g_autofree char *companion = g_strconcat(path, suffix, NULL);

    return access(companion, F_OK) == 0;
}

bool store_destroy(const char *path, GError **error)
{
    /* The journal goes last: alone it is known for damage, whereas a store without it would just be out of date. */
    static const char *const suffixes[] = {"", "-shm", "-wal"};

    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *file = g_strconcat(path, suffixes[i], NULL);
        if (unlink(file) < 0 && errno != ENOENT)
            return fail_errno(error, "%s: cannot delete", file);
    }
    return true;
}

static bool sync_path(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (fd >= 0 && fsync(fd) == 0) || fail_errno(error, "%s: cannot sync", path);

    if (fd >= 0)
        close(fd);
    return synced;
}

static bool write_empty_store(const char *path, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0)
        return fail_errno(error, "%s: cannot create", path);
    close(fd);

    struct store draft = {.path = (char *)path};
    bool written = connect_to(&draft, "mode=rw", error) && run(&draft, schema, error);
    sqlite3_close(draft.database);
    return written;
}

/* Two syncs in all: the file, and its name. */
static bool create(const char *path, GError **error)
{
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    g_autofree char *folder = g_path_get_dirname(path);

    return store_destroy(draft, error) && write_empty_store(draft, error) && sync_path(draft, error) &&
           (rename(draft, path) == 0 || fail_errno(error, "%s: cannot create", path)) && sync_path(folder, error);
}

/* SQLite would take such a journal for an empty one, and drop the commits in it. A crash cannot leave one, since the
 * header is synced before anything follows it. */
static bool journal_is_garbled(const char *path)
{
    g_autofree char *journal = g_strconcat(path, "-wal", NULL);
    int fd = open(journal, O_RDONLY | O_CLOEXEC);
    uint32_t start[JOURNAL_HEADER_SIZE / sizeof(uint32_t) + 1];

    if (fd < 0)
        return false;
    bool garbled = read(fd, start, sizeof start) == sizeof start && (GUINT32_FROM_BE(start[0]) & ~1U) != JOURNAL_MAGIC;
    close(fd);
    return garbled;
}

/* Finds the kinds of damage that SQLite would take for a new database. */
static bool inspect_files(const char *path, bool *exists, GError **error)
{
    struct stat status;

    *exists = lstat(path, &status) == 0 || errno != ENOENT;
    if (!*exists)
        return !has_companion(path, "-wal") || damaged(path, "it is missing, but its journal is there", error);
    if (stat(path, &status) < 0)
        return fail_errno(error, "%s: cannot open", path);
    if (status.st_size == 0)
        return damaged(path, "the file is empty", error);
    return !journal_is_garbled(path) || damaged(path, "its journal is garbled", error);
}

static bool verify(struct store *store, GError **error)
{
    g_autoptr(sqlite3_stmt) facts = NULL;

    /* Until the store is known to be sound, closing it must not rewrite it. */
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, NULL);
    if (!prepare(store, "SELECT * FROM pragma_application_id, pragma_user_version, pragma_quick_check(1)", &facts,
                 error))
        return false;
    if (sqlite3_step(facts) != SQLITE_ROW)
        return failed(store, error);

    int format = sqlite3_column_int(facts, 1);
    if (sqlite3_column_int(facts, 0) != APPLICATION_ID)
        return fail(error, "%s: not a Muster store", store->path);
    if (format != FORMAT)
        return fail(error, "%s: the store has format %d, and this version reads format %d", store->path, format,
                    FORMAT);
    if (g_strcmp0((const char *)sqlite3_column_text(facts, 2), "ok") != 0)
        return damaged(store->path, "its pages do not fit together", error);
    return true;
}

/* All but scripts is read once, so a small cache is enough. */
static bool open_to_write(struct store *store, GError **error)
{
    if (!connect_to(store, "mode=rw", error) || !verify(store, error) ||
        !run(store, "PRAGMA synchronous = FULL; PRAGMA cache_size = -256", error) ||
        !prepare(store, put_sql, &store->put, error) || !prepare(store, delete_sql, &store->delete, error))
        return false;
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false, NULL);
    return true;
}

/* Even a reader makes whichever companion is missing, unless it is told that it needs none. A running server has both,
 * so without them there is nobody to share locks with. */
static bool connect_to_read(struct store *store, GError **error)
{
    if (!has_companion(store->path, "-wal"))
        return connect_to(store, "mode=ro&immutable=1", error);
    if (!has_companion(store->path, "-shm"))
        return connect_to(store, "mode=ro&vfs=unix-none", error) &&
               run(store, "PRAGMA locking_mode = EXCLUSIVE", error);
    return connect_to(store, "mode=ro&readonly_shm=1", error);
}

/* In one transaction, so that all loads see the same moment. */
static bool open_to_read(struct store *store, GError **error)
{
    return connect_to_read(store, error) && run(store, "BEGIN", error) && verify(store, error);
}

static bool open_in_mode(struct store *store, enum store_mode mode, GError **error)
{
    bool exists;

    if (!inspect_files(store->path, &exists, error))
        return false;
    if (mode == STORE_READ_ONLY)
        return !exists || open_to_read(store, error);
    return (exists || create(store->path, error)) && open_to_write(store, error);
}

struct store *store_open(const char *path, enum store_mode mode, GError **error)
{
    struct store *store = g_new0(struct store, 1);

    store->path = g_strdup(path);
    if (!open_in_mode(store, mode, error))
        g_clear_pointer(&store, store_close);
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    sqlite3_finalize(store->put);
    sqlite3_finalize(store->delete);
    sqlite3_close(store->database);
    g_free(store->path);
    g_free(store);
}

static bool visit_row(struct store *store, sqlite3_stmt *row, store_visitor *visit, void *data, GError **error)
{
    const char *name = (const char *)sqlite3_column_text(row, 0);
    const char *bytes = sqlite3_column_blob(row, 1);
    g_autoptr(GPtrArray) attributes = store_record_decode((struct span){bytes, (size_t)sqlite3_column_bytes(row, 1)});

    if (!name || !attributes)
        return damaged(store->path, "a record cannot be read", error);
    return visit(data, name, attributes, error);
}

/* `name` is NULL for every record of the kind. */
static bool visit_rows(struct store *store, const char *kind, const char *name, store_visitor *visit, void *data,
                       GError **error)
{
    g_autoptr(sqlite3_stmt) rows = NULL;
    int result;

    if (!store->database)
        return true;
    if (!prepare(store, name ? get_sql : load_sql, &rows, error))
        return false;
    sqlite3_bind_text(rows, 1, kind, -1, SQLITE_STATIC);
    if (name)
        sqlite3_bind_text(rows, 2, name, -1, SQLITE_STATIC);
    while ((result = sqlite3_step(rows)) == SQLITE_ROW)
        if (!visit_row(store, rows, visit, data, error))
            return false;
    return result == SQLITE_DONE || failed(store, error);
}

bool store_load(struct store *store, const char *kind, store_visitor *visit, void *data, GError **error)
{
    return visit_rows(store, kind, NULL, visit, data, error);
}

bool store_get(struct store *store, const char *kind, const char *name, store_visitor *visit, void *data,
               GError **error)
{
    return visit_rows(store, kind, name, visit, data, error);
}

static bool apply(struct store *store, const struct store_change *change, GError **error)
{
    sqlite3_stmt *statement = change->record ? store->put : store->delete;

    sqlite3_bind_text(statement, 1, change->kind, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, change->name, -1, SQLITE_STATIC);
    if (change->record)
        sqlite3_bind_blob64(statement, 3, change->record->str, change->record->len, SQLITE_STATIC);

    bool applied = sqlite3_step(statement) == SQLITE_DONE || failed(store, error);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return applied;
}

bool store_commit(struct store *store, const struct store_batch *batch, GError **error)
{
    if (batch->changes->len == 0)
        return true;
    if (!store->put)
        return fail(error, "%s: the store is open only for reading", store->path);

    bool sound = run(store, "BEGIN IMMEDIATE", error);
    for (guint i = 0; sound && i < batch->changes->len; i++)
        sound = apply(store, &g_array_index(batch->changes, struct store_change, i), error);
    if (sound && run(store, "COMMIT", error))
        return true;
    run(store, "ROLLBACK", NULL); /* fails if SQLite has rolled back already */
    return false;
}
