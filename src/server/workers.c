/* Not GThreadPool: ThreadSanitizer cannot see GLib's locks, and would call each hand-over a race. */
#include "workers.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

struct work {
    work_function *run;
    void *data;
};

struct workers {
    const char *name;
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    GQueue queue;
    unsigned threads_left;
    unsigned idle_threads;
};

pthread_t thread_start(const char *name, void *(*run)(void *), void *data)
{
    pthread_t thread;
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    pthread_setname_np(thread, name);
    return thread;
}

struct workers *workers_new(const char *name, unsigned max_threads)
{
    struct workers *workers = g_new0(struct workers, 1);

    workers->name = name;
    workers->threads_left = max_threads;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->has_work, NULL);
    return workers;
}

static struct work *await_work(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->idle_threads++;
    while (workers->queue.length == 0)
        pthread_cond_wait(&workers->has_work, &workers->lock);
    workers->idle_threads--;
    struct work *work = g_queue_pop_head(&workers->queue);
    pthread_mutex_unlock(&workers->lock);
    return work;
}

static void *work_for_ever(void *workers)
{
    for (;;) {
        g_autofree struct work *work = await_work(workers);
        work->run(work->data);
    }
    return NULL;
}

void workers_submit(struct workers *workers, work_function *run, void *data)
{
    pthread_mutex_lock(&workers->lock);
    g_queue_push_tail(&workers->queue, g_memdup2(&(struct work){run, data}, sizeof(struct work)));
    bool needs_thread = workers->queue.length > workers->idle_threads && workers->threads_left > 0;
    workers->threads_left -= needs_thread;
    pthread_cond_signal(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);
    if (needs_thread)
        pthread_detach(thread_start(workers->name, work_for_ever, workers));
}
