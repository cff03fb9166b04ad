#include "environment.h"
#include "text_file.h"
#include "version.h"

#include <stdlib.h>
#include <sys/random.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

static void set(GHashTable *variables, const char *name, const char *value)
{
    g_hash_table_insert(variables, g_strdup(name), g_strdup(value));
}

static void set_and_free(GHashTable *variables, const char *name, char *value)
{
    g_hash_table_insert(variables, g_strdup(name), value);
}

static void assign(GHashTable *variables, const char *assignment)
{
    const char *equals = strchr(assignment, '=');

    if (equals && equals > assignment)
        g_hash_table_insert(variables, g_strndup(assignment, (gsize)(equals - assignment)), g_strdup(equals + 1));
}

/* A name alone passes on the mom's own value. */
static GHashTable *read_site_file(const struct order *order)
{
    GHashTable *variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *path = g_build_filename(order_setting(order, "home"), "pbs_environment", NULL);
    g_autofree char *text = text_file_read(path, NULL);
    struct text_lines lines = text_lines_of(text ? text : "");

    set(variables, "PATH", "/usr/local/bin:/usr/bin:/bin");
    for (struct span span; text_lines_next(&lines, &span);) {
        g_autofree char *line = g_strstrip(span_copy(span));
        const char *inherited = strchr(line, '=') ? NULL : getenv(line);

        if (inherited)
            set(variables, line, inherited);
        else if (*line != '#')
            assign(variables, line);
    }
    return variables;
}

static void set_user(GHashTable *variables, const struct account *account)
{
    set(variables, "HOME", account->home);
    set(variables, "LOGNAME", account->name);
    set(variables, "USER", account->name);
    set(variables, "SHELL", account->shell);
}

static GStrv finish(GHashTable *variables)
{
    GStrv environment = g_new0(char *, g_hash_table_size(variables) + 1);
    GHashTableIter each;
    void *name, *value;

    g_hash_table_iter_init(&each, variables);
    for (char **next = environment; g_hash_table_iter_next(&each, &name, &value); next++)
        *next = g_strconcat(name, "=", value, NULL);
    g_hash_table_unref(variables);
    return environment;
}

GStrv environment_of_site(const struct order *order, const struct account *account)
{
    GHashTable *variables = read_site_file(order);

    set_user(variables, account);
    return finish(variables);
}

/* An entry for this host wins over one for any host. */
static void set_shell(GHashTable *variables, const struct order *order)
{
    g_auto(GStrv) shells = order_list(order, "Shell_Path_List");

    for (char **shell = shells; *shell; shell++) {
        const char *at = strchr(*shell, '@');

        if (at && !order_is_here(order, at + 1))
            continue;
        set_and_free(variables, "SHELL", g_strndup(*shell, strcspn(*shell, "@")));
        if (at)
            return;
    }
}

static char *make_cookie(void)
{
    guint64 bits[2];

    if (getentropy(bits, sizeof(bits)) < 0)
        g_error("the kernel gives no random bytes");
    return g_strdup_printf("%016" G_GINT64_MODIFIER "X%016" G_GINT64_MODIFIER "X", bits[0], bits[1]);
}

static void set_identity(GHashTable *variables, const struct order *order)
{
    bool interactive = order_is_interactive(order);

    set(variables, "PBS_ENVIRONMENT", interactive ? "PBS_INTERACTIVE" : "PBS_BATCH");
    if (!interactive)
        set(variables, "ENVIRONMENT", "BATCH");
    set(variables, "HOSTNAME", order_setting(order, "node"));
    set(variables, "PBS_JOBID", order->id);
    set(variables, "PBS_JOBNAME", order_attribute(order, "Job_Name"));
    set(variables, "PBS_QUEUE", order_attribute(order, "queue"));
    set_and_free(variables, "PBS_JOBCOOKIE", make_cookie());
    set(variables, "PBS_MOMPORT", order_setting(order, "manager_port"));
    set(variables, "PBS_NODENUM", "0");
    set(variables, "PBS_VNODENUM", "0");
    set(variables, "PBS_TASKNUM", "1");
    set(variables, "PBS_VERSION", "TORQUE-" TORQUE_VERSION);
}

/* The numbers in a list such as n2-gpu/1+n2-gpu/0. */
static void set_devices(GHashTable *variables, const char *name, const char *list)
{
    g_autoptr(GString) numbers = g_string_new(NULL);

    for (const char *at = list; (at = strchr(at, '/')); at++)
        g_string_append_printf(numbers, "%s%.*s", numbers->len ? "," : "", (int)strcspn(at + 1, "+"), at + 1);
    if (numbers->len)
        set(variables, name, numbers->str);
}

static void set_resources(GHashTable *variables, const struct order *order)
{
    g_autoptr(GPtrArray) slots = order_slots(order, NULL);
    const char *ppn = strstr(order_resource(order, "nodes"), ":ppn=");
    uint64_t walltime;

    set_and_free(variables, "PBS_NP", g_strdup_printf("%u", slots->len));
    set(variables, "PBS_NUM_NODES", "1");
    set_and_free(variables, "PBS_NUM_PPN", g_strdup_printf("%lu", ppn ? strtoul(ppn + strlen(":ppn="), NULL, 10) : 1));
    if (order_read_walltime(order->attributes, &walltime, NULL) && walltime)
        set_and_free(variables, "PBS_WALLTIME", g_strdup_printf("%" G_GUINT64_FORMAT, walltime));
    set_and_free(variables, "PBS_NODEFILE", order_path(order, "aux", ""));
    set_and_free(variables, "PBS_GPUFILE", order_path(order, "aux", "gpu"));
    set_and_free(variables, "PBS_MICFILE", order_path(order, "aux", "mic"));
    set_devices(variables, "CUDA_VISIBLE_DEVICES", order_attribute(order, "exec_gpus"));
    set_devices(variables, "OFFLOAD_DEVICES", order_attribute(order, "exec_mics"));
}

GStrv environment_of_job(const struct order *order, const struct account *account)
{
    GHashTable *variables = read_site_file(order);
    g_auto(GStrv) assignments = order_list(order, "Variable_List");

    for (char **assignment = assignments; *assignment; assignment++)
        assign(variables, *assignment);
    set_user(variables, account);
    set_shell(variables, order);
    set_identity(variables, order);
    set_resources(variables, order);
    return finish(variables);
}

char *environment_expand(GStrv environment, const char *text)
{
    GString *out = g_string_new(NULL);

    while (*text) {
        bool braced = text[0] == '$' && text[1] == '{';
        const char *start = text + 1 + braced, *end = start + (*text == '$' ? strspn(start, NAME_CHARACTERS) : 0);
        g_autofree char *name = g_strndup(start, (gsize)(end - start));
        const char *value = *name && (!braced || *end == '}') ? g_environ_getenv(environment, name) : NULL;

        if (value) {
            g_string_append(out, value);
            text = end + braced;
        } else {
            g_string_append_c(out, *text++);
        }
    }
    return g_string_free(out, FALSE);
}
