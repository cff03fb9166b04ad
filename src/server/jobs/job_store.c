#include "jobs/job_store.h"
#include "error.h"

#define JOB_KIND "job"
#define SCRIPT_KIND "script"

/* A script may hold any bytes, and an attribute only text of a limited length. */
enum { SCRIPT_PIECE_BYTES = 48 << 10 };

static char *record_name(struct job_key key)
{
    return job_id_format(key, "");
}

static char *script_name(uint32_t number)
{
    return record_name((struct job_key){number, JOB_PLAIN});
}

void job_store_put(struct store_batch *batch, const struct job *job)
{
    g_autofree char *name = record_name(job->key);
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, "id", NULL, job->id, ATTRIBUTE_SET);
    attribute_list_add(attributes, "phase", NULL, phases[job->phase].name, ATTRIBUTE_SET);
    for (const struct job_field *field = job->fields; field < job->fields + job->field_count; field++)
        attribute_list_add(attributes, job_attributes[field->attribute].name.bytes, job_field_resource(field),
                           field->value, field->is_default ? ATTRIBUTE_DEFAULT : ATTRIBUTE_SET);
    store_batch_put(batch, JOB_KIND, name, attributes);
}

void job_store_delete(struct store_batch *batch, struct job_key key)
{
    g_autofree char *name = record_name(key);
    g_autofree char *script = script_name(key.number);

    store_batch_delete(batch, JOB_KIND, name);
    if (key.index < 0)
        store_batch_delete(batch, SCRIPT_KIND, script);
}

void job_store_put_script(struct store_batch *batch, uint32_t number, struct span script)
{
    g_autofree char *name = script_name(number);
    g_autoptr(GPtrArray) pieces = attribute_list_new();

    for (size_t done = 0; done < script.length; done += SCRIPT_PIECE_BYTES) {
        g_autofree char *piece =
            g_base64_encode((const guchar *)script.bytes + done, MIN(script.length - done, SCRIPT_PIECE_BYTES));
        attribute_list_add(pieces, "base64", NULL, piece, ATTRIBUTE_SET);
    }
    store_batch_put(batch, SCRIPT_KIND, name, pieces);
}

static bool join_pieces(void *script, const char *name G_GNUC_UNUSED, const GPtrArray *pieces,
                        GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < pieces->len; i++) {
        gsize length;
        g_autofree guchar *piece = g_base64_decode(((const struct attribute *)pieces->pdata[i])->value, &length);
        g_byte_array_append(script, piece, (guint)length);
    }
    return true;
}

GBytes *job_store_get_script(struct store *store, uint32_t number, GError **error)
{
    g_autofree char *name = script_name(number);
    g_autoptr(GByteArray) script = g_byte_array_new();

    if (!store_get(store, SCRIPT_KIND, name, join_pieces, script, error))
        return NULL;
    return g_byte_array_free_to_bytes(g_steal_pointer(&script));
}

struct loading {
    GPtrArray *jobs;
    GHashTable *arrays;
};

static bool restore_fields(struct job *draft, const GPtrArray *attributes)
{
    for (guint i = 2; i < attributes->len; i++) {
        const struct attribute *each = attributes->pdata[i];
        enum job_attribute attribute;
        if (!job_attribute_find(span_of(each->name), &attribute) || span_of(each->resource).length > UINT16_MAX)
            return false;
        job_set_field(draft, attribute, each->resource, each->value, each->op == ATTRIBUTE_DEFAULT);
    }
    return true;
}

static bool load_job(void *data, const char *name, const GPtrArray *attributes, GError **error)
{
    struct loading *loading = data;
    const char *phase = attribute_list_find(attributes, "phase");
    auto_job *draft = job_new();
    struct span suffix;

    if (!job_id_parse(span_of(attribute_list_find(attributes, "id")), &draft->key, &suffix) || !phase ||
        !phase_parse(phase, &draft->phase) || !restore_fields(draft, attributes))
        return fail(error, "the store's record of job %s is damaged", name);
    job_set_id(draft, draft->key, suffix.bytes);
    if (draft->key.index >= 0) {
        job_join_array(draft,
                       g_hash_table_lookup(loading->arrays, &(struct job_key){draft->key.number, JOB_WHOLE_ARRAY}));
        if (!draft->array)
            return fail(error, "the store has job %s, but not its array", name);
    }

    struct job *job = job_freeze(g_steal_pointer(&draft));
    g_ptr_array_add(loading->jobs, job);
    if (job->key.index == JOB_WHOLE_ARRAY)
        g_hash_table_add(loading->arrays, job);
    return true;
}

GPtrArray *job_store_load(struct store *store, GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    g_autoptr(GHashTable) arrays = g_hash_table_new(job_key_hash, job_keys_equal);

    return store_load(store, JOB_KIND, load_job, &(struct loading){jobs, arrays}, error) ? g_steal_pointer(&jobs)
                                                                                         : NULL;
}
