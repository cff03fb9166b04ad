#include "job_options.h"
#include "error.h"

#include <stdlib.h>

#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z
#define BLANKS " \t\r\n"

enum { MAX_NAME_LENGTH = 256, LOWEST_PRIORITY = -1024, HIGHEST_PRIORITY = 1023 };

void job_options_init(struct job_options *options)
{
    *options = (struct job_options){attribute_list_new(), attribute_list_new(), g_strdup(g_get_host_name()),
                                    g_get_current_dir()};
}

void job_options_clear(struct job_options *options)
{
    g_ptr_array_unref(options->attributes);
    g_ptr_array_unref(options->resources);
    g_free(options->host);
    g_free(options->folder);
}

void job_options_put(GPtrArray *list, const char *name, const char *value)
{
    guint count = list->len;

    if (value)
        attribute_list_add(list, name, NULL, value, ATTRIBUTE_SET);
    for (guint i = 0; i < count; i++) {
        if (strcmp(((const struct attribute *)list->pdata[i])->name, name) == 0) {
            g_ptr_array_remove_index(list, i);
            return;
        }
    }
}

void job_options_change(GPtrArray *list, const char *name, const char *value)
{
    for (guint i = 0; i < list->len; i++) {
        struct attribute *each = list->pdata[i];

        if (strcmp(each->name, name) == 0) {
            g_free(each->value);
            each->value = g_strdup(value);
        }
    }
}

static bool put(struct job_options *options, const char *name, const char *value)
{
    job_options_put(options->attributes, name, value);
    return true;
}

static bool put_number(struct job_options *options, const char *name, long number)
{
    g_autofree char *text = g_strdup_printf("%ld", number);

    return put(options, name, text);
}

static bool put_more(struct job_options *options, const char *name, const char *separator, const char *value)
{
    const char *before = attribute_list_find(options->attributes, name);
    g_autofree char *all = before ? g_strconcat(before, separator, value, NULL) : g_strdup(value);

    return put(options, name, all);
}

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool is_list_of(const char *item_pattern, const char *text)
{
    g_autofree char *pattern = g_strdup_printf("\\s*(?:%s)\\s*(?:,\\s*(?:%s)\\s*)*+$", item_pattern, item_pattern);

    return matches(pattern, text);
}

#define WORD "[^\\x00-\\x20\\x7f#@,]+"
#define AT_HOST "(?:@" WORD ")?"
#define FILE_NAME "[^\\x00-\\x20\\x7f:@,]+"

static bool is_address_list(const char *text)
{
    return is_list_of(WORD AT_HOST, text);
}

/* Each entry is for a host of its own, and one may be for all others. */
static bool is_host_list(const char *text)
{
    g_auto(GStrv) items = g_strsplit(text, ",", 0);
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);

    for (char **item = items; *item; item++)
        if (!g_hash_table_add(hosts, strchrnul(g_strstrip(*item), '@')))
            return false;
    return is_address_list(text);
}

static bool is_shell_list(const char *text)
{
    return is_host_list(text) && is_list_of("/[^,]*", text);
}

static bool is_checkpoint(const char *text)
{
    return is_list_of("(?:n|c|s|u|none|shutdown|periodic|enabled|interval|depth|dir)(?: *=[^,]*)?", text);
}

static bool is_join(const char *text)
{
    return g_strv_contains((const char *const[]){"oe", "eo", "n", NULL}, text);
}

static bool is_keep(const char *text)
{
    return is_join(text) || strcmp(text, "o") == 0 || strcmp(text, "e") == 0;
}

static bool is_mail_points(const char *text)
{
    return consists_of(text, "abef") || strcmp(text, "n") == 0 || strcmp(text, "p") == 0;
}

bool job_name_is_valid(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!g_ascii_isgraph(*at))
            return false;
    return strlen(text) <= MAX_NAME_LENGTH;
}

static bool is_priority(const char *text)
{
    return g_ascii_string_to_signed(text, 10, LOWEST_PRIORITY, HIGHEST_PRIORITY, NULL, NULL);
}

static bool is_yes_or_no(const char *text)
{
    return strcmp(text, "y") == 0 || strcmp(text, "n") == 0;
}

