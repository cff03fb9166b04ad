#include "engine/board.h"
#include "config/value.h"

#include <pthread.h>

/* The resources that Torque sums over running jobs. */
static const struct {
    const char *name;
    bool is_size;
} summed[] = {{"mem", true}, {"ncpus", false}, {"vmem", true}, {"nodect", false}};

struct figures {
    int jobs[STATE_COUNT];
    uint64_t assigned[G_N_ELEMENTS(summed)];
    bool was_assigned[G_N_ELEMENTS(summed)];
};

struct post {
    struct job_key key;
    int64_t rank;
    struct job *job;
    struct job *live;
    int *members; /* of an array, by state */
};

struct board {
    pthread_mutex_t lock;
    GHashTable *by_key;
    GTree *in_order;
    struct figures of_server;
    GHashTable *of_queues;
    struct board_notes notes;
};

static gint compare_posts(gconstpointer one, gconstpointer other)
{
    const struct post *a = one, *b = other;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return job_key_compare(a->key, b->key);
}

static void post_free(gpointer data)
{
    struct post *post = data;

    job_unref(post->job);
    job_unref(post->live);
    g_free(post->members);
    g_free(post);
}

struct board *board_new(void)
{
    struct board *board = g_new0(struct board, 1);

    pthread_mutex_init(&board->lock, NULL);
    board->by_key = g_hash_table_new_full(job_key_hash, job_keys_equal, post_free, NULL);
    board->in_order = g_tree_new(compare_posts);
    board->of_queues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return board;
}

void board_free(struct board *board)
{
    g_tree_unref(board->in_order);
    g_hash_table_unref(board->by_key);
    g_hash_table_unref(board->of_queues);
    waits_unref(board->notes.waits);
    pthread_mutex_destroy(&board->lock);
    g_free(board);
}

static void add_to_figures(struct figures *figures, const struct job *job, int sign)
{
    figures->jobs[phases[job->phase].state] += sign;
    for (size_t i = 0; phase_is_placed(job->phase) && i < G_N_ELEMENTS(summed); i++) {
        const char *value = job_resource(job, summed[i].name);
        long amount;
        if (!value || !value_parse(summed[i].is_size ? CATALOG_SIZE : CATALOG_NUMBER, value, &amount))
            continue;
        figures->assigned[i] += (uint64_t)sign * (uint64_t)amount;
        figures->was_assigned[i] = true;
    }
}

static void count(struct board *board, const struct job *job, int sign)
{
    const char *queue = span_of(job_get(job, JOB_QUEUE)).bytes;

    if (job->key.index == JOB_WHOLE_ARRAY)
        return;

    struct figures *of_queue = g_hash_table_lookup(board->of_queues, queue);
    if (!of_queue)
        g_hash_table_insert(board->of_queues, g_strdup(queue), of_queue = g_new0(struct figures, 1));
    add_to_figures(of_queue, job, sign);
    add_to_figures(&board->of_server, job, sign);

    const struct post *array =
        job->key.index >= 0 ? g_hash_table_lookup(board->by_key, &(struct job_key){job->key.number, JOB_WHOLE_ARRAY})
                            : NULL;
    if (array)
        array->members[phases[job->phase].state] += sign;
}

static struct post *add_post(struct board *board, struct job_key key, int64_t rank)
{
    struct post *post = g_new(struct post, 1);

    *post = (struct post){key, rank, NULL, NULL, key.index == JOB_WHOLE_ARRAY ? g_new0(int, STATE_COUNT) : NULL};
    g_hash_table_add(board->by_key, post);
    g_tree_insert(board->in_order, post, post);
    return post;
}

void board_post(struct board *board, const struct job *job, const struct job *live)
{
    int64_t rank = job_number(job, JOB_QUEUE_RANK);

    pthread_mutex_lock(&board->lock);
    struct post *post = g_hash_table_lookup(board->by_key, &job->key);
    if (!post)
        post = add_post(board, job->key, rank);
    if (post->rank != rank) {
        g_tree_remove(board->in_order, post);
        post->rank = rank;
        g_tree_insert(board->in_order, post, post);
    }

    struct post old = *post;
    if (old.job != job) {
        if (old.job)
            count(board, old.job, -1);
        count(board, job, 1);
    }
    post->job = job_ref(job);
    post->live = job_ref(live);
    pthread_mutex_unlock(&board->lock);
    job_unref(old.job);
    job_unref(old.live);
}

void board_remove(struct board *board, struct job_key key)
{
    pthread_mutex_lock(&board->lock);
    struct post *post = g_hash_table_lookup(board->by_key, &key);
    if (post) {
        count(board, post->job, -1);
        g_tree_remove(board->in_order, post);
        g_hash_table_steal(board->by_key, post);
    }
    pthread_mutex_unlock(&board->lock);
    if (post)
        post_free(post);
}

void board_set_notes(struct board *board, const struct board_notes *notes)
{
    pthread_mutex_lock(&board->lock);
    struct waits *old = board->notes.waits;
    board->notes = *notes;
    waits_ref(notes->waits);
    pthread_mutex_unlock(&board->lock);
    waits_unref(old);
}

