#include "config/list.h"
#include "config/settings.h"
#include "error.h"
#include "migrate/importer.h"

/* The server or a queue, and the file that it comes from. */
struct source {
    struct importer *importer;
    const char *path;
    enum batch_object object;
    const char *name;
    time_t changed_at;
};

/* `setting` is NULL to create a queue. */
static bool request(const struct source *source, enum batch_command command, const struct attribute *setting,
                    GError **error)
{
    struct importer *importer = source->importer;
    g_autoptr(GPtrArray) attributes = g_ptr_array_new();
    struct batch_request request = {.type = BATCH_MANAGER,
                                    .command = command,
                                    .object = source->object,
                                    .name = (char *)source->name,
                                    .attributes = attributes};

    if (setting)
        g_ptr_array_add(attributes, (gpointer)setting);

    struct config *changed =
        config_change(importer->config, &request, PRIVILEGE_MANAGER, source->changed_at, importer->batch, error);
    if (!changed)
        return false;
    config_unref(importer->config);
    importer->config = changed;

    g_autofree char *warning = config_warning(&request);
    if (warning)
        g_string_append_printf(importer->notes, "%s: %s\n", source->path, warning);
    return true;
}

static bool lists_refusals(const char *name)
{
    return g_str_equal(name, "node_submit_exceptions") || g_str_equal(name, "disallowed_types");
}

/* Without one of these, someone would get in who is now kept out, or a queue could not hold its jobs. */
static bool is_vital(const char *name)
{
    return g_str_has_prefix(name, "acl_") || lists_refusals(name) ||
           g_strv_contains((const char *[]){"authorized_users", "from_route_only", "queue_type", NULL}, name);
}

static bool leave_out(const struct source *source, const struct attribute *setting, const GError *cause, bool is_needed,
                      GError **error)
{
    g_autofree char *value = g_strescape(setting->value, NULL);
    g_autofree char *what = g_strdup_printf("%s%s%s = %.200s", setting->name, setting->resource ? "." : "",
                                            setting->resource ? setting->resource : "", value);

    if (is_needed)
        return fail(error, "%s: %s is refused (%s), and it is not safe to leave it out; correct it in the file",
                    source->path, what, cause->message);
    g_string_append_printf(source->importer->notes, "%s: %s is left out: %s\n", source->path, what, cause->message);
    return true;
}

/* So that one bad entry does not cost the others. */
static bool take_entries(const struct source *source, const struct attribute *list, GError **error)
{
    g_autoptr(GPtrArray) entries = list_split(list->value);
    bool has_any = false;

    for (guint i = 0; i < entries->len; i++) {
        struct attribute entry = {list->name, NULL, entries->pdata[i], ATTRIBUTE_APPEND};
        bool is_last_hope = !has_any && i + 1 == entries->len && is_vital(list->name);
        g_autoptr(GError) cause = NULL;

        if (request(source, BATCH_SET, &entry, &cause) || cause->code == PBSE_DUPLIST)
            has_any = true;
        else if (!leave_out(source, &entry, cause, entry.value[0] == '-' || lists_refusals(list->name) || is_last_hope,
                            error))
            return false;
    }
    return true;
}

static bool take_setting(const struct source *source, const struct attribute *saved, GError **error)
{
    const struct catalog_entry *known = catalog_attribute(source->object, saved->name);
    struct attribute setting = {saved->name, saved->resource, g_strstrip(saved->value), ATTRIBUTE_SET};
    g_autoptr(GError) cause = NULL;

    if (!*setting.value || (known && known->writer == CATALOG_READ_ONLY) ||
        g_str_equal(setting.name, "next_job_number") || request(source, BATCH_SET, &setting, &cause))
        return true;
    if (known && catalog_is_list(known))
        return take_entries(source, &setting, error);
    return leave_out(source, &setting, cause, is_vital(setting.name), error);
}

/* Other settings may name the resources of extra_resc, so it goes first. */
static bool take_settings(const struct source *source, const GPtrArray *saved, GError **error)
{
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < saved->len; i++) {
            const struct attribute *each = saved->pdata[i];
            if (g_str_equal(each->name, "extra_resc") == (round == 0) && !take_setting(source, each, error))
                return false;
        }
    }
    return true;
}

/* What a new server has set, and this one had not. */
static bool unset_presets(const struct source *source, GError **error)
{
    struct config *fresh = config_ref(source->importer->config);
    const GPtrArray *presets = config_server(fresh)->attributes;
    bool is_done = true;

    for (guint i = 0; is_done && i < presets->len; i++)
        is_done = request(source, BATCH_UNSET, presets->pdata[i], error);
    config_unref(fresh);
    return is_done;
}

static bool import_queue(struct importer *importer, const char *path, GError **error)
{
    g_autoptr(TorqueFile) file = torque_file_read(path, "queue", error);

    if (!file)
        return false;

    const char *mtime = attribute_list_find(file->attributes, "mtime");
    const char *name = attribute_list_find(file->fields, "name");
    struct source source = {importer, path, BATCH_QUEUE, name ? name : "",
                            mtime ? g_ascii_strtoll(mtime, NULL, 10) : time(NULL)};
    if (!request(&source, BATCH_CREATE, NULL, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    importer->queue_count++;
    return take_settings(&source, file->attributes, error);
}

/* Torque writes NAME.new and then renames it. */
static bool is_half_saved(const char *path)
{
    g_autofree char *original = g_str_has_suffix(path, ".new") ? g_strndup(path, strlen(path) - strlen(".new")) : NULL;

    return original && g_file_test(original, G_FILE_TEST_EXISTS);
}

bool import_settings(struct importer *importer, const char *path, const struct torque_file *server, GError **error)
{
    static const struct attribute each_slot = {"list_each_slot", NULL, "True", ATTRIBUTE_SET};
    g_autofree char *folder = g_build_filename(importer->folder, "queues", NULL);
    g_autoptr(GPtrArray) queues = g_ptr_array_new_with_free_func(g_free);
    struct source source = {importer, path, BATCH_SERVER, "", time(NULL)};

    if (!unset_presets(&source, error) || !take_settings(&source, server->attributes, error) ||
        (importer_is_before(importer, "5") && !request(&source, BATCH_SET, &each_slot, error)) ||
        !torque_folder_list(folder, "", queues, error))
        return false;
    for (guint i = 0; i < queues->len; i++)
        if (!is_half_saved(queues->pdata[i]) && !import_queue(importer, queues->pdata[i], error))
            return false;
    return true;
}