static const struct plain_option {
    char letter;
    const char *attribute;
    bool (*is_valid)(const char *text);
    const char *form;
} plain_options[] = {
    {'c', "Checkpoint", is_checkpoint, "none, or a list of enabled, periodic, shutdown, depth=, dir= and interval="},
    {'j', "Join_Path", is_join, "oe, eo or n"},
    {'k', "Keep_Files", is_keep, "o, e, oe or n"},
    {'m', "Mail_Points", is_mail_points, "n, p, or any of the letters a, b, e and f"},
    {'M', "Mail_Users", is_address_list, "a list of user[@host]"},
    {'N', "Job_Name", job_name_is_valid, "at most 256 printable ASCII characters, without blanks"},
    {'p', "Priority", is_priority, "a number from -1024 to 1023"},
    {'r', "Rerunable", is_yes_or_no, "y or n"},
    {'S', "Shell_Path_List", is_shell_list, "a list of /path[@host], one for each host"},
    {'u', "User_List", is_host_list, "a list of user[@host], one for each host"},
};

static bool set_date(struct job_options *options, const char *text, GError **error)
{
    time_t date;

    if (!job_date_parse(text, time(NULL), &date))
        return fail(error, "expected a time as [[[[CC]YY]MM]DD]hhmm[.SS]");
    return put_number(options, "Execution_Time", date);
}

/* The mom expands ${HOME} and the job's variables; $HOME is the submitter's. */
static char *absolute_path(const struct job_options *options, const char *path, bool names_host)
{
    if (g_str_has_prefix(path, "$HOME"))
        return g_strconcat(g_get_home_dir(), path + strlen("$HOME"), NULL);
    if (names_host || *path == '/' || g_str_has_prefix(path, "${HOME}"))
        return g_strdup(path);
    return g_strconcat(options->folder, "/", path, NULL);
}

static bool set_path(struct job_options *options, const char *name, const char *text, GError **error)
{
    size_t host_length = strspn(text, LETTERS G_CSET_DIGITS ".-_");
    bool names_host = text[host_length] == ':';

    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            return fail(error, "a path cannot hold control characters");
    if (!*text || (!names_host && host_length > 0 && strchr(text, ':')))
        return fail(error, "expected [host:]path");

    g_autofree char *host = names_host && host_length ? g_strndup(text, host_length) : g_strdup(options->host);
    g_autofree char *path = absolute_path(options, names_host ? text + host_length + 1 : text, names_host);
    bool lacks_slash = !names_host && !g_str_has_suffix(path, "/") && g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *value = g_strconcat(host, ":", path, lacks_slash ? "/" : "", NULL);
    return put(options, name, value);
}

/* Takes a value up to its comma. Quotes, which are dropped, and square brackets keep commas inside. */
static char *take_resource_value(const char **at, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    char quote = '\0';
    bool in_brackets = false;

    for (; **at && (quote || in_brackets || **at != ','); ++*at) {
        if (quote ? **at == quote : **at == '"' || **at == '\'') {
            quote = (char)(quote ? '\0' : **at);
            continue;
        }
        in_brackets = !quote && (**at == '[' || (in_brackets && **at != ']'));
        g_string_append_c(value, **at);
    }
    if (!quote)
        return g_strdup(g_strstrip(value->str));
    fail(error, "a %c is not closed", quote);
    return NULL;
}

static bool set_resources(struct job_options *options, const char *at, GError **error)
{
    do {
        size_t length = strcspn(at, "=,");
        g_autofree char *name = g_strstrip(g_strndup(at, length));

        if (!*name || at[length] != '=')
            return fail(error, "expected resource=value, not \"%s\"", name);
        at += length + 1;

        g_autofree char *value = take_resource_value(&at, error);
        if (!value)
            return false;
        /* Cards outside `nodes` are a generic resource, which only a site's scheduler knows. */
        g_autofree char *cards = strcmp(name, "gpus") == 0 ? g_strconcat("gpus:", value, NULL) : NULL;
        job_options_put(options->resources, cards ? "gres" : name, cards ? cards : value);
    } while (*at++);
    return true;
}

static bool set_depend(struct job_options *options, const char *value, GError **error)
{
    g_autofree char *depend = job_depend_complete(value, NULL, error);

    return depend && put(options, "depend", depend);
}

static bool set_umask(struct job_options *options, const char *value, GError **error)
{
    if (!matches("(?:0[0-7]{0,3}|[1-9][0-9]{0,2})$", value))
        return fail(error, "umask is up to three digits, which are octal if a 0 comes before them");
    return put_number(options, "umask", strtol(value, NULL, 0));
}

