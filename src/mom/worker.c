#include "worker.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <sys/eventfd.h>

struct worker {
    worker_step *work, *done;
    void *data;
    int wake_fd;
    struct event *finished;
};

static void *run(void *data)
{
    struct worker *worker = data;

    worker->work(worker->data);
    eventfd_write(worker->wake_fd, 1);
    return NULL;
}

static void on_finished(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data)
{
    struct worker *worker = data;

    eventfd_read(fd, &(eventfd_t){0});
    worker->done(worker->data);
}

struct worker *worker_new(struct event_base *base, worker_step *work, worker_step *done, void *data)
{
    struct worker *worker = g_new(struct worker, 1);

    *worker = (struct worker){work, done, data, eventfd(0, EFD_CLOEXEC), NULL};
    if (worker->wake_fd < 0)
        g_error("cannot make an eventfd: %s", g_strerror(errno));
    worker->finished = event_new(base, worker->wake_fd, EV_READ, on_finished, worker);
    return worker;
}

bool worker_start(struct worker *worker)
{
    pthread_t thread;

    if (event_pending(worker->finished, EV_READ, NULL) || pthread_create(&thread, NULL, run, worker) != 0)
        return false;
    pthread_detach(thread);
    event_add(worker->finished, NULL);
    return true;
}
