/* The requests that start a job on a mom and clean up after it, in the form that the mom's version needs. */
#include "engine/engine_private.h"

static void add_field(GPtrArray *attributes, const struct job *job, const struct job_field *field, GString *scratch)
{
    const char *value = field->value;

    /* An old mom takes a range for one slot. A new one takes a repeated node for another node. */
    if (job_flag(job, JOB_MOM_IS_OLD) && (field->attribute == JOB_EXEC_HOST || field->attribute == JOB_EXEC_PORT)) {
        g_string_truncate(scratch, 0);
        if (field->attribute == JOB_EXEC_HOST)
            placement_show_slots(value, scratch);
        else
            placement_show_ports(job_get(job, JOB_EXEC_HOST), value, scratch);
        value = scratch->str;
    }
    attribute_list_add(attributes, job_attributes[field->attribute].name.bytes, job_field_resource(field), value,
                       field->is_default ? ATTRIBUTE_DEFAULT : ATTRIBUTE_SET);
}

bool dispatch_mom_knows_resource(const char *resource)
{
    /* A mom refuses the whole job for one that is the server's own, or a site's extra_resc. */
    return catalog_resource(resource) && strcmp(resource, "nodect") != 0 && strcmp(resource, "procct") != 0;
}

static GPtrArray *attributes_for_mom(const struct job *job)
{
    GPtrArray *attributes = attribute_list_new();
    g_autoptr(GString) scratch = g_string_new(NULL);
    unsigned sent = job_flag(job, JOB_MOM_IS_OLD) ? JOB_TO_MOM : JOB_TO_MOM | JOB_TO_NEW_MOM;

    for (const struct job_field *field = job->fields; field < job->fields + job->field_count; field++)
        if (job_attributes[field->attribute].flags & sent && field->attribute != JOB_VARIABLES &&
            (!field->resource_length || dispatch_mom_knows_resource(job_field_resource(field))))
            add_field(attributes, job, field, scratch);
    job_show_variables(job, g_string_truncate(scratch, 0));
    if (scratch->len)
        attribute_list_add(attributes, job_attributes[JOB_VARIABLES].name.bytes, NULL, scratch->str, ATTRIBUTE_SET);
    return attributes;
}

/* Each entry of stagein or stageout is local@host:remote. */
static void add_staged(GArray *files, const char *list)
{
    struct span rest = span_of(list), entry, local;

    while (span_split(&rest, ',', &entry))
        if (span_split(&entry, '@', &local) && entry.length)
            g_array_append_vals(files, &(struct batch_file){BATCH_FILE_STAGED, span_copy(local), span_copy(entry)}, 1);
}

static void add_output(GArray *files, const struct job *job, char stream, enum job_attribute path, const char *ending)
{
    const char *join = span_of(job_get(job, JOB_JOIN_PATH)).bytes, *keep = span_of(job_get(job, JOB_KEEP_FILES)).bytes;
    bool is_joined_to_other = *join && *join != stream && strchr(join, stream);

    if (!is_joined_to_other && !strchr(keep, stream) && !job_get(job, JOB_INTERACTIVE) && job_get(job, path))
        g_array_append_vals(files,
                            &(struct batch_file){BATCH_FILE_OUTPUT,
                                                 g_strconcat(job_get(job, JOB_HASHNAME), ending, NULL),
                                                 g_strdup(job_get(job, path))},
                            1);
}

/* Takes over `files`, and adds nothing if there are none. */
static void add_file_request(struct errand *errand, const struct job *job, enum batch_type type, bool is_outward,
                             GArray *files)
{
    const struct job_field *group = job_find(job, JOB_EGROUP, NULL);
    g_autofree char *owner = span_copy(job_owner_name(job));
    g_autoptr(GArray) list = files;

    if (list->len == 0)
        return;
    mom_errand_add(
        &errand->call,
        (struct batch_request){.type = type,
                               .name = (char *)job->id,
                               .files = {owner, (char *)job_get(job, JOB_EUSER),
                                         group && !group->is_default ? (char *)group->value : NULL, is_outward, list}});
}

static GArray *staged_in(const struct job *job)
{
    GArray *files = batch_file_list_new();

    add_staged(files, job_get(job, JOB_STAGE_IN));
    return files;
}

bool dispatch_has_stage_in(const struct job *job)
{
    g_autoptr(GArray) files = staged_in(job);

    return files->len > 0;
}

void dispatch_write_stage_in(struct errand *errand, const struct job *job)
{
    add_file_request(errand, job, BATCH_COPY_FILES, false, staged_in(job));
}

void dispatch_write_start(struct errand *errand, const struct job *job, GBytes *script)
{
    g_autoptr(GPtrArray) attributes = attributes_for_mom(job);
    struct batch_request request = {.name = (char *)job->id, .text = errand->node, .attributes = attributes};
    size_t size = g_bytes_get_size(script);

    request.type = BATCH_QUEUE_JOB;
    mom_errand_add(&errand->call, request);

    /* A stock mom runs no shell for a batch job that has no script. */
    g_autoptr(GBytes) sent = size || job_get(job, JOB_INTERACTIVE) ? g_bytes_ref(script) : g_bytes_new_static("\n", 1);
    request.type = BATCH_JOB_SCRIPT;
    for (size_t done = 0; done < g_bytes_get_size(sent); done += BATCH_CHUNK_SIZE, request.number++) {
        g_autoptr(GBytes) chunk =
            g_bytes_new_from_bytes(sent, done, MIN(g_bytes_get_size(sent) - done, BATCH_CHUNK_SIZE));
        request.data = chunk;
        mom_errand_add(&errand->call, request);
    }
    request.type = BATCH_READY_TO_COMMIT;
    if (job_flag(job, JOB_MOM_IS_OLD))
        mom_errand_add(&errand->call, request);
    request.type = BATCH_COMMIT;
    mom_errand_add(&errand->call, request);
}

void dispatch_write_clean_up(struct errand *errand, const struct job *job)
{
    GArray *files = batch_file_list_new();

    if (!end_status_means_never_ran(job_number(job, JOB_EXIT_STATUS))) {
        add_output(files, job, 'o', JOB_OUTPUT_PATH, ".OU");
        add_output(files, job, 'e', JOB_ERROR_PATH, ".ER");
        add_staged(files, job_get(job, JOB_STAGE_OUT));
    }
    add_file_request(errand, job, BATCH_COPY_FILES, true, files);
    add_file_request(errand, job, BATCH_DELETE_FILES, false, staged_in(job));
    mom_errand_add(&errand->call, (struct batch_request){.type = BATCH_DELETE_JOB,
                                                         .command = BATCH_DELETE,
                                                         .object = BATCH_JOB,
                                                         .name = (char *)job->id});
    errand->call.ignores_refusals = true;
}
