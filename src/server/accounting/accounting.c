#include "accounting/accounting.h"
#include "accounting/ledger.h"
#include "accounting/record.h"
#include "error.h"
#include "log.h"

#include <stdio.h>
#include <unistd.h>

#define KIND "accounting"

/* A stored value has a limited length, and an exec_host has none. */
enum { PIECE_BYTES = 48 << 10, SECONDS_A_DAY = 24 * 60 * 60, DAY_DIGITS = 8 };

struct staged {
    struct ledger *ledger;
    char *line;
};

struct accounting {
    struct store *store;
    char *folder;
    char *file;
    /* The records in the store are numbered from 0, and leave it all together. */
    guint64 stored;
    GPtrArray *ledgers; /* of the files that they are for */
    GArray *staged;     /* those of the batch that is being made */
    char expired_before[DAY_DIGITS + 1];
};

struct record_name {
    char text[24];
};

static struct record_name record_name(guint64 number)
{
    struct record_name name;

    snprintf(name.text, sizeof(name.text), "%" G_GUINT64_FORMAT, number);
    return name;
}

static void name_day(char day[DAY_DIGITS + 1], time_t when)
{
    strftime(day, DAY_DIGITS + 1, "%Y%m%d", localtime_r(&when, &(struct tm){0}));
}

/* `file` is a day or an absolute path. A new ledger starts at `floor`, or at the file's end if that is NULL. */
static struct ledger *ledger_for(struct accounting *accounting, const char *file, const char *floor)
{
    g_autofree char *path = g_canonicalize_filename(file, accounting->folder);

    for (guint i = 0; i < accounting->ledgers->len; i++)
        if (g_str_equal(((struct ledger *)accounting->ledgers->pdata[i])->path, path))
            return accounting->ledgers->pdata[i];

    struct ledger *ledger = ledger_new(path, floor ? g_ascii_strtoll(floor, NULL, 10) : ledger_floor_of(path));
    g_ptr_array_add(accounting->ledgers, ledger);
    return ledger;
}

static void complain(const GError *error)
{
    log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "Act", KIND, "%s; the accounting records wait in the store",
                  error->message);
}

static bool for_each_ledger(struct accounting *accounting, bool (*act)(struct ledger *, GError **))
{
    bool all_went_well = true;

    for (guint i = 0; i < accounting->ledgers->len; i++) {
        g_autoptr(GError) error = NULL;
        if (!act(accounting->ledgers->pdata[i], &error)) {
            complain(error);
            all_went_well = false;
        }
    }
    return all_went_well;
}

static void settle_records(struct accounting *accounting)
{
    g_autoptr(GError) error = NULL;

    if (accounting->ledgers->len == 0 || accounting->staged->len > 0 || !for_each_ledger(accounting, ledger_sync))
        return;

    struct store_batch *batch = store_batch_new();
    for (guint64 i = 0; i < accounting->stored; i++)
        store_batch_delete(batch, KIND, record_name(i).text);
    if (store_commit(accounting->store, batch, &error)) {
        accounting->stored = 0;
        /* This closes the files, so that one that has been rotated is made anew. */
        g_ptr_array_set_size(accounting->ledgers, 0);
    } else {
        complain(error);
    }
    store_batch_free(batch);
}

static bool load_record(void *data, const char *name, const GPtrArray *attributes, GError **error)
{
    struct accounting *accounting = data;
    const char *file = attribute_list_find(attributes, "file"), *floor = attribute_list_find(attributes, "floor");

    if (!file || !floor || !g_str_equal(name, record_name(accounting->stored++).text))
        return fail(error, "the store's accounting record %s is damaged", name);

    struct ledger *ledger = ledger_for(accounting, file, floor);
    for (guint i = 2; i < attributes->len; i++)
        g_string_append(ledger->lines, ((const struct attribute *)attributes->pdata[i])->value);
    return true;
}

static void clear_staged(void *staged)
{
    g_free(((struct staged *)staged)->line);
}

static void accounting_free(struct accounting *accounting)
{
    g_array_unref(accounting->staged);
    g_ptr_array_unref(accounting->ledgers);
    g_free(accounting->folder);
    g_free(accounting->file);
    g_free(accounting);
}

