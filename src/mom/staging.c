#include "staging.h"
#include "environment.h"
#include "error.h"
#include "transfer.h"

#include <glob.h>
#include <sys/socket.h>

struct staging {
    const struct order *order;
    const struct account *account;
    GStrv environment;
};

/* Each file is an attribute that is named after what to do, with the local path as its resource. */
struct order *staging_order_of(const struct batch_request *request)
{
    const struct batch_files *files = &request->files;
    const char *action = request->type == BATCH_DELETE_FILES ? "remove" : files->is_outward ? "out" : "in";
    g_autoptr(GPtrArray) attributes = attribute_list_new();

    attribute_list_add(attributes, "Job_Owner", NULL, files->owner, ATTRIBUTE_SET);
    attribute_list_add(attributes, "euser", NULL, files->user, ATTRIBUTE_SET);
    attribute_list_add(attributes, "egroup", NULL, files->group, ATTRIBUTE_SET);
    for (guint i = 0; i < files->list->len; i++) {
        const struct batch_file *file = &g_array_index(files->list, struct batch_file, i);
        if (file->kind == BATCH_FILE_STAGED) /* output is the shepherd's to deliver */
            attribute_list_add(attributes, action, file->local, file->remote, ATTRIBUTE_SET);
    }
    return order_new(request->name, attributes);
}

static bool copy(const struct staging *staging, const char *local, const char *remote, bool is_outward,
                 GString *trouble)
{
    g_autoptr(GError) error = NULL;

    if (!transfer_copy(staging->order, staging->account, local, remote, is_outward, &error))
        account_add_trouble(trouble, error->message);
    return !error;
}

static void copy_out(const struct staging *staging, const char *pattern, const char *remote, GString *trouble)
{
    glob_t found = {0};

    glob(pattern, GLOB_NOCHECK, NULL, &found);
    /* Several files sent to one name overwrite each other, so then the originals stay. */
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (copy(staging, found.gl_pathv[i], remote, true, trouble) && found.gl_pathc == 1)
            transfer_remove(staging->order, found.gl_pathv[i], remote);
    globfree(&found);
}

static void act(const struct staging *staging, const char *action, const char *local_text, const char *remote_text,
                GString *trouble)
{
    g_autofree char *local = environment_expand(staging->environment, local_text);
    g_autofree char *remote = environment_expand(staging->environment, remote_text);

    if (g_str_equal(action, "in"))
        copy(staging, local, remote, false, trouble);
    else if (g_str_equal(action, "out"))
        copy_out(staging, local, remote, trouble);
    else
        transfer_remove(staging->order, local, remote);
}

static void act_on_request(const void *data, GString *trouble)
{
    const struct staging *staging = data;

    for (guint i = 0; i < staging->order->attributes->len; i++) {
        const struct attribute *file = staging->order->attributes->pdata[i];
        if (file->resource)
            act(staging, file->name, file->resource, file->value, trouble);
    }
}

static bool serve(const struct order *order, const struct account *account, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(environment_of_site(order, account), "PBS_JOBID", order->id, TRUE);
    g_autoptr(GString) trouble = g_string_new(NULL);

    return account_run(account, act_on_request, &(struct staging){order, account, environment}, trouble) ||
           refuse_because(error, PBSE_NOCOPYFILE, "%s", trouble->str);
}

void staging_serve(const struct order *order, int socket)
{
    g_autoptr(GString) reply = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct account account = {0};

    if (account_look_up(&account, order, &error) && serve(order, &account, &error))
        batch_reply_write_success(reply);
    else
        batch_reply_write_error(reply, error);
    send(socket, reply->str, reply->len, MSG_NOSIGNAL);
    account_clear(&account);
}

/* The members of the list are LOCAL@HOST:PATH. */
static void act_on_list(const struct staging *staging, const char *action, const char *name, GString *trouble)
{
    g_auto(GStrv) members = order_list(staging->order, name);

    for (char **member = members; *member; member++) {
        g_auto(GStrv) sides = g_strsplit(*member, "@", 2);
        if (sides[1])
            act(staging, action, sides[0], sides[1], trouble);
    }
}

/* A file may be staged both ways, so after a failure all of them stay. */
static void act_after_job(const void *data, GString *trouble)
{
    act_on_list(data, "out", "stageout", trouble);
    if (trouble->len == 0)
        act_on_list(data, "remove", "stagein", trouble);
}

void staging_finish_job(const struct order *order, const struct account *account, GStrv environment, GString *trouble)
{
    if (*order_attribute(order, "stagein") || *order_attribute(order, "stageout"))
        account_run(account, act_after_job, &(struct staging){order, account, environment}, trouble);
}
