#include "site.h"

struct site site;

void site_set_up(void)
{
    admitting_set_up();
    site = (struct site){machines_new(), NULL, g_ptr_array_new(), g_string_new(NULL), 1000};
    site.scheduler = scheduler_new(site.machines);
    g_ptr_array_add(site.jobs, NULL);
}

void site_tear_down(void)
{
    scheduler_free(site.scheduler);
    machines_free(site.machines);
    for (unsigned i = 0; i < site.jobs->len; i++)
        job_unref(site.jobs->pdata[i]);
    g_ptr_array_unref(site.jobs);
    g_string_free(site.started, true);
    admitting_tear_down();
}

void site_update(struct node_facts facts)
{
    bool has_all_gpus = facts.usable_gpus.words[0] == 0;

    facts.host = facts.host ? facts.host : facts.name;
    facts.manager_port = facts.manager_port ? facts.manager_port : 15003;
    for (unsigned gpu = 0; has_all_gpus && gpu < facts.gpus; gpu++)
        card_set_add(&facts.usable_gpus, gpu);
    machines_update(site.machines, &facts);
}

void site_nodes(unsigned count, unsigned np)
{
    for (unsigned i = 1; i <= count; i++)
        site_node(unit_keep(g_strdup_printf("n%u", i)), .np = np);
}

const struct job *site_job(unsigned number)
{
    return site.jobs->pdata[number];
}

static void install(unsigned number, struct job *draft)
{
    struct job *old = site.jobs->pdata[number], *job = draft ? job_freeze(draft) : NULL;

    machines_replace_job(site.machines, old, job);
    scheduler_replace_job(site.scheduler, old, job);
    site.jobs->pdata[number] = job;
    job_unref(old);
}

static void set_all(struct job *draft, const char *attributes)
{
    g_auto(GStrv) items = g_strsplit(attributes, " ", -1);

    for (char **item = items; *item; item++) {
        g_auto(GStrv) pair = g_strsplit(*item, "=", 2);
        g_autofree char *name = g_strndup(*item, strcspn(*item, "*="));
        enum job_attribute attribute;

        if (!**item)
            continue;
        if (!g_str_equal(name, "walltime") && job_attribute_find(span_of(name), &attribute))
            job_set(draft, attribute, *pair[1] ? pair[1] : NULL);
        else
            job_set_field(draft, JOB_RESOURCES, name, pair[1], g_str_has_suffix(pair[0], "*"));
    }
}

unsigned site_submit(const char *attributes)
{
    unsigned number = site.jobs->len;
    struct job *draft = job_new();

    draft->phase = PHASE_QUEUED;
    job_set_id(draft, (struct job_key){number, JOB_PLAIN}, "head");
    job_set_number(draft, JOB_QUEUE_RANK, number);
    set_all(draft, "queue=batch euser=alice egroup=staff");
    set_all(draft, attributes);
    g_ptr_array_add(site.jobs, NULL);
    install(number, draft);
    return number;
}

void site_alter(unsigned number, enum job_phase phase, const char *attributes)
{
    struct job *draft = job_edit(site_job(number));

    draft->phase = phase;
    set_all(draft, attributes);
    install(number, draft);
}

void site_end(unsigned number)
{
    install(number, NULL);
}

void site_place(unsigned number, const struct placement *placement)
{
    struct job *draft = job_edit(site_job(number));

    draft->phase = PHASE_RUNNING;
    job_set(draft, JOB_EXEC_HOST, placement->exec_host);
    job_set(draft, JOB_EXEC_PORT, placement->exec_port);
    job_set(draft, JOB_EXEC_GPUS, placement->exec_gpus);
    job_set(draft, JOB_EXEC_MICS, placement->exec_mics);
    job_set_number(draft, JOB_START_TIME, site.now);
    install(number, draft);
}

const char *site_run(unsigned number, const char *where)
{
    g_autoptr(GError) error = NULL;
    struct placement placement = {0};

    if (!allocator_place(site.machines, site_job(number), where, &placement, &error))
        return unit_keep(g_strdup_printf("%d %s", error->code, error->message));
    site_place(number, &placement);

    const char *first = placement.exec_gpus ? placement.exec_gpus : placement.exec_mics;
    char *text = g_strjoin(" ", placement.exec_host, first, placement.exec_gpus ? placement.exec_mics : NULL, NULL);
    placement_clear(&placement);
    return unit_keep(text);
}

const char *site_try(const char *attributes, const char *where)
{
    return site_run(site_submit(attributes), where);
}

static void start(void *data G_GNUC_UNUSED, const struct job *job, const struct placement *placement)
{
    g_string_append_printf(site.started, "%s%u", site.started->len ? " " : "", job->key.number);
    site_place(job->key.number, placement);
}

const char *site_schedule(void)
{
    g_string_truncate(site.started, 0);
    while (scheduler_run(site.scheduler, admitting.config, site.now, start, NULL))
        ck_assert_uint_gt(site.started->len, 0);
    return unit_keep(g_strdup(site.started->str));
}

const char *site_comment(unsigned number)
{
    struct waits *waits = scheduler_waits(site.scheduler);
    const char *comment = unit_keep(g_strdup(waits_explain(waits, site_job(number))));

    waits_unref(waits);
    return comment;
}

static void show_change(void *data, const char *node, const struct occupancy *occupancy)
{
    GString *out = data;

    g_string_append_printf(out, "%s%s[%s]%s", out->len ? " " : "", node, span_of(occupancy->jobs).bytes,
                           occupancy->is_full ? "!" : "");
}

const char *site_changes(bool list_each_slot)
{
    GString *out = g_string_new(NULL);

    machines_take_changes(site.machines, list_each_slot, show_change, out);
    return unit_keep(g_string_free(out, false));
}
