#include "store/store.h"
#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* With characters that mean something in a URI. */
#define NAME "the store?%41#"

static struct store *open_store(enum store_mode mode)
{
    g_autoptr(GError) error = NULL;
    struct store *store = store_open(unit_path(NAME), mode, &error);

    ck_assert_msg(store, "%s", error->message);
    return store;
}

static void put(struct store_batch *batch, const char *kind, const char *name, const char *note)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, "note", NULL, note, ATTRIBUTE_SET);
    store_batch_put(batch, kind, name, attributes);
}

static bool commit_note(struct store *store, const char *name, const char *note)
{
    struct store_batch *batch = store_batch_new();

    put(batch, "node", name, note);
    bool committed = store_commit(store, batch, NULL);
    store_batch_free(batch);
    return committed;
}

static bool describe(void *text, const char *name, const GPtrArray *attributes, GError **error G_GNUC_UNUSED)
{
    g_string_append_printf(text, "%s=%s ", name, attribute_list_find(attributes, "note"));
    return true;
}

/* What a fresh opening finds, or why it fails. */
static const char *nodes_found(enum store_mode mode)
{
    g_autoptr(GError) error = NULL;
    GString *text = g_string_new(NULL);
    struct store *store = store_open(unit_path(NAME), mode, &error);

    if (!store || !store_load(store, "node", describe, text, &error))
        g_string_assign(text, error->message);
    store_close(store);
    return unit_keep(g_string_free(text, false));
}

/* A digest of the store's files, which also shows which of them exist. */
static const char *files_on_disk(void)
{
    GString *digest = g_string_new(NULL);

    for (const char *const *name = (const char *[]){NAME, NAME "-wal", NAME "-shm", NULL}; *name; name++) {
        g_autofree char *bytes = NULL;
        gsize size;

        if (g_file_get_contents(unit_path(*name), &bytes, &size, NULL))
            g_string_append(digest, unit_keep(g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)bytes, size)));
        g_string_append_c(digest, '/');
    }
    return unit_keep(g_string_free(digest, false));
}

static void commit_and_stop(void)
{
    struct store *store = open_store(STORE_READ_WRITE);

    ck_assert(commit_note(store, "n1", "kept"));
    store_close(store);
}

static void commit_and_be_killed(void)
{
    int status;
    pid_t server = fork();

    if (server == 0) {
        commit_note(store_open(unit_path(NAME), STORE_READ_WRITE, NULL), "n1", "kept");
        raise(SIGKILL);
    }
    ck_assert_int_eq(waitpid(server, &status, 0), server);
}

static void commit_and_lose_the_index(void)
{
    commit_and_be_killed();
    ck_assert_int_eq(unlink(unit_path(NAME "-shm")), 0);
}

