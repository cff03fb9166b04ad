/* pbs_mom: starting, signals and stopping. */
#include "daemon.h"
#include "error.h"
#include "helper.h"
#include "link.h"
#include "log.h"
#include "manager_port.h"
#include "mom_job.h"
#include "obits.h"
#include "options.h"
#include "service_port.h"
#include "version.h"
#include "watch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GOODBYE_SECONDS = 1 };

static struct options options;
static struct mom mom;

static bool read_config(GError **error)
{
    g_autofree char *server_name = g_build_filename(options.home, "server_name", NULL);

    mom.config = mom_config_read(options.config, error);
    if (!mom.config || (!mom.config->servers->len && !mom_config_read_server_name(mom.config, server_name, error)))
        return false;
    for (guint i = 0; i < mom.config->warnings->len; i++)
        fprintf(stderr, "pbs_mom: %s\n", (const char *)mom.config->warnings->pdata[i]);
    return mom.config->servers->len > 0 ||
           fail(error, "no server is named: put \"$pbsserver HOST\" in %s, or the host in %s", options.config,
                server_name);
}

static bool take_name_from_key(GError **error)
{
    mom.key = g_new(struct node_key, 1);
    mom.name = node_key_file_read(options.key, mom.key, error);
    if (mom.name && options.alias && g_ascii_strcasecmp(options.alias, mom.name) != 0)
        return fail(error, "%s: this is the key of %s, but -A names %s", options.key, mom.name, options.alias);
    return mom.name != NULL;
}

static bool take_name_from_host(GError **error)
{
    const char *host = options.host ? options.host : g_get_host_name();

    mom.name = g_strdup(options.alias ? options.alias : host);
    mom.privileged_ports = !options.ordinary_ports;
    return geteuid() == 0 || fail(error,
                                  "a mom that is not root needs a key: on the server, \"pbsnodes --issue-key %s\" "
                                  "prints one; save it as %s with mode 600",
                                  mom.name, options.key);
}

static bool identify(GError **error)
{
    struct stat status;

    mom.service_port = (uint16_t)options.service_port;
    mom.manager_port = (uint16_t)options.manager_port;
    mom.address = options.address ? g_new(struct address, 1) : NULL;
    if (mom.address && !address_parse(options.address, mom.address))
        return fail(error, "--address needs an IPv4 or IPv6 address, not \"%s\"", options.address);
    /* A key that is there but cannot be read is an error, and no reason to go without. */
    return lstat(options.key, &status) < 0 && errno == ENOENT ? take_name_from_host(error) : take_name_from_key(error);
}

static bool make_folder(const char *path, int mode, GError **error)
{
    return g_mkdir_with_parents(path, mode) == 0 || fail_errno(error, "cannot make %s", path);
}

static bool make_in_home(const char *name, int mode, GError **error)
{
    g_autofree char *path = g_build_filename(options.home, name, NULL);

    return make_folder(path, mode, error);
}

static bool take_home(GError **error)
{
    g_autofree char *port = options.one_of_several ? g_strdup_printf("%u", mom.service_port) : g_strdup("");
    g_autofree char *lock = g_strdup_printf("%s/mom_priv/mom%s.lock", options.home, port);

    mom.home = options.home;
    mom.jobs_folder = g_strconcat("mom_priv/jobs", port, NULL);
    umask(022); /* jobs must be able to reach their files */
    return make_folder(options.log_folder, 0755, error) && make_in_home(mom.jobs_folder, 0751, error) &&
           make_in_home("aux", 0755, error) && make_in_home("spool", 0755, error) &&
           make_in_home("undelivered", 0755, error) && daemon_lock(lock, error) &&
           log_open("pbs_mom", options.log_folder, options.log_file, error);
}

static void prepare_process(void)
{
    struct rlimit files;

    getrlimit(RLIMIT_NOFILE, &files);
    mom.open_files = files.rlim_cur;
    daemon_prepare_for_sockets();
    signal(SIGCHLD, SIG_IGN); /* a helper's end shows on its socket, so the kernel may reap it */
}

static void apply_config(void)
{
    log_set_policy((struct log_policy){.classes = mom.config->log_classes});
    for (guint i = 0; i < mom.config->warnings->len; i++)
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "config", "%s", (const char *)mom.config->warnings->pdata[i]);
}

static void on_reload(evutil_socket_t number G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    struct mom_config *config = mom_config_read(options.config, &error);

    log_reopen();
    if (!config) {
        log_event(LOG_CLASS_ERROR, LOG_OBJECT_SERVER, "config", "%s; the old settings stay", error->message);
        return;
    }
    mom_config_free(mom.config);
    mom.config = config;
    apply_config();
    log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "config", "read again; a change of servers needs a restart");
    for (guint i = 0; i < mom.links->len; i++)
        link_report_now(mom.links->pdata[i]);
}

static void on_stop(evutil_socket_t number, short events G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "pbs_mom", "stopping on signal %d", number);
    event_base_loopexit(mom.base, &(struct timeval){.tv_sec = GOODBYE_SECONDS});
    for (guint i = 0; i < mom.links->len; i++)
        link_stop(mom.links->pdata[i]);
}

static void handle_signal(int number, event_callback_fn handler)
{
    evsignal_add(evsignal_new(mom.base, number, handler, NULL), NULL);
}

static bool start(GError **error)
{
    if (!read_config(error) || !identify(error) || (!options.foreground && !daemon_detach(error)) || !take_home(error))
        return false;
    prepare_process();
    apply_config();
    mom.base = event_base_new();
    mom.links = g_ptr_array_new();
    mom.obits = obits_new(&mom);
    if (!mom.key && (!service_port_listen(&mom, error) || !manager_port_listen(&mom, error)))
        return false;
    watch_start(&mom);
    for (guint i = 0; i < mom.config->servers->len; i++)
        g_ptr_array_add(mom.links, link_new(&mom, mom.config->servers->pdata[i], (uint16_t)options.server_port));
    if (!mom_jobs_recover(&mom, error))
        return false;
    handle_signal(SIGHUP, on_reload);
    handle_signal(SIGINT, on_stop);
    handle_signal(SIGTERM, on_stop);
    log_event(LOG_CLASS_SYSTEM, LOG_OBJECT_SERVER, "pbs_mom", "Muster %s started as %s, %s a key", MUSTER_VERSION,
              mom.name, mom.key ? "with" : "without");
    daemon_ready();
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    helper_take_over(argc, argv);
    if (!options_parse(&options, argc, argv, &error) || (!options.version && !start(&error))) {
        fprintf(stderr, "pbs_mom: %s\n", error->message);
        return EXIT_FAILURE;
    }
    if (options.version) {
        fputs(VERSION_TEXT, stdout);
        return EXIT_SUCCESS;
    }
    event_base_dispatch(mom.base);
    log_close();
    return EXIT_SUCCESS;
}
