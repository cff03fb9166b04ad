#include "net/loop.h"
#include "workers.h"

struct loop *loop_new(struct server *server)
{
    struct loop *loop = g_new0(struct loop, 1);

    loop->server = server;
    loop->base = event_base_new();
    loop->buffer = g_malloc(LOOP_BUFFER_SIZE);
    return loop;
}

static void *run(void *data)
{
    struct loop *loop = data;

    event_base_loop(loop->base, EVLOOP_NO_EXIT_ON_EMPTY);
    return NULL;
}

void loop_start(struct loop *loop)
{
    loop->thread = thread_start("loop", run, loop);
}

void loop_stop(struct loop *loop)
{
    event_base_loopexit(loop->base, NULL);
    pthread_join(loop->thread, NULL);
}
