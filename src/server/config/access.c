#include "config/access.h"

#include "config/acl.h"
#include "config/list.h"
#include "error.h"

static GPtrArray *list_named(const struct config *config, const char *name)
{
    return list_split(config_text(config, name));
}

static enum acl_verdict judge_host(const struct config *config, const char *list, const struct client_identity *client)
{
    g_autoptr(GPtrArray) entries = list_named(config, list);

    return acl_judge_host(entries, client->host_names);
}

static bool is_host_of(const struct client_identity *client, const char *name)
{
    for (const char *const *own = client->host_names; *own; own++)
        if (g_ascii_strcasecmp(*own, name) == 0)
            return true;
    return false;
}

/* A line is `[-]HOST [[-]USER]`. A host must be named: `+` would trust the world, and a netgroup needs a look-up. */
static enum acl_verdict judge_equiv_line(char *line, const struct client_identity *client)
{
    static const char blanks[] = " \t\r";
    char *rest;

    line[strcspn(line, "#")] = '\0';
    const char *host = strtok_r(line, blanks, &rest);
    if (!host || !is_host_of(client, host + (*host == '-')))
        return ACL_UNLISTED;
    if (*host == '-')
        return ACL_DENIED;

    const char *user = strtok_r(NULL, blanks, &rest);
    if (!user || g_str_equal(user, "+"))
        return ACL_ALLOWED;
    if (!g_str_equal(user + (*user == '-'), client->user))
        return ACL_UNLISTED;
    return *user == '-' ? ACL_DENIED : ACL_ALLOWED;
}

static bool in_hosts_equiv(const struct client_identity *client)
{
    struct span text = span_of(client->hosts_equiv);
    enum acl_verdict verdict = ACL_UNLISTED;

    span_take(&text, SPAN("\xef\xbb\xbf"));
    g_auto(GStrv) lines = g_strsplit(text.bytes, "\n", -1);
    for (char **line = lines; *line && verdict == ACL_UNLISTED; line++)
        verdict = judge_equiv_line(*line, client);
    return verdict == ACL_ALLOWED;
}

/* Whether we believe what the client's host says about its user. With `acl_host_enable`, an entry such as root@* in
 * `managers` must not open the server to every host, and a host that `acl_hosts` denies stays out. */
static bool host_is_trusted(const struct config *config, const struct client_identity *client,
                            const GPtrArray *managers, const GPtrArray *operators)
{
    if (client->on_server_host || client->on_node)
        return true;

    bool restricted = config_flag(config, "acl_host_enable");
    enum acl_verdict listed = judge_host(config, "acl_hosts", client);
    if (listed == ACL_DENIED && restricted)
        return false;
    return listed == ACL_ALLOWED || judge_host(config, "submit_hosts", client) == ACL_ALLOWED ||
           acl_has_user_on(managers, client->host_names, !restricted) ||
           acl_has_user_on(operators, client->host_names, !restricted) || in_hosts_equiv(client);
}

enum privilege access_privilege(const struct config *config, const struct client_identity *client)
{
    if (client->on_server_host && client->is_server_user)
        return PRIVILEGE_MANAGER;

    g_autoptr(GPtrArray) managers = list_named(config, "managers");
    g_autoptr(GPtrArray) operators = list_named(config, "operators");
    if (!host_is_trusted(config, client, managers, operators))
        return config_flag(config, "acl_host_enable") ? PRIVILEGE_NONE : PRIVILEGE_GUEST;
    if (acl_judge_user(managers, client->user, client->host_names) == ACL_ALLOWED)
        return PRIVILEGE_MANAGER;
    if (acl_judge_user(operators, client->user, client->host_names) == ACL_ALLOWED)
        return PRIVILEGE_OPERATOR;
    return PRIVILEGE_USER;
}

bool access_from_submit_host(const struct config *config, const struct client_identity *client)
{
    return judge_host(config, "submit_hosts", client) == ACL_ALLOWED ||
           (client->on_node && config_flag(config, "allow_node_submit") &&
            judge_host(config, "node_submit_exceptions", client) != ACL_ALLOWED);
}

bool access_may_submit(const struct config *config, const struct client_identity *client)
{
    return client->on_server_host || access_from_submit_host(config, client) || in_hosts_equiv(client) ||
           access_is_listed(config, "authorized_users", client) || access_is_listed(config, "acl_user_hosts", client);
}

bool access_is_listed(const struct config *config, const char *list, const struct client_identity *client)
{
    g_autoptr(GPtrArray) entries = list_named(config, list);

    return acl_judge_user(entries, client->user, client->host_names) == ACL_ALLOWED;
}

bool access_require(enum privilege held, enum privilege needed, GError **error)
{
    if (held >= needed)
        return true;
    if (held == PRIVILEGE_NONE)
        return refuse_because(error, PBSE_BADHOST, "acl_host_enable is set, and acl_hosts does not allow this host");
    if (held == PRIVILEGE_GUEST)
        return refuse_because(error, PBSE_PERM, "this host may only read; add it to submit_hosts");
    return refuse_because(error, PBSE_PERM, "error in permissions (%s)",
                          needed == PRIVILEGE_MANAGER ? "PERM_MANAGER" : "PERM_OPorMGR");
}
