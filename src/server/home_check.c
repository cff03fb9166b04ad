#include "home_check.h"
#include "admin/saved.h"
#include "error.h"
#include "jobs/job_store.h"
#include "jobs/numbers.h"
#include "migrate/import.h"
#include "nodefiles/hierarchy.h"
#include "nodefiles/name_table.h"
#include "server_home.h"

#include <unistd.h>

static void print_summary(const char *home, const struct saved *saved, FILE *out)
{
    guint64 nodes = 0, slots = 0, gpus = 0;

    for (guint i = 0; i < saved->files.entries->len; i++) {
        const struct node_definition *definition = g_array_index(saved->files.entries, struct node_entry, i).definition;
        nodes += MAX(definition->board_count, 1);
        slots += definition->board_count ? 0 : definition->np;
        for (unsigned board = 0; board < definition->board_count; board++)
            slots += node_definition_board_slots(definition, board);
        gpus += definition->gpus;
    }
    fprintf(out,
            "%s is in order: %" G_GUINT64_FORMAT " nodes, %" G_GUINT64_FORMAT " slots, %" G_GUINT64_FORMAT " GPUs\n",
            home, nodes, slots, gpus);
}

/* Each becomes a node with one slot, and is usually a slip. */
static void print_hierarchy_only(const struct saved_files *files, FILE *out)
{
    g_autoptr(GHashTable) known = name_table_new(NULL);

    for (guint i = 0; i < files->entries->len; i++)
        g_hash_table_add(known, g_array_index(files->entries, struct node_entry, i).name);
    for (guint i = 0; i < files->hierarchy->len; i++) {
        const struct hierarchy_place *place = &g_array_index(files->hierarchy, struct hierarchy_place, i);
        if (g_hash_table_add(known, place->name))
            fprintf(out, "mom_hierarchy:%u: %s is in no nodes file, so it is one more node, with one slot\n",
                    place->line, place->name);
    }
}

static bool check_jobs(struct store *store, GString *notes, GError **error)
{
    g_autoptr(GPtrArray) jobs = job_store_load(store, error);
    struct numbers *numbers = jobs ? numbers_load(store, error) : NULL;
    unsigned count = 0;

    if (!numbers)
        return false;
    for (guint i = 0; i < jobs->len; i++)
        count += ((const struct job *)jobs->pdata[i])->key.index != JOB_WHOLE_ARRAY;
    if (count > 0)
        g_string_append_printf(notes, "the store has %u jobs; the next job number is %u\n", count,
                               numbers_next(numbers));
    numbers_free(numbers);
    return true;
}

bool home_check(const char *home, FILE *out, GError **error)
{
    g_autofree char *private_folder = server_home_private_folder(home);
    g_autofree char *store_path = server_home_store_path(home);
    g_autoptr(GString) notes = g_string_new(NULL);
    struct saved saved = {0};

    if (access(home, R_OK | X_OK) < 0)
        return fail_errno(error, "%s", home);

    struct store *store = store_open(store_path, STORE_READ_ONLY, error);
    bool in_order = store && import_preview(store, private_folder, g_get_host_name(), notes, error) &&
                    saved_load(&saved, store, private_folder, g_get_host_name(), error) &&
                    check_jobs(store, notes, error);
    fputs(notes->str, out);
    if (in_order) {
        print_summary(home, &saved, out);
        print_hierarchy_only(&saved.files, out);
    }
    saved_clear(&saved);
    store_close(store);
    return in_order;
}
