#include "admin/scribe.h"
#include "log.h"
#include "nodefiles/mark_files.h"

enum {
    GATHER_MS = 250,
    RETRY_MS = MS_PER_SECOND,
    /* By then every running mom has reported, and so has been sent a changed list of cluster addresses. */
    SETTLE_MS = 600 * MS_PER_SECOND,
};

static char *digest_addresses(struct cluster *cluster)
{
    g_autoptr(GBytes) list = cluster_address_list(cluster);

    return g_compute_checksum_for_bytes(G_CHECKSUM_MD5, list);
}

/* `records` go into the same commit. */
static bool store_digest(struct scribe *scribe, const GPtrArray *records, GError **error)
{
    g_autofree char *digest = digest_addresses(scribe->cluster);

    if (g_strcmp0(digest, scribe->address_digest) == 0)
        return true;

    struct store_batch *batch = store_batch_new();
    for (guint i = 0; records && i < records->len; i++)
        saved_put_record(batch, records->pdata[i]);
    saved_put_address_digest(batch, digest);
    bool stored = store_commit(scribe->store, batch, error);
    store_batch_free(batch);
    if (stored) {
        g_free(scribe->address_digest);
        scribe->address_digest = g_steal_pointer(&digest);
    }
    return stored;
}

bool scribe_start(struct scribe *scribe, struct saved *saved, struct moment now, GError **error)
{
    scribe->journal = saved->journal;
    saved->journal.edits = NULL;
    scribe->address_digest = g_steal_pointer(&saved->address_digest);
    for (guint i = 0; i < saved->records->len; i++)
        cluster_put_record(scribe->cluster, saved->records->pdata[i], now);
    cluster_define_all(scribe->cluster, saved->files.entries, saved->files.hierarchy, now);
    if (saved->is_new)
        return store_digest(scribe, saved->records, error);

    /* The last server may have died before it wrote the files, or they were edited while none ran. */
    scribe->files_due_ms = now.steady_ms + (scribe->journal.edits->len ? 0 : GATHER_MS);
    g_autofree char *digest = digest_addresses(scribe->cluster);
    if (strcmp(digest, scribe->address_digest) != 0) {
        cluster_announce_membership(scribe->cluster, now);
        scribe->digest_due_ms = now.steady_ms + SETTLE_MS;
    }
    return true;
}

void scribe_clear(struct scribe *scribe)
{
    g_clear_pointer(&scribe->journal.edits, g_ptr_array_unref);
    g_clear_pointer(&scribe->address_digest, g_free);
}

guint64 scribe_next_edit_number(const struct scribe *scribe)
{
    return scribe->journal.first_number + scribe->journal.edits->len;
}

static void note_change(struct scribe *scribe, bool of_definitions, struct moment now)
{
    if (!scribe->files_due_ms)
        scribe->files_due_ms = now.steady_ms + GATHER_MS;
    if (of_definitions)
        scribe->digest_due_ms = now.steady_ms + SETTLE_MS;
}

void scribe_note(struct scribe *scribe, struct plan *plan, struct moment now)
{
    if (plan->steps->len > 0)
        note_change(scribe, plan->edits->len > 0, now);
    g_ptr_array_extend_and_steal(scribe->journal.edits, plan->edits);
    plan->edits = g_ptr_array_new();
}

int64_t scribe_due_ms(const struct scribe *scribe)
{
    if (scribe->files_due_ms && scribe->digest_due_ms)
        return MIN(scribe->files_due_ms, scribe->digest_due_ms);
    return MAX(scribe->files_due_ms, scribe->digest_due_ms);
}

static bool write_edits(struct scribe *scribe, GError **error)
{
    struct journal *journal = &scribe->journal;

    if (journal->edits->len == 0)
        return true;
    if (!node_files_edit(scribe->private_folder, journal->edits, error))
        return false;

    struct store_batch *batch = store_batch_new();
    saved_delete_edits(batch, journal);
    bool stored = store_commit(scribe->store, batch, error);
    store_batch_free(batch);
    if (stored) {
        journal->first_number += journal->edits->len;
        g_ptr_array_set_size(journal->edits, 0);
    }
    return stored;
}

static bool write_marks(struct scribe *scribe, GError **error)
{
    g_autoptr(GArray) marks = mark_list_new();
    struct selection *nodes = selection_new(scribe->cluster, "");

    for (const struct node_view *view; (view = selection_next(nodes, 0));) {
        struct node_mark mark = {.state = view->state & (NODE_OFFLINE | NODE_RESERVE)};
        if (!mark.state && !node_view_own_note(view))
            continue;
        mark.node = g_strdup(view->name.text);
        mark.note = g_strdup(node_view_own_note(view));
        g_array_append_val(marks, mark);
    }
    selection_free(nodes);
    return mark_files_save(scribe->private_folder, marks, error);
}

static bool attempt(bool (*write)(struct scribe *, GError **), struct scribe *scribe, const char *what)
{
    g_autoptr(GError) error = NULL;

    if (!write(scribe, &error))
        log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "server_priv", what,
                      "cannot write %s, and will try again; the store has the changes: %s", what, error->message);
    return error == NULL;
}

void scribe_write_files(struct scribe *scribe, struct moment now)
{
    if (!scribe->files_due_ms)
        return;

    bool has_edits = attempt(write_edits, scribe, "the nodes files");
    bool has_marks = attempt(write_marks, scribe, "node_status and node_note");
    scribe->files_due_ms = has_edits && has_marks ? 0 : now.steady_ms + RETRY_MS;
}

void scribe_write_due(struct scribe *scribe, struct moment now)
{
    if (now.steady_ms >= scribe->files_due_ms)
        scribe_write_files(scribe, now);
    if (scribe->digest_due_ms && now.steady_ms >= scribe->digest_due_ms)
        scribe->digest_due_ms = store_digest(scribe, NULL, NULL) ? 0 : now.steady_ms + SETTLE_MS;
}

void scribe_reload(struct scribe *scribe, struct moment now)
{
    struct saved_files files = {0};
    g_autoptr(GError) error = NULL;

    if (saved_files_load(&files, scribe->private_folder, &scribe->journal, &error) &&
        cluster_check_reload(scribe->cluster, files.entries, files.hierarchy, &error)) {
        cluster_define_all(scribe->cluster, files.entries, files.hierarchy, now);
        note_change(scribe, true, now);
        log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "server_priv", "reloaded: %u hosts",
                  cluster_host_count(scribe->cluster));
    } else {
        g_auto(GStrv) lines = g_strsplit(error->message, "\n", -1);
        for (char **line = lines; *line; line++)
            log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "server_priv", "%s", *line);
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "server_priv", "reload refused: the nodes stay as they were");
    }
    saved_files_clear(&files);
}
