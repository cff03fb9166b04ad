#include "sched/backlog.h"

#include "sched/room.h"

void backlog_init(struct backlog *backlog, struct quotas *quotas)
{
    *backlog = (struct backlog){.classes = g_hash_table_new(g_str_hash, g_str_equal),
                                .order = g_sequence_new(NULL),
                                .quotas = quotas,
                                .key = g_string_new(NULL)};
}

static void class_free(struct backlog *backlog, struct job_class *class)
{
    lineup_free(class->lineup);
    account_close(backlog->quotas, class->account);
    demand_clear(&class->demand);
    g_free(class);
}

void backlog_clear(struct backlog *backlog)
{
    GHashTableIter all;

    g_hash_table_iter_init(&all, backlog->classes);
    for (struct job_class *class; g_hash_table_iter_next(&all, NULL, (gpointer *)&class);)
        class_free(backlog, class);
    g_hash_table_unref(backlog->classes);
    g_sequence_free(backlog->order);
    g_string_free(backlog->key, true);
}

bool job_is_ready(const struct job *job)
{
    return job->phase == PHASE_QUEUED && job->key.index != JOB_WHOLE_ARRAY && !job_get(job, JOB_RETRY_AT);
}

static void write_key(const struct job *job, GString *key)
{
    static const enum job_attribute attributes[] = {JOB_QUEUE, JOB_EUSER, JOB_EGROUP};

    g_string_truncate(key, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        span_append(key, span_of(job_get(job, attributes[i])));
        span_append(key, SPAN("\n"));
    }
    demand_append_key(job, key);
}

/* FNV-1a: GLib's hashes are too short to stand for a key. */
static uint64_t hash_key(const GString *key)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < key->len; i++)
        hash = (hash ^ (unsigned char)key->str[i]) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t class_hash_of(const struct job *job)
{
    g_autoptr(GString) key = g_string_sized_new(100);

    write_key(job, key);
    return hash_key(key);
}

static struct job_class *obtain_class(struct backlog *backlog, const struct job *job)
{
    write_key(job, backlog->key);

    struct job_class *class = g_hash_table_lookup(backlog->classes, backlog->key->str);
    if (!class) {
        class = g_malloc0(sizeof(*class) + backlog->key->len + 1);
        memcpy(class->key, backlog->key->str, backlog->key->len);
        class->hash = hash_key(backlog->key);
        class->account = account_open(backlog->quotas, job);
        class->is_valid = demand_of_job(job, &class->demand, NULL);
        g_hash_table_insert(backlog->classes, class->key, class);
    }
    if (!class->change.data) {
        class->change.data = class;
        g_queue_push_tail_link(&backlog->changed, &class->change);
    }
    return class;
}

struct job_class *backlog_add(struct backlog *backlog, const struct job *job)
{
    struct job_class *class = obtain_class(backlog, job);
    int64_t walltime = job_resource_seconds(job, "walltime");
    struct extent extent = {walltime > 0 ? walltime : NEVER, demand_slot_memory_kb(job, class->demand.slots)};

    class->memory_varies |= class->lineup && class->lineup->extent.slot_memory_kb != extent.slot_memory_kb;
    class->lineup = lineup_add(class->lineup, job, extent);
    return class;
}

struct job_class *backlog_remove(struct backlog *backlog, const struct job *job)
{
    struct job_class *class = obtain_class(backlog, job);
    struct turn turn = turn_of(job);

    class->lineup = lineup_remove(class->lineup, &turn);
    return class;
}

static void forget_change(struct backlog *backlog, struct job_class *class)
{
    if (class->change.data)
        g_queue_unlink(&backlog->changed, &class->change);
    class->change.data = NULL;
}

void backlog_drop(struct backlog *backlog, struct job_class *class)
{
    forget_change(backlog, class);
    if (class->position)
        g_sequence_remove(class->position);
    g_hash_table_remove(backlog->classes, class->key);
    class_free(backlog, class);
}

struct standing class_standing(const struct job_class *class, const struct waiter *waiter)
{
    return (struct standing){account_queue(class->account)->priority, waiter->turn};
}

int standing_compare(const struct standing *one, const struct standing *other)
{
    if (one->queue_priority != other->queue_priority)
        return one->queue_priority > other->queue_priority ? -1 : 1;
    return turn_compare(&one->turn, &other->turn);
}

static int compare_classes(gconstpointer one, gconstpointer other, G_GNUC_UNUSED gpointer data)
{
    return standing_compare(&((const struct job_class *)one)->standing, &((const struct job_class *)other)->standing);
}

void backlog_sort_in(struct backlog *backlog, struct job_class *class)
{
    forget_change(backlog, class);
    class->standing = class_standing(class, lineup_first(class->lineup));
    if (class->position)
        g_sequence_sort_changed(class->position, compare_classes, NULL);
    else
        class->position = g_sequence_insert_sorted(backlog->order, class, compare_classes, NULL);
}

static void read_queue_priority(gpointer data, G_GNUC_UNUSED gpointer unused)
{
    struct job_class *class = data;

    class->standing.queue_priority = account_queue(class->account)->priority;
}

void backlog_sort_all(struct backlog *backlog)
{
    g_sequence_foreach(backlog->order, read_queue_priority, NULL);
    g_sequence_sort(backlog->order, compare_classes, NULL);
}

struct load load_of(const struct demand *demand, int64_t slot_memory_kb)
{
    struct load load = {.nodes = demand->nodes, .slots = demand->slots, .memory_kb = ROOM_MAX_MEMORY_KB};

    if (slot_memory_kb <= ROOM_MAX_MEMORY_KB / MAX(load.slots, 1))
        load.memory_kb = slot_memory_kb * load.slots;
    for (unsigned i = 0; demand->spec.parts && i < demand->spec.parts->len; i++) {
        const struct spec_part *part = node_spec_part(&demand->spec, i);

        load.gpus += (int64_t)part->nodes * part->gpus;
        load.mics += (int64_t)part->nodes * part->mics;
    }
    return load;
}
