#include "task_request.h"
#include "error.h"

enum part { TASKS, LPROCS, MEMORY, SWAP, DISK, PLACE, GPUS, MICS, MAXTPN, REQATTR, GRES, OPSYS, FEATURE, NAMED_PARTS };
enum { THREAD_POLICY = NAMED_PARTS, GPU_MODE, PACK, CGROUP, PARTS };

static const char *const names[NAMED_PARTS] = {"tasks", "lprocs", "memory",  "swap", "disk",  "place",  "gpus",
                                               "mics",  "maxtpn", "reqattr", "gres", "opsys", "feature"};

static const struct {
    const char *word;
    int part;
} words[] = {{"usecores", THREAD_POLICY},
             {"usethreads", THREAD_POLICY},
             {"allowthreads", THREAD_POLICY},
             {"usefastcores", THREAD_POLICY},
             {"shared", GPU_MODE},
             {"exclusive", GPU_MODE},
             {"exclusive_thread", GPU_MODE},
             {"exclusive_process", GPU_MODE},
             {"prohibited", GPU_MODE},
             {"default", GPU_MODE},
             {"reseterr", GPU_MODE},
             {"pack", PACK},
             {"cpt", CGROUP},
             {"cgroup_per_task", CGROUP},
             {"cph", CGROUP},
             {"cgroup_per_host", CGROUP}};

struct request {
    const char *part[PARTS];
    GString *out;
    GError *error; /* the first */
};

static void take_piece(struct request *request, const char *piece)
{
    size_t length = strcspn(piece, "=");
    const char *value = piece;
    int part = PARTS;

    for (int i = 0; i < NAMED_PARTS; i++) {
        if (piece[length] && strlen(names[i]) == length && strncmp(piece, names[i], length) == 0) {
            part = i;
            value = piece + length + 1;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strcmp(piece, words[i].word) == 0)
            part = words[i].part;
    if (part == PARTS)
        fail(&request->error, "\"%s\" is not part of a task request", piece);
    else if (request->part[part])
        fail(&request->error, "\"%s\" repeats or contradicts an earlier part", piece);
    else
        request->part[part] = value;
}

static GError **first_error(struct request *request)
{
    return request->error ? NULL : &request->error;
}

static guint64 count_of(struct request *request, const char *text, guint64 otherwise)
{
    guint64 count = otherwise;

    if (text && !g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &count, NULL))
        fail(first_error(request), "\"%s\" is not a number from 1 up", text);
    return count;
}

/* A size with no unit is in kilobytes. */
static guint64 kilobytes_of(struct request *request, const char *text)
{
    static const char units[] = "kmgtpe";
    const double most = 1ULL << 43; /* times the most tasks that a cluster can hold, this still fits */
    char *unit;

    if (!text)
        return 0;

    double size = g_ascii_strtod(text, &unit);
    const char *known = *unit ? strchr(units, g_ascii_tolower(*unit)) : units;
    size *= known ? (double)(1ULL << 10 * (known - units)) : 0;
    if (size >= 1 && size <= most)
        return (guint64)size;
    fail(first_error(request), "\"%s\" is not a size", text);
    return 0;
}

static void add_text(struct request *request, const char *label, const char *text)
{
    if (text)
        g_string_append_printf(request->out, "      %s%s\n", label, text);
}

static void add_number(struct request *request, const char *label, guint64 number, const char *unit)
{
    if (number)
        g_string_append_printf(request->out, "      %s: %" G_GUINT64_FORMAT "%s\n", label, number, unit);
}

static void add_sizes(struct request *request, guint64 tasks)
{
    guint64 memory = kilobytes_of(request, request->part[MEMORY]), swap = kilobytes_of(request, request->part[SWAP]);

    add_number(request, "total_mem", memory * tasks, "kb");
    add_number(request, "mem", memory, "kb");
    add_number(request, "total_swap", swap * tasks, "kb");
    add_number(request, "swap", swap, "kb");
    add_number(request, "disk", kilobytes_of(request, request->part[DISK]), "kb");
}

/* Placing by cores or threads also decides how threads are used. */
static void add_place(struct request *request, guint64 processors)
{
    static const char *const kinds[] = {"node", "socket", "numanode", "core", "thread", NULL};
    const char *equals = strchrnul(request->part[PLACE], '=');
    g_autofree char *kind = g_strndup(request->part[PLACE], (gsize)(equals - request->part[PLACE]));
    guint64 count = count_of(request, *equals ? equals + 1 : NULL, 1);
    const char *policy = strcmp(kind, "core") == 0 ? "usecores" : strcmp(kind, "thread") == 0 ? "usethreads" : NULL;

    if (!g_strv_contains(kinds, kind))
        fail(first_error(request), "place is node, socket, numanode, core or thread");
    if (policy && count > 1 && count < processors)
        fail(first_error(request), "place=%s=x must be >= lprocs", kind);
    if (policy && !request->part[THREAD_POLICY])
        request->part[THREAD_POLICY] = policy;
    add_number(request, kind, policy ? MAX(count, processors) : count, "");
}

static void add_counts(struct request *request)
{
    bool takes_all = g_strcmp0(request->part[LPROCS], "all") == 0;
    guint64 tasks = count_of(request, request->part[TASKS], 1);
    guint64 processors = takes_all ? 0 : count_of(request, request->part[LPROCS], 1);

    if (takes_all && !(request->part[PLACE] && g_str_has_prefix(request->part[PLACE], "node")))
        fail(first_error(request), "lprocs=all may only be used with place=node");
    add_number(request, "task count", tasks, "");
    add_text(request, "lprocs: ", takes_all ? "all" : NULL);
    add_number(request, "lprocs", processors, "");
    add_sizes(request, tasks);
    if (request->part[PLACE])
        add_place(request, processors);
    add_number(request, "gpus", count_of(request, request->part[GPUS], 0), "");
    add_text(request, "gpu mode: ", request->part[GPUS] ? request->part[GPU_MODE] : NULL);
    add_number(request, "mics", count_of(request, request->part[MICS], 0), "");
    add_number(request, "max tpn", count_of(request, request->part[MAXTPN], 0), "");
}

static void add_words(struct request *request)
{
    const char *policy = request->part[THREAD_POLICY], *cgroup = request->part[CGROUP];

    add_text(request, "thread usage policy: ", policy ? policy : "allowthreads");
    add_text(request, "placement type: ", request->part[PLACE]);
    add_text(request, "reqattr: ", request->part[REQATTR]);
    add_text(request, "gres: ", request->part[GRES]);
    add_text(request, "os: ", request->part[OPSYS]);
    add_text(request, "features: ", request->part[FEATURE]);
    add_text(request, "", request->part[PACK]);
    if (cgroup)
        add_text(request, "", strchr(cgroup, 'h') ? "cph" : "cpt");
}

bool task_request_describe(GString *out, const char *text, unsigned index, GError **error)
{
    g_auto(GStrv) pieces = g_strsplit(text, ":", 0);
    struct request request = {.out = out};

    if (!g_str_has_prefix(text, "tasks="))
        return fail(error, "a request starts with tasks=");
    if (strpbrk(text, "+\n"))
        return fail(error, "give each request a -L of its own");
    for (char **piece = pieces; *piece && !request.error; piece++)
        take_piece(&request, *piece);
    if (index > 0 && request.part[CGROUP])
        fail(first_error(&request), "cpt and cph may only be in the first request");
    g_string_append_printf(out, "    req[%u]\n", index);
    add_counts(&request);
    add_words(&request);
    if (request.error)
        g_propagate_error(error, request.error);
    return !request.error;
}
