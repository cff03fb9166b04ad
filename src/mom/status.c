#include "status.h"
#include "attribute.h"
#include "is.h"
#include "machine.h"
#include "mom_job.h"
#include "version.h"

#include <inttypes.h>
#include <unistd.h>

struct report {
    GString *out;
    const struct mom_config *config;
};

/* NULL leaves the key out. */
static void add_exactly(struct report *report, const char *key, const char *value)
{
    if (!value)
        return;

    g_autofree char *item = g_strconcat(key, "=", value, NULL);
    dis_write_string(report->out, item);
}

/* As in Torque, a static resource of the same name takes the place of a reading. */
static void add(struct report *report, const char *key, const char *reading)
{
    const char *configured = mom_config_resource(report->config, key);

    add_exactly(report, key, configured ? configured : reading);
}

static void add_and_free(struct report *report, const char *key, char *reading)
{
    add(report, key, reading);
    g_free(reading);
}

static void add_number(struct report *report, const char *key, uint64_t number, const char *unit)
{
    add_and_free(report, key, g_strdup_printf("%" PRIu64 "%s", number, unit));
}

static void add_users(struct report *report)
{
    struct machine_users users = machine_users();

    add(report, "sessions", users.sessions ? users.session_ids : NULL);
    add_number(report, "nsessions", users.sessions, "");
    add_number(report, "nusers", users.users, "");
    g_free(users.session_ids);
}

static void add_memory(struct report *report)
{
    struct machine_memory memory = machine_memory();

    add_number(report, "totmem", memory.total, "kb");
    add_number(report, "availmem", memory.available, "kb");
    add_number(report, "physmem", memory.physical, "kb");
}

static void add_generic_resources(struct report *report)
{
    static const char *const not_generic[] = {"arch",  "opsys", "uname",   "validuser", "message",
                                              "state", "jobs",  "varattr", NULL};
    g_autoptr(GString) list = g_string_new(NULL);

    for (guint i = report->config->resources->len; i-- > 0;) { /* Torque lists the last line first */
        const struct attribute *resource = report->config->resources->pdata[i];
        g_autofree char *name = g_ascii_strdown(resource->name, -1);

        if (!g_strv_contains(not_generic, name))
            g_string_append_printf(list, "%s%s:%s", list->len ? "+" : "", resource->name, resource->value);
    }
    add_exactly(report, "gres", list->str);
}

void status_write(GString *out, const struct mom *mom, const struct link *link, bool first_update, struct address local)
{
    g_autofree char *jobs = mom_jobs_list(mom, link);
    struct report report = {out, mom->config};

    is_write_mom_header(out, IS_STATUS, mom->service_port, mom->manager_port);
    add_exactly(&report, "node", mom->name);
    add_exactly(&report, "first_update", first_update ? "true" : NULL);
    add(&report, "arch", NULL);
    add(&report, "opsys", "linux");
    add_and_free(&report, "uname", machine_uname());
    add_users(&report);
    add_number(&report, "idletime", machine_idle_seconds(), "");
    add_memory(&report);
    add_number(&report, "ncpus", (uint64_t)sysconf(_SC_NPROCESSORS_ONLN), "");
    add_and_free(&report, "loadave", g_strdup_printf("%.2f", machine_load()));
    add(&report, "message", NULL);
    add_generic_resources(&report);
    add_number(&report, "netload", machine_network_bytes(), "");
    add_exactly(&report, "size", mom->size);
    add(&report, "state", mom->busy ? "busy" : "free");
    add_exactly(&report, "jobs", jobs);
    add(&report, "varattr", " ");
    add_and_free(&report, "cpuclock", machine_cpu_clock());
    add_and_free(&report, "macaddr", machine_mac_address(local));
    add_exactly(&report, "version", TORQUE_VERSION);
    add_exactly(&report, "muster", MUSTER_VERSION);
    dis_write_string(out, IS_END);
}
