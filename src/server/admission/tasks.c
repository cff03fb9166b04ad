#include "admission/tasks.h"

#include "config/value.h"
#include "error.h"

struct tasks {
    long count;
    long lprocs;
    long gpus;
    long memory; /* of each, in bytes */
};

static bool take_amount(const char *part, const char *key, enum catalog_type type, long *amount)
{
    return g_str_has_prefix(part, key) && value_parse(type, part + strlen(key), amount) && *amount > 0;
}

static bool parse(const char *request, struct tasks *tasks)
{
    struct span rest = span_of(request), piece;

    while (span_take(&rest, SPAN(" ")) || span_take(&rest, SPAN("-L")))
        continue;
    while (span_split(&rest, ':', &piece)) {
        g_autofree char *part = g_strchomp(span_copy(piece));

        if (!take_amount(part, "tasks=", CATALOG_NUMBER, &tasks->count) &&
            !take_amount(part, "lprocs=", CATALOG_NUMBER, &tasks->lprocs) &&
            !take_amount(part, "gpus=", CATALOG_NUMBER, &tasks->gpus) &&
            !take_amount(part, "memory=", CATALOG_SIZE, &tasks->memory))
            return false;
    }
    return tasks->count > 0;
}

/* Takes over `value`. */
static void add(GPtrArray *resources, const char *name, char *value)
{
    attribute_list_add(resources, "Resource_List", name, value, ATTRIBUTE_SET);
    g_free(value);
}

bool tasks_translate(const char *request, GPtrArray *resources, GError **error)
{
    struct tasks tasks = {.lprocs = 1};
    long memory;

    if (!parse(request, &tasks) || (tasks.count > 1 && (tasks.lprocs > 1 || tasks.gpus)) ||
        __builtin_mul_overflow(tasks.memory, tasks.count, &memory))
        return refuse_because(error, PBSE_NOSUP,
                              "-L is supported only as tasks=1[:lprocs=N][:gpus=N][:memory=SIZE] or "
                              "tasks=N[:memory=SIZE]; use -l nodes=N:ppn=M");
    if (tasks.count > 1)
        add(resources, "procs", g_strdup_printf("%ld", tasks.count));
    else if (tasks.gpus)
        add(resources, "nodes", g_strdup_printf("1:ppn=%ld:gpus=%ld", tasks.lprocs, tasks.gpus));
    else
        add(resources, "nodes", g_strdup_printf("1:ppn=%ld", tasks.lprocs));
    if (memory)
        add(resources, "mem", g_strdup_printf("%ldkb", (memory - 1) / 1024 + 1));
    return true;
}