struct accounting *accounting_open(struct store *store, const char *folder, const char *file, GError **error)
{
    if (!file && g_mkdir_with_parents(folder, 0755) < 0) {
        fail_errno(error, "cannot make %s", folder);
        return NULL;
    }

    struct accounting *accounting = g_new(struct accounting, 1);
    *accounting = (struct accounting){.store = store,
                                      .folder = g_canonicalize_filename(folder, NULL),
                                      .file = file ? g_canonicalize_filename(file, NULL) : NULL,
                                      .ledgers = g_ptr_array_new_with_free_func((GDestroyNotify)ledger_free),
                                      .staged = g_array_new(FALSE, FALSE, sizeof(struct staged))};
    g_array_set_clear_func(accounting->staged, clear_staged);
    if (!store_load(store, KIND, load_record, accounting, error)) {
        accounting_free(accounting);
        return NULL;
    }
    settle_records(accounting);
    return accounting;
}

void accounting_close(struct accounting *accounting)
{
    if (!accounting)
        return;
    settle_records(accounting);
    accounting_free(accounting);
}

static void put_record(struct store_batch *batch, guint64 number, const char *file, off_t floor, const GString *line)
{
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, "file", NULL, file, ATTRIBUTE_SET);
    attribute_list_add(attributes, "floor", NULL, record_name((guint64)floor).text, ATTRIBUTE_SET);
    for (size_t done = 0; done < line->len; done += PIECE_BYTES)
        attribute_list_add_view(attributes, &(struct attribute_view){
                                                .name = SPAN("text"),
                                                .value = {line->str + done, MIN(line->len - done, PIECE_BYTES)},
                                            });
    store_batch_put(batch, KIND, record_name(number).text, attributes);
}

void accounting_add(struct accounting *accounting, struct store_batch *batch, enum accounting_type type,
                    const struct job *job, const char *text, bool list_each_slot, time_t now)
{
    char day[DAY_DIGITS + 1], stamp[32];

    name_day(day, now);
    strftime(stamp, sizeof(stamp), "%m/%d/%Y %H:%M:%S", localtime_r(&now, &(struct tm){0}));

    const char *file = accounting->file ? accounting->file : day;
    struct ledger *ledger = ledger_for(accounting, file, NULL);
    GString *line = g_string_new(stamp);
    record_show(line, type, job, text, list_each_slot, now);
    put_record(batch, accounting->stored + accounting->staged->len, file, ledger->floor, line);
    g_array_append_vals(accounting->staged, &(struct staged){ledger, g_string_free(line, FALSE)}, 1);
}

/* A file that has failed is left to accounting_settle, since each try reads all that waits. */
static bool write_unless_failed(struct ledger *ledger, GError **error)
{
    return ledger->has_failed || ledger_write(ledger, error);
}

void accounting_end_batch(struct accounting *accounting, bool was_committed)
{
    GArray *staged = accounting->staged;

    if (was_committed && staged->len > 0) {
        for (guint i = 0; i < staged->len; i++) {
            const struct staged *record = &g_array_index(staged, struct staged, i);
            g_string_append(record->ledger->lines, record->line);
        }
        accounting->stored += staged->len;
        for_each_ledger(accounting, write_unless_failed);
    }
    g_array_set_size(staged, 0);
}

static bool is_day(const char *name)
{
    return strspn(name, "0123456789") == DAY_DIGITS && !name[DAY_DIGITS];
}

static void remove_old_days(struct accounting *accounting, long keep_days, time_t now)
{
    char oldest_kept[DAY_DIGITS + 1];

    if (keep_days <= 0 || keep_days > now / SECONDS_A_DAY)
        return;
    name_day(oldest_kept, now - keep_days * SECONDS_A_DAY);
    if (g_str_equal(oldest_kept, accounting->expired_before))
        return;
    g_strlcpy(accounting->expired_before, oldest_kept, sizeof(oldest_kept));

    g_autoptr(GDir) folder = g_dir_open(accounting->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(accounting->folder, name, NULL);
        if (is_day(name) && strcmp(name, oldest_kept) < 0)
            unlink(path);
    }
}

void accounting_settle(struct accounting *accounting, const struct config *config, time_t now)
{
    settle_records(accounting);
    if (accounting->ledgers->len == 0)
        remove_old_days(accounting, config_number(config, "accounting_keep_days"), now);
}
