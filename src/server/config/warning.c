/* What is stored but not acted on. A setting that only informs, or that tunes Torque's insides, loses nothing here and
 * is not listed. */
#include "config/config.h"
#include "config/list.h"
#include "config/value.h"

static const char idle_on_server[] =
    "gres_modifiers,resources_cost,system_cost,default_node,node_pack,node_suffix,job_nanny,tokens,lock_file,"
    "credential_lifetime,job_must_report,checkpoint_dir,job_start_timeout,job_force_cancel_time,record_job_info,"
    "record_job_script,cray_enabled,interactive_jobs_can_roam,nppcu,pass_cpu_clock,copy_on_rerun,job_exclusive_on_use,"
    "acl_group_hosts,legacy_vmem,email_batch_seconds,cgroup_per_task,location_servers";

static const char idle_on_queue[] =
    "hostlist,restartable,max_report,checkpoint_dir,checkpoint_min,checkpoint_defaults,rendezvous_retry,"
    "reserved_expedite,reserved_sync,is_transit,alt_router,required_login_property,req_information_max,"
    "req_information_min,req_information_default,ghost_queue";

/* By the allocator, and then by a mom. */
static const char resources_acted_on[] = "nodes,nodect,procs,procct,ncpus,gpus,mics,host,mem,pmem,naccesspolicy,"
                                         "walltime,cput,pcput,vmem,pvmem,file,nice";

/* Whether the value asks only for what happens anyway. */
static bool asks_nothing(const struct catalog_entry *entry, const char *value)
{
    long amount;

    return value_parse(entry->type, value, &amount) && amount == list_has("nppcu,pass_cpu_clock", entry->name);
}

static bool is_idle(enum batch_object object, const struct catalog_entry *entry, const struct attribute *change)
{
    return list_has(object == BATCH_SERVER ? idle_on_server : idle_on_queue, entry->name) &&
           !asks_nothing(entry, change->value);
}

static bool is_for_outside_scheduler(const struct catalog_entry *entry, const struct attribute *change)
{
    if (list_has("resources_default,resources_max,resources_min", entry->name))
        return change->resource && !list_has(resources_acted_on, change->resource);
    return g_str_equal(entry->name, "features_required");
}

static void note(GPtrArray *names, const struct catalog_entry *entry, const struct attribute *change)
{
    char *name = g_strjoin(".", entry->name, catalog_has_resources(entry) ? change->resource : NULL, NULL);

    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_free(name);
    else
        g_ptr_array_add(names, name);
}

static void add_clause(GString *sentence, const GPtrArray *names, const char *of_one, const char *of_several)
{
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(sentence, "%s%s", i ? ", " : sentence->len ? "; " : "", (char *)names->pdata[i]);
    if (names->len)
        g_string_append(sentence, names->len == 1 ? of_one : of_several);
}

char *config_warning(const struct batch_request *request)
{
    g_autoptr(GPtrArray) idle = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) outside = g_ptr_array_new_with_free_func(g_free);

    if (request->command == BATCH_UNSET || request->command == BATCH_DELETE || request->object > BATCH_QUEUE)
        return NULL;
    for (guint i = 0; request->attributes && i < request->attributes->len; i++) {
        const struct attribute *change = request->attributes->pdata[i];
        const struct catalog_entry *entry = catalog_attribute(request->object, change->name);

        if (!entry || !*change->value || change->op == ATTRIBUTE_DECREASE)
            continue;
        if (is_idle(request->object, entry, change))
            note(idle, entry, change);
        else if (is_for_outside_scheduler(entry, change))
            note(outside, entry, change);
    }

    GString *sentence = g_string_new(NULL);
    add_clause(sentence, idle, " is stored but not enforced", " are stored but not enforced");
    add_clause(sentence, outside, " is stored, but only an outside scheduler acts on it",
               " are stored, but only an outside scheduler acts on them");
    return g_string_free(sentence, sentence->len == 0);
}