static bool set_attribute(struct job_options *options, const char *name, const char *value, GError **error)
{
    if (strcmp(name, "depend") == 0)
        return set_depend(options, value, error);
    if (strcmp(name, "umask") == 0)
        return set_umask(options, value, error);
    if (strcmp(name, "x") == 0)
        return g_str_has_prefix(value, "mppnodes=") ? set_resources(options, value, error)
                                                    : put_more(options, name, ";", value);
    if (strcmp(name, "stagein") == 0 || strcmp(name, "stageout") == 0)
        return is_list_of(FILE_NAME "@" FILE_NAME ":" FILE_NAME, value)
                   ? put_more(options, name, ",", value)
                   : fail(error, "%s is a list of local_file@host:remote_file", name);
    if (strcmp(name, "fault_tolerant") == 0)
        return strchr("TtYyFfNn", *value) ? put(options, name, strchr("TtYy", *value) ? "TRUE" : "FALSE")
                                          : fail(error, "fault_tolerant is true or false");
    if (strcmp(name, "group_list") == 0 && !is_host_list(value))
        return fail(error, "group_list is a list of group[@host], one for each host");
    if (strcmp(name, "job_radix") == 0 && !g_ascii_string_to_unsigned(value, 10, 2, INT_MAX, NULL, NULL))
        return fail(error, "job_radix is a number from 2 up");
    if (strcmp(name, "interactive") == 0 && strcmp(value, "true") != 0)
        return fail(error, "interactive can only be true");
    return put(options, name, value);
}

/* Where the value starts, if `text` starts with `name=`. */
static const char *after_name(const char *text)
{
    const char *name = text + strspn(text, BLANKS), *end = name + strspn(name, LETTERS G_CSET_DIGITS "_.");
    const char *equals = end + strspn(end, BLANKS);

    return end > name && *equals == '=' ? equals + 1 : NULL;
}

static void drop_quotes(char *text)
{
    char *kept = text;

    for (; *text; text++)
        if (*text != '"' && *text != '\'')
            *kept++ = *text;
    *kept = '\0';
}

/* A value may be a list itself, so it ends only at a comma that a name follows. What has no name is for the
 * scheduler, as is all that follows `x=`. */
static bool set_attributes(struct job_options *options, const char *at, GError **error)
{
    do {
        const char *start = after_name(at);
        g_autofree char *name = start ? g_strstrip(g_strndup(at, (gsize)(start - 1 - at))) : g_strdup("x");

        start = start ? start : at;
        for (at = strchrnul(start, ','); *at && (strcmp(name, "x") == 0 || !after_name(at + 1));)
            at = strchrnul(at + 1, ',');

        g_autofree char *value = g_strndup(start, (gsize)(at - start));
        drop_quotes(value);
        if (!*g_strstrip(value))
            return fail(error, "expected attribute=value");
        if (!set_attribute(options, name, value, error))
            return false;
    } while (*at++);
    return true;
}

bool job_options_apply(struct job_options *options, char letter, const char *value, GError **error)
{
    if (letter == 'A')
        return put(options, "Account_Name", value);
    value += strspn(value, BLANKS);
    for (const struct plain_option *each = plain_options; each < plain_options + G_N_ELEMENTS(plain_options); each++)
        if (each->letter == letter)
            return each->is_valid(value) ? put(options, each->attribute, value)
                                         : fail(error, "expected %s", each->form);
    switch (letter) {
    case 'a':
        return set_date(options, value, error);
    case 'e':
        return set_path(options, "Error_Path", value, error);
    case 'o':
        return set_path(options, "Output_Path", value, error);
    case 'l':
        return set_resources(options, value, error);
    case 'W':
        return set_attributes(options, value, error);
    default:
        return fail(error, "there is no such option");
    }
}

void job_options_join_paths(struct job_options *options)
{
    const char *join = attribute_list_find(options->attributes, "Join_Path");
    const char *output = attribute_list_find(options->attributes, "Output_Path");
    const char *errors = attribute_list_find(options->attributes, "Error_Path");

    if (output && g_strcmp0(join, "oe") == 0)
        put(options, "Error_Path", output);
    else if (errors && g_strcmp0(join, "eo") == 0)
        put(options, "Output_Path", errors);
}

GPtrArray *job_options_list(const struct job_options *options)
{
    GPtrArray *list = attribute_list_new();

    for (guint i = 0; i < options->attributes->len; i++) {
        const struct attribute *each = options->attributes->pdata[i];
        attribute_list_add(list, each->name, NULL, each->value, ATTRIBUTE_SET);
    }
    for (guint i = 0; i < options->resources->len; i++) {
        const struct attribute *each = options->resources->pdata[i];
        attribute_list_add(list, "Resource_List", each->name, each->value, ATTRIBUTE_SET);
    }
    return list;
}
