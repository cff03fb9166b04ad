/* Jobs that a node has and should not. One that this server issued is killed. Any other may be the work of another
 * home's server, and is left running. */
#include "engine/engine_private.h"
#include "nodefiles/name_table.h"

struct foreign {
    char *node;
    GPtrArray *ids;
};

struct strays {
    GHashTable *killed;  /* by "node id", when */
    GHashTable *foreign; /* by node */
    GHashTable *numbers; /* that foreign jobs have had */
};

static void foreign_free(gpointer data)
{
    struct foreign *foreign = data;

    g_free(foreign->node);
    g_ptr_array_unref(foreign->ids);
    g_free(foreign);
}

struct strays *strays_new(void)
{
    struct strays *strays = g_new(struct strays, 1);

    *strays = (struct strays){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              name_table_new(foreign_free), g_hash_table_new(NULL, NULL)};
    return strays;
}

void strays_free(struct strays *strays)
{
    g_hash_table_unref(strays->killed);
    g_hash_table_unref(strays->foreign);
    g_hash_table_unref(strays->numbers);
    g_free(strays);
}

static void send_kill(struct engine *engine, const char *node, const char *id)
{
    errand_add_signal(errand_for_node(engine, node), id, "SIGKILL", "sync_kill");
}

void strays_kill(struct engine *engine, const char *node, struct span id)
{
    g_autofree char *text = span_copy(id);
    g_autofree char *key = g_strconcat(node, " ", text, NULL);

    if (!engine->policy.syncs_jobs || g_hash_table_contains(engine->strays->killed, key))
        return;
    g_hash_table_insert(engine->strays->killed, g_steal_pointer(&key), GSIZE_TO_POINTER(engine->now.wall));
    send_kill(engine, node, text);
    outbox_log(engine, text, "%s reports the job, which should not be there: killing it", node);
}

static gboolean is_old(gpointer key G_GNUC_UNUSED, gpointer killed_at, gpointer data)
{
    const struct engine *engine = data;

    return ABS(engine->now.wall - (time_t)GPOINTER_TO_SIZE(killed_at)) > engine->policy.sync_seconds;
}

void strays_forget_old(struct engine *engine)
{
    g_hash_table_foreach_remove(engine->strays->killed, is_old, engine);
}

void strays_set_foreign(struct engine *engine, const char *node, GPtrArray *ids)
{
    struct strays *strays = engine->strays;
    bool had_some = g_hash_table_remove(strays->foreign, node);

    if (!ids) {
        if (had_some)
            machines_set_foreign_jobs(engine->machines, node, NULL);
        engine->may_start_more |= had_some;
        return;
    }

    struct foreign *foreign = g_memdup2(&(struct foreign){g_strdup(node), ids}, sizeof(struct foreign));
    g_autoptr(GString) text = g_string_new(NULL);
    g_hash_table_insert(strays->foreign, foreign->node, foreign);
    for (guint i = 0; i < ids->len; i++) {
        g_hash_table_add(strays->numbers, GUINT_TO_POINTER(g_ascii_strtoull(ids->pdata[i], NULL, 10)));
        g_string_append_printf(text, "%s%s", i ? " " : "", (const char *)ids->pdata[i]);
    }
    machines_set_foreign_jobs(engine->machines, node, text->str);
}

bool strays_have_number(const struct engine *engine, uint32_t number)
{
    return g_hash_table_contains(engine->strays->numbers, GUINT_TO_POINTER(number));
}

static bool is_same_job(const char *one, const char *other)
{
    struct job_key a, b;
    struct span a_suffix, b_suffix;

    return job_id_parse(span_of(one), &a, &a_suffix) && job_id_parse(span_of(other), &b, &b_suffix) &&
           job_key_equal(a, b) && job_suffixes_agree(a_suffix, b_suffix);
}

bool strays_kill_foreign(struct engine *engine, const char *id)
{
    GHashTableIter each;
    gpointer value;
    bool found = false;

    g_hash_table_iter_init(&each, engine->strays->foreign);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        const struct foreign *foreign = value;
        for (guint i = 0; i < foreign->ids->len; i++) {
            if (is_same_job(id, foreign->ids->pdata[i])) {
                send_kill(engine, foreign->node, foreign->ids->pdata[i]);
                found = true;
            }
        }
    }
    return found;
}
