#include "machine.h"

#include <dirent.h>
#include <ifaddrs.h>
#include <net/if_arp.h>
#include <netpacket/packet.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_FREQUENCY "/sys/devices/system/cpu/cpu0/cpufreq/"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* Empty if it cannot be read. */
static char *read_text(const char *path)
{
    char *text;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* Reading a process's own files in /proc can hang along with it; stat and getsid cannot. */
struct machine_users machine_users(void)
{
    g_autoptr(GHashTable) sessions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    g_autoptr(DIR) processes = opendir("/proc");
    GString *ids = g_string_new(NULL);

    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct stat status;

        if (pid <= 0 || fstatat(dirfd(processes), entry->d_name, &status, 0) < 0 || status.st_uid == 0)
            continue;
        g_hash_table_add(users, GUINT_TO_POINTER(status.st_uid));

        pid_t session = getsid(pid);
        if (session > 0 && g_hash_table_add(sessions, GINT_TO_POINTER(session)))
            g_string_append_printf(ids, "%s%d", ids->len ? " " : "", session);
    }
    return (struct machine_users){g_string_free(ids, FALSE), g_hash_table_size(sessions), g_hash_table_size(users)};
}

static uint64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

struct machine_memory machine_memory(void)
{
    g_autofree char *text = read_text("/proc/meminfo");
    uint64_t physical = number_after(text, "MemTotal:");

    return (struct machine_memory){
        .physical = physical,
        .total = physical + number_after(text, "\nSwapTotal:"),
        .available = number_after(text, "\nMemFree:") + number_after(text, "\nBuffers:") +
                     number_after(text, "\nCached:") + number_after(text, "\nSwapFree:"),
    };
}

double machine_load(void)
{
    g_autofree char *text = read_text("/proc/loadavg");

    return g_ascii_strtod(text, NULL);
}

uint64_t machine_idle_seconds(void)
{
    g_autoptr(DIR) devices = opendir("/dev");
    time_t now = time(NULL), last_use = 0;

    for (const struct dirent *entry; devices && (entry = readdir(devices));) {
        struct stat status;

        if ((g_str_has_prefix(entry->d_name, "tty") || g_str_equal(entry->d_name, "mouse")) &&
            fstatat(dirfd(devices), entry->d_name, &status, 0) == 0)
            last_use = MAX(last_use, status.st_atime);
    }
    return (uint64_t)MAX(now - last_use, 0);
}

uint64_t machine_network_bytes(void)
{
    enum { RECEIVED_COLUMN = 0, SENT_COLUMN = 8 };
    g_autofree char *text = read_text("/proc/net/dev");
    uint64_t total = 0;
    char *rest;

    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *at = strchr(g_strchug(line), ':');

        if (!at++ || g_str_has_prefix(line, "lo:"))
            continue;
        for (int column = 0; column <= SENT_COLUMN; column++) {
            uint64_t value = g_ascii_strtoull(at, &at, 10);
            if (column == RECEIVED_COLUMN || column == SENT_COLUMN)
                total += value;
        }
    }
    return total;
}

char *machine_uname(void)
{
    struct utsname system;

    uname(&system);
    return g_strjoin(" ", system.sysname, system.nodename, system.release, system.version, system.machine, NULL);
}

char *machine_cpu_clock(void)
{
    static const char *const spellings[] = {"Performance", "PowerSave", "OnDemand", "Conservative", "UserSpace"};
    g_autofree char *governor = g_strchomp(read_text(CPU_FREQUENCY "scaling_governor"));
    g_autofree char *kilohertz = read_text(CPU_FREQUENCY "scaling_cur_freq");
    const char *name = governor;

    if (!*governor || !*kilohertz)
        return g_strdup("Fixed");
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_ascii_strcasecmp(governor, spellings[i]) == 0)
            name = spellings[i];
    return g_strdup_printf("%s:%luMHz", name, strtoul(kilohertz, NULL, 10) / 1000);
}

static bool has_family(const struct ifaddrs *entry, int family)
{
    return entry->ifa_addr && entry->ifa_addr->sa_family == family;
}

static const char *interface_with(const struct ifaddrs *entry, struct address address)
{
    for (; entry; entry = entry->ifa_next)
        if ((has_family(entry, AF_INET) || has_family(entry, AF_INET6)) &&
            address_equal(endpoint_from_socket((const union socket_address *)entry->ifa_addr).address, address))
            return entry->ifa_name;
    return "";
}

char *machine_mac_address(struct address address)
{
    struct ifaddrs *entries;
    char *text = NULL;

    if (getifaddrs(&entries) < 0)
        return NULL;

    const char *interface = interface_with(entries, address);
    for (const struct ifaddrs *entry = entries; entry && !text; entry = entry->ifa_next) {
        const struct sockaddr_ll *link = (const struct sockaddr_ll *)entry->ifa_addr;

        if (has_family(entry, AF_PACKET) && link->sll_hatype == ARPHRD_ETHER && g_str_equal(entry->ifa_name, interface))
            text = g_strdup_printf("%02x:%02x:%02x:%02x:%02x:%02x", link->sll_addr[0], link->sll_addr[1],
                                   link->sll_addr[2], link->sll_addr[3], link->sll_addr[4], link->sll_addr[5]);
    }
    freeifaddrs(entries);
    return text;
}
