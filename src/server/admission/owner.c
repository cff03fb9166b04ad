#include "admission/owner.h"

#include "admission/accounts.h"
#include "admission/given.h"
#include "config/list.h"
#include "config/settings.h"
#include "error.h"

enum { MAX_USER_NAME = 32 };

static bool check_user_name(const char *name, GError **error)
{
    return (*name && *name != '-' && strlen(name) <= MAX_USER_NAME && text_is_word(name) && !strpbrk(name, "@,;:/")) ||
           refuse_because(error, PBSE_BADUSER, "a user's name is a word of up to %d bytes, without @ , ; : or /",
                          MAX_USER_NAME);
}

bool owner_may_submit(const struct config *config, const struct client_identity *client, enum privilege privilege,
                      GError **error)
{
    const char *host = client->host_names[0];

    if (!access_require(privilege, PRIVILEGE_USER, error) || !check_user_name(client->user, error))
        return false;
    if (config_flag(config, "acl_user_enable") && !(client->on_server_host && client->is_server_user) &&
        !access_is_listed(config, "acl_users", client))
        return refuse_because(error, PBSE_PERM, "the server's acl_users does not allow %s@%s", client->user, host);
    return access_may_submit(config, client) ||
           refuse_because(error, PBSE_BADUSER, "%s may not submit from %s; add that host to submit_hosts%s",
                          client->user, host, client->on_node ? ", or see allow_node_submit" : "");
}

/* From a list of name[@host]: the one for this server, or else the last that has no host. */
static char *name_for_server(const struct config *config, const char *list)
{
    g_autoptr(GPtrArray) entries = list_split(list);
    const char *general = NULL;

    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i], *at = strchr(entry, '@');

        if (!at)
            general = entry;
        else if (job_suffixes_agree(span_of(at + 1), span_of(config_server(config)->name)))
            return g_strndup(entry, (size_t)(at - entry));
    }
    return g_strdup(general);
}

static bool may_run_as(const struct config *config, const struct client_identity *client, enum privilege privilege,
                       const char *user, bool is_proxy, GError **error)
{
    if (g_str_equal(user, client->user))
        return true;
    if (!check_user_name(user, error))
        return false;
    if (is_proxy)
        return privilege == PRIVILEGE_MANAGER ||
               refuse_because(error, PBSE_BADUSER,
                              "User '%s' is attempting to submit a proxy job for user '%s' but is not a manager",
                              client->user, user);
    return (config_flag(config, "allow_proxy_user") && access_from_submit_host(config, client)) ||
           refuse_because(error, PBSE_BADUSER,
                          "%s may not run a job as %s: that needs allow_proxy_user, and a host in submit_hosts",
                          client->user, user);
}

/* With `disable_server_id_check`, what the server cannot know is left to the mom. */
static bool set_groups(const struct config *config, const struct account *account, struct job *draft, GError **error)
{
    g_autofree char *chosen = name_for_server(config, job_get(draft, JOB_GROUP_LIST));
    bool must_know = !config_flag(config, "disable_server_id_check");

    if (!chosen) {
        job_set_field(draft, JOB_EGROUP, NULL, account ? account->group : "???", true);
        job_set(draft, JOB_GROUPS, account ? account->other_groups : NULL);
        return true;
    }

    enum membership membership = account_membership(account, chosen);
    if (membership == MEMBERSHIP_NO_GROUP && (must_know || !*chosen || !text_is_word(chosen)))
        return refuse_because(error, PBSE_BADGRP, "cannot locate group %s in server group file", chosen);
    if (membership == MEMBERSHIP_OUTSIDE && account)
        return refuse_because(error, PBSE_BADGRP, "user %s is not a member of group %s in server password file",
                              job_get(draft, JOB_EUSER), chosen);
    job_set(draft, JOB_EGROUP, chosen);
    return true;
}

static void set_owner(struct job *draft, const char *user, const char *const *host_names)
{
    g_autofree char *owner = g_strconcat(user, "@", host_names[0], NULL);
    g_autofree char *names = host_names[1] ? g_strjoinv(",", (char **)host_names) : NULL;

    job_set(draft, JOB_OWNER, owner);
    job_set(draft, JOB_HOST_NAMES, names);
}

bool owner_establish(const struct config *config, const struct client_identity *client, enum privilege privilege,
                     struct job *draft, GError **error)
{
    const char *proxy = job_get(draft, JOB_PROXY_USER);
    g_autofree char *listed = name_for_server(config, job_get(draft, JOB_USER_LIST));
    const char *user = proxy ? proxy : listed ? listed : client->user;

    if (!may_run_as(config, client, privilege, user, proxy != NULL, error))
        return false;

    auto_account *account = account_find(user);
    if (!account && !config_flag(config, "disable_server_id_check"))
        return refuse_because(error, PBSE_BADUSER, "User %s does not exist in server password file", user);
    if (account && account->uid == 0 && !access_is_listed(config, "acl_roots", client))
        return refuse_because(error, PBSE_BADUSER, "root user %s not allowed; add %s@%s to acl_roots", user,
                              client->user, client->host_names[0]);
    set_owner(draft, proxy ? proxy : client->user, client->host_names);
    job_set(draft, JOB_EUSER, user);
    return set_groups(config, account, draft, error);
}
