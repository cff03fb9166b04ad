#include "watch.h"
#include "link.h"
#include "log.h"
#include "machine.h"
#include "worker.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/statvfs.h>

/* The kernel works out the load average this often. */
enum { PERIOD_SECONDS = 5 };

struct watch {
    struct mom *mom;
    struct worker *measurer;
    bool measuring; /* then the rest is the measurer's */
    char *path;
    struct statvfs space;
    int failure;
};

static void report_now(const struct mom *mom)
{
    for (guint i = 0; i < mom->links->len; i++)
        link_report_now(mom->links->pdata[i]);
}

static void check_load(struct mom *mom)
{
    double load = machine_load();
    bool busy = load >= mom->config->max_load || (mom->busy && load >= mom->config->ideal_load);

    if (busy == mom->busy)
        return;
    mom->busy = busy;
    log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_NODE, mom->name, "%s at load %.2f", busy ? "busy" : "free", load);
    report_now(mom);
}

static void set_size(struct mom *mom, char *size)
{
    if (!size != !mom->size)
        report_now(mom);
    g_free(mom->size);
    mom->size = size;
}

static void lose_size(struct watch *watch, const char *cause)
{
    log_throttled(LOG_CLASS_ERROR, LOG_OBJECT_NODE, watch->mom->name, cause, "cannot measure %s: %s", watch->path,
                  cause);
    set_size(watch->mom, NULL);
}

static void measure(void *data)
{
    struct watch *watch = data;

    watch->failure = statvfs(watch->path, &watch->space) < 0 ? errno : 0;
}

static void on_measured(void *data)
{
    struct watch *watch = data;
    uint64_t block = watch->space.f_frsize;

    watch->measuring = false;
    if (watch->failure)
        lose_size(watch, strerror(watch->failure));
    else
        set_size(watch->mom, g_strdup_printf("%" PRIu64 "kb:%" PRIu64 "kb", block * watch->space.f_bavail / 1024,
                                             block * watch->space.f_blocks / 1024));
}

static void check_size(struct watch *watch)
{
    if (!watch->mom->config->size_path) {
        set_size(watch->mom, NULL);
    } else if (watch->measuring) {
        lose_size(watch, "the file system does not answer");
    } else {
        g_free(watch->path);
        watch->path = g_strdup(watch->mom->config->size_path);
        watch->measuring = worker_start(watch->measurer);
    }
}

static void on_tick(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct watch *watch = data;

    check_load(watch->mom);
    check_size(watch);
}

void watch_start(struct mom *mom)
{
    struct watch *watch = g_new0(struct watch, 1);
    struct event *tick = event_new(mom->base, -1, EV_PERSIST, on_tick, watch);

    watch->mom = mom;
    watch->measurer = worker_new(mom->base, measure, on_measured, watch);
    event_add(tick, &(struct timeval){.tv_sec = PERIOD_SECONDS});
    event_active(tick, EV_TIMEOUT, 0);
}
