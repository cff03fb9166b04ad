#include "jobs/job.h"

struct job_scratch {
    struct job *base; /* whose text the unchanged fields point into */
    GStringChunk *text;
    unsigned capacity;
};

enum { SPARE_FIELDS = 16, TEXT_CHUNK_BYTES = 512 };

static struct job *draft_new(unsigned capacity)
{
    struct job *draft = g_new0(struct job, 1);

    atomic_init(&draft->references, 1);
    draft->key.index = JOB_PLAIN;
    draft->fields = g_new(struct job_field, capacity);
    draft->scratch = g_new(struct job_scratch, 1);
    *draft->scratch = (struct job_scratch){NULL, g_string_chunk_new(TEXT_CHUNK_BYTES), capacity};
    return draft;
}

struct job *job_new(void)
{
    return draft_new(SPARE_FIELDS);
}

struct job *job_edit(const struct job *job)
{
    struct job *draft = draft_new(job->field_count + SPARE_FIELDS);

    draft->key = job->key;
    draft->phase = job->phase;
    draft->id = job->id;
    draft->field_count = job->field_count;
    memcpy(draft->fields, job->fields, job->field_count * sizeof(*job->fields));
    draft->array = job_ref(job->array);
    draft->scratch->base = job_ref(job);
    return draft;
}

/* A field's text is its resource, if it has one, and then its value. */
static struct span field_text(const struct job_field *field)
{
    const char *start = field->resource_length ? job_field_resource(field) : field->value;

    return (struct span){start, (size_t)(field->value - start) + strlen(field->value) + 1};
}

size_t job_size(const struct job *job)
{
    size_t size = job->field_count * sizeof(*job->fields);

    for (unsigned i = 0; i < job->field_count; i++)
        size += field_text(&job->fields[i]).length;
    return size;
}

struct job *job_freeze(struct job *draft)
{
    size_t fields_size = draft->field_count * sizeof(*draft->fields), id_size = span_of(draft->id).length + 1;
    struct job *job = g_malloc(sizeof(*draft) + job_size(draft) + id_size);
    char *text = (char *)(job + 1) + fields_size;
    *job = (struct job){.key = draft->key,
                        .references = 1,
                        .phase = draft->phase,
                        .id = draft->id ? memcpy(text, draft->id, id_size) : NULL,
                        .fields = memcpy(job + 1, draft->fields, fields_size),
                        .field_count = draft->field_count,
                        .array = job_ref(draft->array)};
    text += id_size;
    for (struct job_field *field = job->fields; field < job->fields + job->field_count; field++) {
        struct span old = field_text(field);
        field->value = (char *)memcpy(text, old.bytes, old.length) + (field->value - old.bytes);
        text += old.length;
    }
    job_unref(draft);
    return job;
}

struct job *job_ref(const struct job *job)
{
    struct job *shared = (struct job *)job;

    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void job_unref(struct job *job) // NOLINT(misc-no-recursion): only as deep as drafts are made of drafts
{
    if (!job || atomic_fetch_sub_explicit(&job->references, 1, memory_order_acq_rel) > 1)
        return;
    job_unref(job->array);
    if (job->scratch) {
        job_unref(job->scratch->base);
        g_string_chunk_free(job->scratch->text);
        g_free(job->scratch);
        g_free(job->fields);
    }
    g_free(job);
}

void job_unref_at(struct job **job)
{
    job_unref(*job);
}

/* The field, or the place where it belongs. */
static unsigned place_of(const struct job *job, enum job_attribute attribute, const char *resource, bool *found)
{
    unsigned place = 0;

    for (unsigned end = job->field_count; place < end;) {
        unsigned middle = (place + end) / 2;
        if (job->fields[middle].attribute < attribute)
            place = middle + 1;
        else
            end = middle;
    }
    for (*found = false; place < job->field_count && job->fields[place].attribute == attribute; place++)
        if ((*found = g_strcmp0(job_field_resource(&job->fields[place]), resource) == 0))
            break;
    return place;
}

const struct job_field *job_find(const struct job *job, enum job_attribute attribute, const char *resource)
{
    bool found;
    unsigned place = place_of(job, attribute, resource, &found);

    return found ? &job->fields[place] : NULL;
}

bool job_has(const struct job *job, enum job_attribute attribute)
{
    bool found;
    unsigned place = place_of(job, attribute, NULL, &found);

    return found || (place > 0 && job->fields[place - 1].attribute == attribute);
}

const char *job_get(const struct job *job, enum job_attribute attribute)
{
    const struct job_field *field = job_find(job, attribute, NULL);

    return field ? field->value : NULL;
}

int64_t job_number(const struct job *job, enum job_attribute attribute)
{
    const char *value = job_get(job, attribute);

    return value ? g_ascii_strtoll(value, NULL, 10) : 0;
}

bool job_flag(const struct job *job, enum job_attribute attribute)
{
    return g_strcmp0(job_get(job, attribute), "True") == 0;
}

const char *job_resource(const struct job *job, const char *resource)
{
    const struct job_field *field = job_find(job, JOB_RESOURCES, resource);

    return field ? field->value : NULL;
}

int64_t job_resource_seconds(const struct job *job, const char *resource)
{
    int64_t seconds = 0;
    char *end;

    for (const char *part = job_resource(job, resource); part; part = *end == ':' ? end + 1 : NULL)
        seconds = seconds * 60 + g_ascii_strtoll(part, &end, 10);
    return seconds;
}

void job_show_variables(const struct job *job, GString *out)
{
    const char *own = job_get(job, JOB_VARIABLES);

    if (own || !job->array) {
        span_append(out, span_of(own));
        return;
    }

    const char *shared = job_get(job->array, JOB_VARIABLES);
    g_string_append_printf(out, "PBS_ARRAYID=%d%s", job->key.index, shared ? "," : "");
    span_append(out, span_of(shared));
}

struct span job_owner_name(const struct job *job)
{
    struct span owner = span_of(job_get(job, JOB_OWNER));