struct board_notes board_notes(struct board *board)
{
    pthread_mutex_lock(&board->lock);
    struct board_notes notes = board->notes;
    waits_ref(notes.waits);
    pthread_mutex_unlock(&board->lock);
    return notes;
}

static char letter_of(const struct post *post)
{
    const int *members = post->members;

    if (!members || phase_is_over(post->job->phase))
        return phases[post->job->phase].letter;
    if (members[STATE_RUNNING] || members[STATE_EXITING])
        return 'R';
    return (char)(members[STATE_QUEUED] ? 'Q' : members[STATE_WAITING] ? 'W' : 'H');
}

static void posting_clear(gpointer data)
{
    struct posting *posting = data;

    job_unref(posting->job);
    job_unref(posting->live);
}

static GArray *postings_new(guint size)
{
    GArray *postings = g_array_sized_new(FALSE, FALSE, sizeof(struct posting), size);

    g_array_set_clear_func(postings, posting_clear);
    return postings;
}

static void copy_post(GArray *postings, const struct post *post)
{
    g_array_append_vals(postings, &(struct posting){job_ref(post->job), job_ref(post->live), letter_of(post)}, 1);
}

struct copying {
    GArray *postings;
    enum board_arrays arrays;
    const struct job_key *array; /* whose members alone are wanted, or NULL */
};

static gboolean copy_if_wanted(gpointer key G_GNUC_UNUSED, gpointer value, gpointer data)
{
    const struct copying *copying = data;
    const struct post *post = value;
    bool is_hidden = copying->arrays == BOARD_SUMMARIES ? post->key.index >= 0 : post->key.index == JOB_WHOLE_ARRAY;

    if (!is_hidden && (!copying->array || copying->array->number == post->key.number))
        copy_post(copying->postings, post);
    return FALSE;
}

GArray *board_copy_all(struct board *board, enum board_arrays arrays)
{
    pthread_mutex_lock(&board->lock);
    GArray *postings = postings_new(g_hash_table_size(board->by_key));
    g_tree_foreach(board->in_order, copy_if_wanted, &(struct copying){postings, arrays, NULL});
    pthread_mutex_unlock(&board->lock);
    return postings;
}

GArray *board_copy(struct board *board, const char *id, enum board_arrays arrays)
{
    struct job_key key;
    struct span suffix;

    if (!job_id_parse(span_of(id), &key, &suffix))
        return NULL;

    pthread_mutex_lock(&board->lock);
    const struct post *post = g_hash_table_lookup(board->by_key, &key);
    GArray *postings = post && job_answers_to(post->job, suffix) ? postings_new(1) : NULL;
    if (postings && key.index == JOB_WHOLE_ARRAY && arrays == BOARD_MEMBERS)
        g_tree_foreach(board->in_order, copy_if_wanted, &(struct copying){postings, arrays, &key});
    else if (postings)
        copy_post(postings, post);
    pthread_mutex_unlock(&board->lock);
    return postings;
}

static struct figures figures_of(struct board *board, const char *queue)
{
    pthread_mutex_lock(&board->lock);
    const struct figures *found = queue ? g_hash_table_lookup(board->of_queues, queue) : &board->of_server;
    struct figures figures = found ? *found : (struct figures){0};
    pthread_mutex_unlock(&board->lock);
    return figures;
}

static int total_of(const struct figures *figures)
{
    int total = 0;

    for (int state = 0; state < STATE_COUNT; state++)
        total += figures->jobs[state];
    return total;
}

G_GNUC_PRINTF(4, 5)
static void add_figure(GPtrArray *attributes, const char *name, const char *resource, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    attribute_list_add(attributes, name, resource, value, ATTRIBUTE_SET);
}

void board_add_figures(void *board, const char *queue, GPtrArray *attributes)
{
    struct figures figures = figures_of(board, queue);
    struct board_notes notes = board_notes(board);
    const int *jobs = figures.jobs;

    add_figure(attributes, "total_jobs", NULL, "%d", total_of(&figures));
    add_figure(attributes, "state_count", NULL,
               "Transit:%d Queued:%d Held:%d Waiting:%d Running:%d Exiting:%d Complete:%d ", jobs[STATE_TRANSIT],
               jobs[STATE_QUEUED], jobs[STATE_HELD], jobs[STATE_WAITING], jobs[STATE_RUNNING], jobs[STATE_EXITING],
               jobs[STATE_COMPLETE]);
    for (size_t i = 0; i < G_N_ELEMENTS(summed); i++)
        if (figures.was_assigned[i])
            add_figure(attributes, "resources_assigned", summed[i].name, "%" G_GUINT64_FORMAT "%s", figures.assigned[i],
                       summed[i].is_size ? "b" : "");
    /* As in Torque, it shows once it has moved. */
    if (!queue && notes.next_number)
        add_figure(attributes, "next_job_number", NULL, "%u", notes.next_number);
    waits_unref(notes.waits);
}

bool board_queue_is_busy(struct board *board, const char *queue)
{
    struct figures figures = figures_of(board, queue);

    return total_of(&figures) > figures.jobs[STATE_COMPLETE];
}
