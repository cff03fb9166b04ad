#include "admitting.h"

struct admitting admitting;

static unsigned count(void *data G_GNUC_UNUSED, const char *queue, const char *user)
{
    if (user && !g_str_equal(user, admitting.client.user))
        return 0;
    return !user ? admitting.jobs_in_queue : queue ? admitting.own_jobs_in_queue : admitting.own_jobs;
}

void admitting_set_up(void)
{
    static const char *const head[] = {"head", NULL};
    struct store *store = store_open(unit_path("store"), STORE_READ_WRITE, NULL);

    admitting = (struct admitting){.store = store,
                                   .config = config_load(store, "head", NULL),
                                   .client = {.user = "nobody", .host_names = head, .on_server_host = true},
                                   .privilege = PRIVILEGE_USER,
                                   .census = {count, NULL, 1},
                                   .refusal = ""};
    admit_configure("batch", "");
    admit_configure(NULL, "default_queue = batch");
}

void admitting_tear_down(void)
{
    job_unref(admitting.job);
    config_unref(admitting.config);
    store_close(admitting.store);
}

static enum attribute_op operation_named(const char *sign)
{
    static const char *const signs[] = {"=", "", "+=", "-=", "==", "!=", ">=", ">", "<=", "<"};
    unsigned op = 0;

    while (!g_str_equal(signs[op], sign))
        ck_assert_uint_lt(++op, G_N_ELEMENTS(signs));
    return op;
}

GPtrArray *admitting_attributes(const char *text)
{
    GPtrArray *attributes = attribute_list_new();
    g_auto(GStrv) items = g_strsplit(text, ";", -1);

    for (char **item = items; *item; item++) {
        g_auto(GStrv) words = g_strsplit(*item, " ", 3);
        g_auto(GStrv) name = g_strsplit(words[0], ".", 2);

        attribute_list_add(attributes, g_str_equal(name[0], "l") ? "Resource_List" : name[0], name[1],
                           words[2] ? words[2] : "", operation_named(words[1]));
    }
    return attributes;
}

static void manage(enum batch_command command, const char *queue, const char *attributes)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) list = admitting_attributes(attributes);
    struct batch_request request = {.command = command,
                                    .object = queue ? BATCH_QUEUE : BATCH_SERVER,
                                    .name = (char *)(queue ? queue : ""),
                                    .attributes = list};
    struct store_batch *batch = store_batch_new();
    struct config *changed = config_change(admitting.config, &request, PRIVILEGE_MANAGER, 0, batch, &error);

    store_batch_free(batch);
    assert_taken(admit_code(error));
    config_unref(admitting.config);
    admitting.config = changed;
}

void admit_configure(const char *queue, const char *attributes)
{
    if (queue && !config_queue(admitting.config, queue))
        manage(BATCH_CREATE, queue,
               strstr(attributes, "route_destinations")
                   ? "queue_type = Route;route_destinations = batch;enabled = True;started = True"
                   : "queue_type = Execution;enabled = True;started = True");
    manage(BATCH_SET, queue, attributes);
}

int admit_code(GError *error)
{
    int code = error ? error->code : PBSE_NONE;

    admitting.refusal = error ? unit_keep(g_strdup(error->message)) : "";
    g_clear_error(&error);
    return code;
}

static int conclude(struct job *draft, bool succeeded, GError *error)
{
    ck_assert(succeeded == !error);
    job_unref(succeeded ? admitting.job : draft);
    if (succeeded)
        admitting.job = draft;
    return admit_code(error);
}

int admit_submit(const char *destination, const char *attributes)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) list = admitting_attributes(attributes);
    struct job *draft = admission_receive(admitting.config, &admitting.client, admitting.privilege, list, &error);
    bool succeeded = draft && admission_enqueue(admitting.config, draft, destination, admitting.privilege,
                                                &admitting.census, &error);

    if (succeeded) {
        draft->phase = PHASE_QUEUED;
        job_set_id(draft, (struct job_key){7, JOB_PLAIN}, "head");
        admission_name_output(draft);
    }
    return conclude(draft, succeeded, error);
}

int admit_alter(const char *attributes)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) list = admitting_attributes(attributes);
    struct job *draft = job_edit(admitting.job);
    bool succeeded = admission_alter(admitting.config, draft, list, admitting.privilege, &error);

    return conclude(draft, succeeded, error);
}

int admit_move(const char *destination)
{
    GError *error = NULL;
    struct job *draft = job_edit(admitting.job);
    bool succeeded =
        admission_enqueue(admitting.config, draft, destination, admitting.privilege, &admitting.census, &error);

    return conclude(draft, succeeded, error);
}

const char *admit_resources(void)
{
    const struct job *job = admitting.job;
    GString *text = g_string_new(NULL);

    for (const struct job_field *field = job->fields; field < job->fields + job->field_count; field++)
        if (field->attribute == JOB_RESOURCES)
            g_string_append_printf(text, "%s%s=%s%s", text->len ? " " : "", job_field_resource(field), field->value,
                                   field->is_default ? "*" : "");
    return unit_keep(g_string_free(text, false));
}
