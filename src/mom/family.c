#include "family.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Columns of /proc/PID/stat, as proc(5) numbers them. */
enum { STATE = 3, PARENT = 4, SESSION = 6, FIRST_TIME = 14, LAST_TIME = 17, VIRTUAL_BYTES = 23, RESIDENT_PAGES = 24 };

struct process {
    pid_t pid, parent, session;
    uint64_t ticks; /* with those of the children that it has reaped */
    uint64_t virtual_bytes, resident_pages;
};

static bool read_process(const char *name, struct process *process)
{
    g_autofree char *path = g_strconcat("/proc/", name, "/stat", NULL), *text = NULL;
    uint64_t columns[RESIDENT_PAGES + 1];

    if (!g_ascii_isdigit(*name) || !g_file_get_contents(path, &text, NULL, NULL))
        return false;

    char *at = strrchr(text, ')'); /* the command's name may hold anything */
    if (!at || strlen(at) < strlen(") S"))
        return false;
    at += strlen(") S");
    for (int column = STATE + 1; column <= RESIDENT_PAGES; column++)
        columns[column] = strtoull(at, &at, 10);
    *process = (struct process){
        .pid = (pid_t)strtol(name, NULL, 10),
        .parent = (pid_t)columns[PARENT],
        .session = (pid_t)columns[SESSION],
        .virtual_bytes = columns[VIRTUAL_BYTES],
        .resident_pages = columns[RESIDENT_PAGES],
    };
    for (int column = FIRST_TIME; column <= LAST_TIME; column++)
        process->ticks += columns[column];
    return true;
}

static GArray *all_processes(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct process));
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    struct process process;

    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (read_process(name, &process))
            g_array_append_val(all, process);
    return all;
}

/* Parents first. Ids mostly rise with age, so a pass or two finds them all. */
static GArray *descendants(void)
{
    g_autoptr(GArray) all = all_processes();
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct process));
    guint before;

    g_hash_table_add(known, GINT_TO_POINTER(getpid()));
    do {
        before = found->len;
        for (guint i = 0; i < all->len; i++) {
            const struct process *process = &g_array_index(all, struct process, i);
            if (g_hash_table_contains(known, GINT_TO_POINTER(process->parent)) &&
                g_hash_table_add(known, GINT_TO_POINTER(process->pid)))
                g_array_append_vals(found, process, 1);
        }
    } while (found->len > before);
    return found;
}

void family_signal(int number)
{
    g_autoptr(GArray) family = descendants();

    for (guint i = 0; i < family->len; i++)
        kill(g_array_index(family, struct process, i).pid, number);
}

static void add_usage(struct mom_usage *usage, const struct process *living)
{
    struct rusage reaped;
    struct timeval time;

    getrusage(RUSAGE_CHILDREN, &reaped);
    timeradd(&reaped.ru_utime, &reaped.ru_stime, &time);

    uint64_t milliseconds = (uint64_t)(time.tv_sec * 1000 + time.tv_usec / 1000);
    usage->cput = MAX(usage->cput, (milliseconds + living->ticks * 1000 / (uint64_t)sysconf(_SC_CLK_TCK)) / 1000);
    usage->mem = MAX(usage->mem, living->resident_pages * (uint64_t)getpagesize() / 1024);
    usage->mem = MAX(usage->mem, (uint64_t)reaped.ru_maxrss);
    usage->vmem = MAX(usage->vmem, MAX(usage->mem, living->virtual_bytes / 1024));
}

void family_measure(struct mom_usage *usage)
{
    g_autoptr(GArray) family = descendants();
    struct process sum = {0};

    for (guint i = 0; i < family->len; i++) {
        const struct process *process = &g_array_index(family, struct process, i);
        sum.ticks += process->ticks;
        sum.resident_pages += process->resident_pages;
        sum.virtual_bytes += process->virtual_bytes;
    }
    add_usage(usage, &sum);
}

/* One that is forked during a pass comes to us when its parent dies, and the next pass gets it. */
void family_end(struct mom_usage *usage)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped == 0) {
            family_signal(SIGKILL);
            wait(NULL);
        }
    }
    add_usage(usage, &(struct process){0});
}

void family_kill_session(pid_t session)
{
    g_autoptr(GArray) all = all_processes();

    kill(-session, SIGKILL); /* its first process group, in one step that no fork can outrun */
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, struct process, i).session == session)
            kill(g_array_index(all, struct process, i).pid, SIGKILL);
}
