/* Users and groups as the server's host knows them. Any thread may call these, and they may block. */
#pragma once

#include <sys/types.h>

struct account {
    uid_t uid;
    char *group;        /* its login group: the name, or else the number */
    char *other_groups; /* a list of names, or NULL */
    gid_t *gids;
    int gid_count;
};

/* NULL if there is no such user. */
struct account *account_find(const char *user);

#define auto_account __attribute__((cleanup(account_free_at))) struct account
void account_free_at(struct account **account);

enum membership { MEMBERSHIP_NO_GROUP, MEMBERSHIP_OUTSIDE, MEMBERSHIP_INSIDE };

/* `account` may be NULL, and is then in no group. */
enum membership account_membership(const struct account *account, const char *group);