static void run_sql(const char *sql)
{
    sqlite3 *database;

    ck_assert_int_eq(sqlite3_open(unit_path(NAME), &database), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void scribble(const char *name, off_t offset)
{
    int fd = open(unit_path(name), O_WRONLY);

    ck_assert_int_eq(pwrite(fd, "garbage garbage!", 16, offset), 16);
    close(fd);
}

START_TEST(records_keep_the_order_in_which_they_were_first_put)
{
    struct store *store = open_store(STORE_READ_WRITE);
    struct store_batch *batch = store_batch_new();

    put(batch, "node", "z", "first");
    put(batch, "node", "gone", "");
    put(batch, "node", "again", "old");
    put(batch, "queue", "z", "another kind");
    put(batch, "node", "a'; --", "\xff\n");
    put(batch, "node", "z", "second");
    store_batch_delete(batch, "node", "gone");
    store_batch_delete(batch, "node", "again");
    store_batch_delete(batch, "node", "never there");
    put(batch, "node", "again", "new");
    ck_assert(store_commit(store, batch, NULL));
    store_batch_free(batch);
    store_close(store);
    ck_assert_str_eq(nodes_found(STORE_READ_WRITE), "z=second a'; --=\xff\n again=new ");
}
END_TEST

START_TEST(only_the_owner_can_read_the_files)
{
    struct stat status;

    umask(0);
    commit_and_be_killed();
    for (const char *const *name = (const char *[]){NAME, NAME "-wal", NAME "-shm", NULL}; *name; name++) {
        ck_assert_int_eq(stat(unit_path(*name), &status), 0);
        ck_assert_uint_eq(status.st_mode & 0777, 0600);
    }
}
END_TEST

static void (*const endings[])(void) = {commit_and_stop, commit_and_be_killed, commit_and_lose_the_index};

START_TEST(a_commit_outlives_the_server_and_reading_it_changes_nothing)
{
    endings[_i]();
    const char *before = files_on_disk();
    ck_assert_str_eq(nodes_found(STORE_READ_ONLY), "n1=kept ");
    ck_assert_str_eq(files_on_disk(), before);
    ck_assert_str_eq(nodes_found(STORE_READ_WRITE), "n1=kept ");
}
END_TEST

START_TEST(a_reader_sees_one_moment_and_does_not_hold_up_the_server)
{
    struct store *server = open_store(STORE_READ_WRITE);
    g_autoptr(GString) seen = g_string_new(NULL);

    ck_assert(commit_note(server, "n1", "early"));
    struct store *reader = open_store(STORE_READ_ONLY);
    ck_assert(commit_note(server, "n1", "late"));
    ck_assert(store_load(reader, "node", describe, seen, NULL));
    ck_assert_str_eq(seen->str, "n1=early ");
    ck_assert(!commit_note(reader, "n2", "refused"));
    store_close(reader);
    store_close(server);
}
END_TEST

START_TEST(a_missing_store_reads_as_empty_and_stays_missing)
{
    ck_assert_str_eq(nodes_found(STORE_READ_ONLY), "");
    ck_assert_str_eq(files_on_disk(), "///");
}
END_TEST

START_TEST(a_creation_that_was_cut_short_is_done_again)
{
    unit_write(NAME ".new", "half a store");
    commit_and_stop();
    ck_assert_str_eq(nodes_found(STORE_READ_ONLY), "n1=kept ");
    ck_assert_ptr_null(unit_read(NAME ".new"));
}
END_TEST

enum damage { GARBAGE, CUT, EMPTIED, BAD_PAGE, BAD_RECORD, EMPTY_BY_JOURNAL, ONLY_JOURNAL, BAD_JOURNAL, DAMAGE_COUNT };

static void make_damaged_store(enum damage damage)
{
    (damage < EMPTY_BY_JOURNAL ? commit_and_stop : commit_and_be_killed)();
    if (damage == GARBAGE || damage == BAD_PAGE)
        scribble(NAME, damage == GARBAGE ? 0 : 2 * 4096);
    else if (damage == BAD_JOURNAL)
        scribble(NAME "-wal", 0);
    else if (damage == BAD_RECORD)
        run_sql("UPDATE records SET attributes = substr(attributes, 1, 9)");
    else if (damage == ONLY_JOURNAL)
        ck_assert_int_eq(unlink(unit_path(NAME)), 0);
    else
        ck_assert_int_eq(truncate(unit_path(NAME), damage == CUT ? 5000 : 0), 0);
}

START_TEST(damage_is_reported_and_left_as_it_is)
{
    make_damaged_store(_i);
    const char *before = files_on_disk();
    ck_assert_ptr_nonnull(strstr(nodes_found(STORE_READ_ONLY), NAME ": the store is damaged"));
    ck_assert_str_eq(files_on_disk(), before);
    ck_assert_ptr_nonnull(strstr(nodes_found(STORE_READ_WRITE), NAME ": the store is damaged"));
    ck_assert_mem_eq(files_on_disk(), before, strcspn(before, "/") + 1);
}
END_TEST

START_TEST(a_later_format_and_a_strangers_database_are_refused)
{
    commit_and_stop();
    run_sql("PRAGMA user_version = 99");
    ck_assert_ptr_nonnull(strstr(nodes_found(STORE_READ_WRITE), "has format 99"));
    run_sql("PRAGMA application_id = 0");
    ck_assert_ptr_nonnull(strstr(nodes_found(STORE_READ_WRITE), "not a Muster store"));
}
END_TEST

START_TEST(a_commit_that_does_not_fit_changes_nothing_and_the_next_one_works)
{
    struct store *store = open_store(STORE_READ_WRITE);
    struct store_batch *batch = store_batch_new();
    struct rlimit size;

    put(batch, "node", "small", "lost");
    put(batch, "node", "large", unit_keep(g_strnfill(500000, 'x')));
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &size);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, size.rlim_max});
    bool committed = store_commit(store, batch, NULL);
    setrlimit(RLIMIT_FSIZE, &size);

    ck_assert(!committed);
    ck_assert(commit_note(store, "n1", "kept"));
    store_batch_free(batch);
    store_close(store);
    ck_assert_str_eq(nodes_found(STORE_READ_WRITE), "n1=kept ");
}
END_TEST

START_TEST(a_destroyed_store_leaves_nothing)
{
    commit_and_be_killed();
    ck_assert(store_destroy(unit_path(NAME), NULL));
    ck_assert_str_eq(files_on_disk(), "///");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, records_keep_the_order_in_which_they_were_first_put);
    tcase_add_test(tests, only_the_owner_can_read_the_files);
    tcase_add_loop_test(tests, a_commit_outlives_the_server_and_reading_it_changes_nothing, 0, G_N_ELEMENTS(endings));
    tcase_add_test(tests, a_reader_sees_one_moment_and_does_not_hold_up_the_server);
    tcase_add_test(tests, a_missing_store_reads_as_empty_and_stays_missing);
    tcase_add_test(tests, a_creation_that_was_cut_short_is_done_again);
    tcase_add_loop_test(tests, damage_is_reported_and_left_as_it_is, 0, DAMAGE_COUNT);
    tcase_add_test(tests, a_later_format_and_a_strangers_database_are_refused);
    tcase_add_test(tests, a_commit_that_does_not_fit_changes_nothing_and_the_next_one_works);
    tcase_add_test(tests, a_destroyed_store_leaves_nothing);
}
