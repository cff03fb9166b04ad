/* Who waits for whom, derived from the jobs' conditions. */
#include "engine/engine_private.h"

enum { MAX_SHOWN = 256, EVENT_COUNT = EVENT_ANY + 1 };

/* The jobs that wait for one. */
struct dependents {
    struct job_key key;
    GHashTable *events; /* by entry, how many of its conditions wait for each event */
    GHashTable *tests;  /* by test_of, how many conditions there are */
};

static void dependents_free(gpointer data)
{
    struct dependents *dependents = data;

    g_hash_table_unref(dependents->events);
    g_hash_table_unref(dependents->tests);
    g_free(dependents);
}

GHashTable *dependents_new(void)
{
    return g_hash_table_new_full(job_key_hash, job_keys_equal, dependents_free, NULL);
}

/* What a condition asks of its job. */
static gsize test_of(const struct condition *condition)
{
    return (gsize)condition->members * EVENT_COUNT + condition->event;
}

static void count_event(GHashTable *events, struct entry *entry, enum condition_event event, int change)
{
    static const int none[EVENT_COUNT];
    int *counts = g_hash_table_lookup(events, entry);

    if (!counts)
        g_hash_table_insert(events, entry, counts = g_new0(int, EVENT_COUNT));
    counts[event] += change;
    if (memcmp(counts, none, sizeof(none)) == 0)
        g_hash_table_remove(events, entry);
}

static void count_test(GHashTable *tests, gsize test, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(tests, GSIZE_TO_POINTER(test))) + change;

    if (count)
        g_hash_table_insert(tests, GSIZE_TO_POINTER(test), GINT_TO_POINTER(count));
    else
        g_hash_table_remove(tests, GSIZE_TO_POINTER(test));
}

static void count_condition(struct engine *engine, struct entry *entry, const struct condition *condition, int change)
{
    struct dependents *dependents = g_hash_table_lookup(engine->dependents, &condition->key);
    struct entry *awaited = registry_find(engine, condition->key);

    if (!dependents) {
        dependents = g_new(struct dependents, 1);
        *dependents = (struct dependents){condition->key, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                          g_hash_table_new(NULL, NULL)};
        g_hash_table_add(engine->dependents, dependents);
    }
    count_event(dependents->events, entry, condition->event, change);
    count_test(dependents->tests, test_of(condition), change);
    if (g_hash_table_size(dependents->events) == 0)
        g_hash_table_remove(engine->dependents, dependents);
    if (awaited)
        registry_note_dependents(engine, awaited);
}

static bool is_same_condition(const struct condition *one, const struct condition *other)
{
    return job_key_equal(one->key, other->key) && test_of(one) == test_of(other);
}

void dependents_change(struct engine *engine, struct entry *entry, const char *before, const char *after)
{
    auto_conditions old = {0};
    auto_conditions new = {0};
    guint kept = 0;

    conditions_parse(&old, before, NULL);
    conditions_parse(&new, after, NULL);
    /* Mostly a few have been met, and the rest stand in the same order: those are left alone. */
    for (guint i = 0; i < old.list->len; i++) {
        const struct condition *condition = &g_array_index(old.list, struct condition, i);

        if (kept < new.list->len && is_same_condition(&g_array_index(new.list, struct condition, kept), condition))
            kept++;
        else
            count_condition(engine, entry, condition, -1);
    }
    for (; kept < new.list->len; kept++)
        count_condition(engine, entry, &g_array_index(new.list, struct condition, kept), 1);
}

/* Most of what an array's members do settles nothing, and need not wake all who wait for it. */
static bool settles_some(const struct engine *engine, const struct dependents *dependents)
{
    GHashTableIter each;
    gpointer test;

    for (g_hash_table_iter_init(&each, dependents->tests); g_hash_table_iter_next(&each, &test, NULL);) {
        struct condition condition = {.event = GPOINTER_TO_SIZE(test) % EVENT_COUNT,
                                      .key = dependents->key,
                                      .members = (uint32_t)(GPOINTER_TO_SIZE(test) / EVENT_COUNT)};
        if (!depend_is_open(engine, &condition))
            return true;
    }
    return false;
}

static void wake_one(gpointer entry, gpointer counts G_GNUC_UNUSED, gpointer engine)
{
    registry_review_soon(engine, entry);
}

void dependents_wake(struct engine *engine, const struct entry *entry)
{
    const struct dependents *dependents = g_hash_table_lookup(engine->dependents, &entry->key);

    if (dependents && settles_some(engine, dependents))
        g_hash_table_foreach(dependents->events, wake_one, engine);
}

static gint compare_conditions(gconstpointer one, gconstpointer other)
{
    const struct condition *a = one, *b = other;

    return a->event != b->event ? (int)a->event - (int)b->event : job_key_compare(a->key, b->key);
}

static void add_reversed(GArray *shown, GHashTable *events)
{
    GHashTableIter each;
    gpointer entry, counts;

    for (g_hash_table_iter_init(&each, events);
         shown->len < MAX_SHOWN && g_hash_table_iter_next(&each, &entry, &counts);) {
        const struct job *job = ((const struct entry *)entry)->job;
        for (int event = 0; event < EVENT_COUNT; event++)
            if (((const int *)counts)[event])
                g_array_append_vals(shown, &(struct condition){event, true, job->key, 0, span_of(job_suffix(job))}, 1);
    }
}

void dependents_show(struct engine *engine, struct entry *entry)
{
    const struct dependents *dependents = g_hash_table_lookup(engine->dependents, &entry->key);
    auto_conditions shown = {0};

    /* As in Torque, a job that has ended keeps the list that it had. */
    if (phase_is_over(entry->job->phase))
        return;
    conditions_parse(&shown, NULL, NULL);
    if (dependents)
        add_reversed(shown.list, dependents->events);
    g_array_sort(shown.list, compare_conditions);

    struct job *live = entry->live ? job_edit(entry->live) : job_new();
    depend_set(live, &shown);
    registry_set_live(engine, entry, live);
}
