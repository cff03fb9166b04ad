#include "admission/accounts.h"

#include "config/list.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>

enum { FIRST_BUFFER_BYTES = 4096, FIRST_GROUP_COUNT = 64 };

/* Room for the text of one entry. A group's holds all its members. */
static GString *buffer_new(void)
{
    return g_string_set_size(g_string_new(NULL), FIRST_BUFFER_BYTES);
}

static bool needs_more_room(int result, GString *buffer)
{
    if (result == ERANGE)
        g_string_set_size(buffer, buffer->len * 4);
    return result == ERANGE;
}

static char *group_name(gid_t gid, GString *buffer)
{
    struct group entry, *found;

    while (needs_more_room(getgrgid_r(gid, &entry, buffer->str, buffer->len, &found), buffer))
        continue;
    return found ? g_strdup(found->gr_name) : g_strdup_printf("%u", gid);
}

static void find_groups(struct account *account, const char *user, gid_t login_gid, GString *buffer)
{
    g_autoptr(GString) others = g_string_new(NULL);

    account->gid_count = FIRST_GROUP_COUNT;
    do
        account->gids = g_renew(gid_t, account->gids, account->gid_count);
    while (getgrouplist(user, login_gid, account->gids, &account->gid_count) < 0);

    for (int i = 0; i < account->gid_count; i++) {
        g_autofree char *name = account->gids[i] == login_gid ? NULL : group_name(account->gids[i], buffer);
        if (name)
            list_append(others, name);
    }
    account->group = group_name(login_gid, buffer);
    account->other_groups = others->len ? g_strdup(others->str) : NULL;
}

struct account *account_find(const char *user)
{
    g_autoptr(GString) buffer = buffer_new();
    struct passwd entry, *found;

    while (needs_more_room(getpwnam_r(user, &entry, buffer->str, buffer->len, &found), buffer))
        continue;
    if (!found)
        return NULL;

    struct account *account = g_new0(struct account, 1);
    account->uid = found->pw_uid;
    find_groups(account, user, found->pw_gid, buffer);
    return account;
}

void account_free_at(struct account **account)
{
    if (!*account)
        return;
    g_free((*account)->group);
    g_free((*account)->other_groups);
    g_free((*account)->gids);
    g_free(*account);
}

enum membership account_membership(const struct account *account, const char *group)
{
    g_autoptr(GString) buffer = buffer_new();
    struct group entry, *found;

    while (needs_more_room(getgrnam_r(group, &entry, buffer->str, buffer->len, &found), buffer))
        continue;
    if (!found)
        return MEMBERSHIP_NO_GROUP;
    for (int i = 0; account && i < account->gid_count; i++)
        if (account->gids[i] == found->gr_gid)
            return MEMBERSHIP_INSIDE;
    return MEMBERSHIP_OUTSIDE;
}
