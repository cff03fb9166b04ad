#include "mom_config.h"
#include "address.h"
#include "attribute.h"
#include "error.h"
#include "text_file.h"

#include <math.h>

#define BLANKS " \t"

enum { DEFAULT_UPDATE_TIME = 45, MAX_UPDATE_TIME = 86400, ALL_LOG_CLASSES = 0xffff, MAX_SERVERS = 16 };

/* Takes a line without its comment and outer blanks. It may set `*warning`. */
typedef bool line_reader(struct mom_config *config, char *line, char **warning, GError **error);

static bool add_server(struct mom_config *config, const char *server, GError **error)
{
    g_autofree char *host = endpoint_split(server, &(uint16_t){0}, error);

    if (!host)
        return false;
    if (!g_ptr_array_find_with_equal_func(config->servers, server, g_str_equal, NULL))
        g_ptr_array_add(config->servers, g_strdup(server));
    return config->servers->len <= MAX_SERVERS || fail(error, "there are more than %d servers", MAX_SERVERS);
}

static bool add_servers(struct mom_config *config, const char *value, GError **error)
{
    g_autofree char *list = g_ascii_strdown(value, -1);
    char *rest;

    for (char *server = strtok_r(list, "," BLANKS, &rest); server; server = strtok_r(NULL, "," BLANKS, &rest))
        if (!add_server(config, server, error))
            return false;
    return true;
}

static bool parse_number(const char *value, unsigned least, unsigned most, unsigned *number, GError **error)
{
    bool hexadecimal = g_ascii_strncasecmp(value, "0x", 2) == 0;
    guint64 parsed;

    if (!g_ascii_string_to_unsigned(hexadecimal ? value + 2 : value, hexadecimal ? 16 : 10, least, most, &parsed, NULL))
        return fail(error, "\"%s\" is not a whole number from %u to %u", value, least, most);
    *number = (unsigned)parsed;
    return true;
}

static bool set_update_time(struct mom_config *config, const char *value, GError **error)
{
    return parse_number(value, 1, MAX_UPDATE_TIME, &config->status_update_time, error);
}

static bool set_log_classes(struct mom_config *config, const char *value, GError **error)
{
    return parse_number(value, 0, UINT_MAX, &config->log_classes, error);
}

/* As in Torque, either limit is the default for the other. */
static bool set_load(double *limit, double *other, const char *value, GError **error)
{
    char *end;

    *limit = g_ascii_strtod(value, &end);
    if (*end || !isfinite(*limit) || *limit < 0)
        return fail(error, "\"%s\" is not a load, such as 14.5", value);
    if (isinf(*other))
        *other = *limit;
    return true;
}

static bool set_ideal_load(struct mom_config *config, const char *value, GError **error)
{
    return set_load(&config->ideal_load, &config->max_load, value, error);
}

static bool set_max_load(struct mom_config *config, const char *value, GError **error)
{
    return set_load(&config->max_load, &config->ideal_load, value, error);
}

static bool add_shared_folder(struct mom_config *config, const char *value, GError **error)
{
    g_autofree char *far = g_strndup(value, strcspn(value, BLANKS));
    const char *near = value + strlen(far) + strspn(value + strlen(far), BLANKS), *colon = strchr(far, ':');

    if (!colon || colon == far || colon[1] != '/' || *near != '/')
        return fail(error, "$usecp needs HOST:/FOLDER and a local /FOLDER, such as *:/home /home");
    attribute_list_add(config->shared_folders, far, NULL, near, ATTRIBUTE_SET);
    return true;
}

static bool set_copy_command(struct mom_config *config, const char *value, GError **error)
{
    g_auto(GStrv) words = NULL;

    g_free(config->copy_command);
    config->copy_command = g_strdup(value);
    return g_shell_parse_argv(value, NULL, &words, error);
}

static const struct directive {
    const char *name;
    bool (*apply)(struct mom_config *config, const char *value, GError **error);
} directives[] = {
    {"pbsserver", add_servers},
    {"clienthost", add_servers}, /* its old name */
    {"status_update_time", set_update_time},
    {"logevent", set_log_classes},
    {"ideal_load", set_ideal_load},
    {"max_load", set_max_load},
    {"usecp", add_shared_folder},
    {"rcpcmd", set_copy_command},
    {"rcp_cmd", set_copy_command},
};

static const struct directive *find_directive(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(directives); i++)
        if (g_ascii_strcasecmp(directives[i].name, name) == 0)
            return &directives[i];
    return NULL;
}

