#include "migrate/torque_text.h"
#include "config/list.h"
#include "nodefiles/keys.h"
#include "nodefiles/node_files.h"

/* Attributes, resources and keys of the nodes file. */
static const char newer_names[] =
    "acl_group_hosts,acl_user_hosts,cgroup_per_task,default_gpu_mode,disable_automatic_requeue,dont_write_nodes_file,"
    "email_batch_seconds,exit_code_canceled_job,ghost_array_recovery,gres_modifiers,idle_slot_limit,"
    "job_full_report_time,legacy_vmem,node_submit_exceptions,note_append_on_error,pass_cpu_clock,sendmail_path,"
    "tcp_incoming_timeout,timeout_for_job_delete,timeout_for_job_requeue,use_jobs_subdirs,"
    "ghost_queue,req_information_default,req_information_max,req_information_min,"
    "cpuclock,energy_used,maxmem,TTL,acl,requestid";

/* The catalog has ours after the last of Torque's. */
static bool is_ours(const struct settings *settings, const struct catalog_entry *entry)
{
    return settings->kind == BATCH_SERVER && entry > catalog_attribute(BATCH_SERVER, "sendmail_path");
}

static void add_command(GString *later, const char *object, const char *name, const char *attribute,
                        const char *resource, const char *value)
{
    char quote = strchr(value, '"') ? '\'' : '"';

    g_string_append_printf(later, "set %s%s%s %s%s%s = %c%s%c\n", object, name ? " " : "", name ? name : "", attribute,
                           resource ? "." : "", resource ? resource : "", quote, value, quote);
}

static void add_element(GString *out, const char *name, const char *value)
{
    g_autofree char *escaped = g_markup_escape_text(value, -1);

    g_string_append_printf(out, "<%s>%s</%s>\n", name, escaped, name);
}

static void add_attribute(GString *out, const struct settings *settings, const struct catalog_entry *entry,
                          GString *later)
{
    g_autoptr(GString) resources = g_string_new(NULL);
    bool is_queue = settings->kind == BATCH_QUEUE;

    for (guint i = 0; i < settings->attributes->len; i++) {
        const struct attribute *each = settings->attributes->pdata[i];
        if (!g_str_equal(each->name, entry->name))
            continue;

        if (list_has(newer_names, each->name) || (each->resource && list_has(newer_names, each->resource)))
            add_command(later, is_queue ? "queue" : "server", is_queue ? settings->name : NULL, each->name,
                        each->resource, each->value);
        else if (each->resource)
            add_element(resources, each->resource, each->value);
        else if (entry->type == CATALOG_FLAG)
            add_element(out, each->name, g_str_equal(each->value, "True") ? "1" : "0");
        else
            add_element(out, each->name, each->value);
    }
    if (resources->len)
        g_string_append_printf(out, "<%s>%s</%s>\n", entry->name, resources->str, entry->name);
}

static void add_attributes(GString *out, const struct settings *settings, GString *later)
{
    struct catalog catalog = catalog_of(settings->kind);

    for (const struct catalog_entry *entry = catalog.entries; entry < catalog.entries + catalog.count; entry++)
        if (!is_ours(settings, entry) && !g_str_equal(entry->name, "next_job_number"))
            add_attribute(out, settings, entry, later);
}

char *torque_text_serverdb(const struct settings *server, unsigned queue_count, uint32_t next_job, time_t now,
                           GString *later)
{
    GString *out = g_string_new(NULL);

    g_string_printf(out,
                    "<server_db>\n<numjobs>0</numjobs>\n<numque>%u</numque>\n<nextjobid>%u</nextjobid>\n"
                    "<savetime>%ld</savetime>\n<attributes>\n<next_job_number>%u</next_job_number>\n",
                    queue_count, next_job, (long)now, next_job);
    add_attributes(out, server, later);
    return g_string_free(g_string_append(out, "</attributes>\n</server_db>"), FALSE);
}

char *torque_text_queue(const struct settings *queue, GString *later)
{
    const char *type = settings_get(queue, "queue_type", NULL);
    int type_number = g_strcmp0(type, "Route") == 0 ? 2 : type != NULL;
    GString *out = g_string_new(NULL);

    g_string_printf(out, "<queue>\n<type>%d</type>\n<name>%s</name>\n<attributes>\n", type_number, queue->name);
    add_attributes(out, queue, later);
    return g_string_free(g_string_append(out, "</attributes>\n</queue>"), FALSE);
}

static void add_node(GString *out, const struct node_entry *node, GString *later)
{
    g_string_append(out, node->name);
    for (const struct file_key *key = file_keys; key < file_keys + FILE_KEY_COUNT; key++) {
        g_autofree char *value = node_definition_get(node->definition, key->name);
        if (!value || list_has("state,note", key->name))
            continue;

        if (key == FILE_KEY_PROPERTIES)
            g_string_append_printf(out, " %s", g_strdelimit(value, ",", ' '));
        else if (list_has(newer_names, key->name))
            add_command(later, "node", node->name, key->name, NULL, value);
        else
            g_string_append_printf(out, " %s=%s", key->name, value);
    }
    g_string_append_c(out, '\n');
}

char *torque_text_nodes(const GArray *entries, GString *later)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < entries->len; i++)
        add_node(out, &g_array_index(entries, struct node_entry, i), later);
    return g_string_free(out, FALSE);
}
