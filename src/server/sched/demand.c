#include "sched/demand.h"

#include "config/value.h"
#include "error.h"
#include "nodefiles/definition.h"
#include "sched/room.h"

/* A default of `nodes` is for jobs that say nothing, so it gives way to `procs`. */
static const char *spec_of(const struct job *job)
{
    const struct job_field *nodes = job_find(job, JOB_RESOURCES, "nodes");
    const char *needed = job_resource(job, "neednodes");

    if (needed && *needed && (!nodes || strcmp(needed, nodes->value) != 0))
        return needed;
    if (!nodes || !nodes->is_default)
        return nodes ? nodes->value : NULL;

    const struct job_field *procs = job_find(job, JOB_RESOURCES, "procs");
    return procs && !procs->is_default ? NULL : nodes->value;
}

bool demand_is_exclusive(const struct job *job)
{
    const char *policy = job_resource(job, "naccesspolicy"), *spec = spec_of(job);
    auto_node_spec parsed = {0};

    return job_flag(job, JOB_NODE_EXCLUSIVE) || (policy && g_ascii_strcasecmp(policy, "singlejob") == 0) ||
           (spec && strchr(spec, '#') && node_spec_parse(spec, &parsed, NULL) && parsed.is_exclusive);
}

static int64_t kilobytes(const struct job *job, const char *resource)
{
    const char *value = job_resource(job, resource);
    long bytes;

    return value && value_parse(CATALOG_SIZE, value, &bytes) ? CLAMP(bytes / 1024, 0, ROOM_MAX_MEMORY_KB) : 0;
}

int64_t demand_slot_memory_kb(const struct job *job, unsigned slots)
{
    int64_t share = kilobytes(job, "mem") / MAX(slots, 1), each = kilobytes(job, "pmem");

    return MAX(share, each);
}

/* qsub sends `-l gpus=2` as gres=gpus:2. */
static const char *gpus_of(const struct job *job)
{
    const char *gres = job_resource(job, "gres"),
               *count = gres && g_str_has_prefix(gres, "gpus:") ? gres + strlen("gpus:") : NULL;

    if (job_resource(job, "gpus") || !count)
        return job_resource(job, "gpus");
    return count[strspn(count, G_CSET_DIGITS)] == '\0' ? count : NULL;
}

void demand_append_key(const struct job *job, GString *key)
{
    const char *const texts[] = {
        spec_of(job), job_resource(job, "host"), job_resource(job, "procs"),           job_resource(job, "ncpus"),
        gpus_of(job), job_resource(job, "mics"), demand_is_exclusive(job) ? "x" : NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct span text = span_of(texts[i]);

        span_append_number(key, text.length);
        span_append(key, SPAN(" "));
        span_append(key, text);
    }
}

static bool read_amount(const char *value, const char *resource, unsigned most, unsigned *amount, GError **error)
{
    long number = 0;

    if (value && (!value_parse(CATALOG_NUMBER, value, &number) || number < 0 || number > most))
        return refuse_because(error, PBSE_BADATVAL, "%s must be a whole number from 0 to %u", resource, most);
    *amount = (unsigned)number;
    return true;
}

/* The resources that stand beside a node spec, and fill in what that leaves open. */
struct beside {
    unsigned ncpus;
    unsigned gpus;
    unsigned mics;
};

static void fill_parts(struct node_spec *spec, struct beside beside)
{
    for (unsigned i = 0; i < spec->parts->len; i++) {
        struct spec_part *part = node_spec_part(spec, i);

        if (spec->parts->len == 1 && part->nodes == 1 && part->ppn == 0)
            part->ppn = beside.ncpus;
        part->gpus = part->gpus ? part->gpus : beside.gpus;
        part->mics = part->mics ? part->mics : beside.mics;
    }
}

/* With `procs` alone, the spec has no part; or if cards are asked for, one that has them and the first slot. */
static void leave_to_procs(struct demand *demand)
{
    struct spec_part *first = node_spec_part(&demand->spec, 0);

    first->ppn = 1;
    if (first->gpus || first->mics)
        demand->procs--;
    else
        g_array_set_size(demand->spec.parts, 0);
}

static bool add_up(struct demand *demand, GError **error)
{
    if (!node_spec_total(&demand->spec, &demand->nodes, &demand->slots, error))
        return false;
    demand->nodes = MAX(demand->nodes, 1);
    demand->slots += demand->procs;
    return true;
}

bool demand_of_job(const struct job *job, struct demand *demand, GError **error)
{
    const char *spec = spec_of(job), *host = job_resource(job, "host");
    struct beside beside = {0};

    *demand = (struct demand){0};
    if (!read_amount(job_resource(job, "procs"), "procs", NODE_SPEC_MAX_SLOTS, &demand->procs, error) ||
        !read_amount(job_resource(job, "ncpus"), "ncpus", NODE_MAX_SLOTS, &beside.ncpus, error) ||
        !read_amount(gpus_of(job), "gpus", NODE_MAX_CARDS, &beside.gpus, error) ||
        !read_amount(job_resource(job, "mics"), "mics", NODE_MAX_CARDS, &beside.mics, error))
        return false;

    /* `host` binds every part, unless it is itself a list of nodes. */
    bool is_list = host && strchr(host, '+') && (!spec || strcmp(spec, "1") == 0);
    spec = is_list ? host : spec;
    g_autofree char *text = g_strconcat(spec ? spec : "1", host && !is_list ? "#" : NULL, host, NULL);
    if (!node_spec_parse(text, &demand->spec, error))
        return false;
    fill_parts(&demand->spec, beside);
    if (!spec && demand->procs > 0)
        leave_to_procs(demand);
    demand->spec.is_exclusive = demand_is_exclusive(job);
    return add_up(demand, error);
}

bool demand_of_spec(const char *spec, struct demand *demand, GError **error)
{
    *demand = (struct demand){0};
    return node_spec_parse(spec, &demand->spec, error) && add_up(demand, error);
}

void demand_clear(struct demand *demand)
{
    node_spec_clear(&demand->spec);
}