    return (struct span){owner.bytes, strcspn(owner.bytes, "@")};
}

const char *job_suffix(const struct job *job)
{
    const char *dot = strchr(job->id, '.');

    return dot ? dot + 1 : "";
}

bool job_answers_to(const struct job *job, struct span suffix)
{
    return job_suffixes_agree(span_of(job_suffix(job)), suffix);
}

bool job_has_hold(const struct job *job, char letter)
{
    if (letter == 'l')
        return job_flag(job, JOB_SLOT_HELD);
    return strchr(span_of(job_get(job, JOB_HOLD_TYPES)).bytes, letter) ||
           (letter == 's' && phase_is_pending(job->phase) && job_get(job, JOB_DEPEND));
}

bool job_is_in_routing_queue(const struct job *job)
{
    return g_strcmp0(job_get(job, JOB_QUEUE_TYPE), "R") == 0;
}

bool job_has_succeeded(const struct job *job)
{
    return job->phase == PHASE_COMPLETE && job_get(job, JOB_START_TIME) &&
           g_strcmp0(job_get(job, JOB_EXIT_STATUS), "0") == 0;
}

void job_set_id(struct job *draft, struct job_key key, const char *suffix)
{
    g_autofree char *id = job_id_format(key, suffix);

    draft->key = key;
    draft->id = g_string_chunk_insert(draft->scratch->text, id);
}

static void remove_field(struct job *draft, unsigned place)
{
    draft->field_count--;
    memmove(&draft->fields[place], &draft->fields[place + 1], (draft->field_count - place) * sizeof(*draft->fields));
}

static void insert_field(struct job *draft, unsigned place)
{
    if (draft->field_count == draft->scratch->capacity) {
        draft->scratch->capacity = 2 * draft->scratch->capacity + 1;
        draft->fields = g_renew(struct job_field, draft->fields, draft->scratch->capacity);
    }
    memmove(&draft->fields[place + 1], &draft->fields[place], (draft->field_count - place) * sizeof(*draft->fields));
    draft->field_count++;
}

static const char *keep_text(struct job *draft, const char *resource, const char *value)
{
    if (!resource)
        return g_string_chunk_insert(draft->scratch->text, value);

    size_t resource_size = strlen(resource) + 1;
    g_autoptr(GString) both = g_string_append(g_string_new_len(resource, (gssize)resource_size), value);
    return g_string_chunk_insert_len(draft->scratch->text, both->str, (gssize)both->len) + resource_size;
}

void job_set_field(struct job *draft, enum job_attribute attribute, const char *resource, const char *value,
                   bool is_default)
{
    bool found;
    unsigned place = place_of(draft, attribute, resource, &found);
    size_t resource_length = span_of(resource).length;

    g_assert(draft->scratch && resource_length <= UINT16_MAX && (resource_length || !resource));
    if (found && !value)
        remove_field(draft, place);
    if (!value)
        return;
    if (!found)
        insert_field(draft, place);
    draft->fields[place] =
        (struct job_field){keep_text(draft, resource, value), attribute, (uint16_t)resource_length, is_default};
}

void job_set(struct job *draft, enum job_attribute attribute, const char *value)
{
    job_set_field(draft, attribute, NULL, value, false);
}

void job_set_number(struct job *draft, enum job_attribute attribute, int64_t value)
{
    char text[24];

    g_snprintf(text, sizeof(text), "%" G_GINT64_FORMAT, value);
    job_set(draft, attribute, text);
}

void job_unset(struct job *draft, enum job_attribute attribute)
{
    for (unsigned place = draft->field_count; place-- > 0;)
        if (draft->fields[place].attribute == attribute)
            remove_field(draft, place);
}

void job_join_array(struct job *draft, const struct job *array)
{
    struct job *old = draft->array;

    draft->array = job_ref(array);
    job_unref(old);
}