/* Ends `line` after its first word, and returns the rest. */
static char *split_value(char *line)
{
    char *end = line + strcspn(line, "=" BLANKS), *value = end + strspn(end, "=" BLANKS);

    *end = '\0';
    return value;
}

static bool read_directive(struct mom_config *config, char *line, char **warning, GError **error)
{
    const char *value = split_value(line);
    const struct directive *directive = find_directive(line + 1);

    if (!directive) {
        *warning = g_strdup_printf("%s is ignored: this mom does not act on it", line);
        return true;
    }
    return *value ? directive->apply(config, value, error) : fail(error, "%s needs a value", line);
}

static bool read_size(struct mom_config *config, const char *line, char **warning)
{
    g_autoptr(GRegex) form =
        g_regex_new("^size\\s*\\[\\s*fs\\s*=\\s*(/.*?)\\s*]$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (g_regex_match(form, line, 0, &match)) {
        g_free(config->size_path);
        config->size_path = g_match_info_fetch(match, 1);
    } else {
        *warning = g_strdup("size is ignored unless it has the form size[fs=/PATH]");
    }
    return true;
}

static bool read_resource(struct mom_config *config, char *line, char **warning)
{
    const char *value = split_value(line);

    if (find_directive(line))
        *warning = g_strdup_printf("%s is ignored: the directive is $%s", line, line);
    else if (!*line || !*value)
        *warning = g_strdup_printf("\"%s\" is ignored: a resource needs a name and a value", line);
    else if (*value == '!')
        *warning = g_strdup_printf("%s is ignored: this mom does not run commands for resources", line);
    else
        attribute_list_add(config->resources, line, NULL, value, ATTRIBUTE_SET);
    return true;
}

static bool read_config_line(struct mom_config *config, char *line, char **warning, GError **error)
{
    if (*line == '$')
        return read_directive(config, line, warning, error);
    if (g_ascii_strncasecmp(line, "size", 4) == 0 && strchr("[" BLANKS, line[4]))
        return read_size(config, line, warning);
    return read_resource(config, line, warning);
}

static bool read_server_line(struct mom_config *config, char *line, char **warning G_GNUC_UNUSED, GError **error)
{
    return add_servers(config, line, error);
}

static bool read_lines(struct mom_config *config, const char *path, line_reader *read_line, GError **error)
{
    g_autofree char *text = text_file_read(path, error);

    if (!text)
        return false;

    struct text_lines lines = text_lines_of(text);
    for (struct span span; text_lines_next(&lines, &span);) {
        g_autofree char *line = span_copy(span), *warning = NULL;

        *strchrnul(line, '#') = '\0';
        if (*g_strstrip(line) && !read_line(config, line, &warning, error)) {
            g_prefix_error(error, "%s:%u: ", path, lines.number);
            return false;
        }
        if (warning)
            g_ptr_array_add(config->warnings, g_strdup_printf("%s:%u: %s", path, lines.number, warning));
    }
    return true;
}

struct mom_config *mom_config_read(const char *path, GError **error)
{
    struct mom_config *config = g_new(struct mom_config, 1);

    *config = (struct mom_config){
        .servers = g_ptr_array_new_with_free_func(g_free),
        .status_update_time = DEFAULT_UPDATE_TIME,
        .log_classes = ALL_LOG_CLASSES,
        .ideal_load = INFINITY,
        .max_load = INFINITY,
        .resources = attribute_list_new(),
        .shared_folders = attribute_list_new(),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    if (read_lines(config, path, read_config_line, error))
        return config;
    mom_config_free(config);
    return NULL;
}

bool mom_config_read_server_name(struct mom_config *config, const char *path, GError **error)
{
    return read_lines(config, path, read_server_line, error);
}

void mom_config_free(struct mom_config *config)
{
    g_ptr_array_unref(config->servers);
    g_ptr_array_unref(config->resources);
    g_ptr_array_unref(config->warnings);
    g_ptr_array_unref(config->shared_folders);
    g_free(config->copy_command);
    g_free(config->size_path);
    g_free(config);
}

const char *mom_config_resource(const struct mom_config *config, const char *name)
{
    for (guint i = config->resources->len; i-- > 0;) {
        const struct attribute *resource = config->resources->pdata[i];
        if (g_ascii_strcasecmp(resource->name, name) == 0)
            return resource->value;
    }
    return NULL;
}
