/* Torque's access lists. An entry is a host pattern or user[@pattern]; `-` before it denies, and `+` changes nothing.
 * A pattern ignores letter case, and may hold ranges such as [1-16] and one `*`, after which all is literal. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum acl_verdict { ACL_UNLISTED, ACL_ALLOWED, ACL_DENIED };

/* These put entries in Torque's order, which has the more specific first. */
void acl_sort_hosts(GPtrArray *entries);
void acl_sort_users(GPtrArray *entries);

/* The first entry that matches any of the host's NULL-terminated `names` decides. A bare `+` allows all other hosts. */
enum acl_verdict acl_judge_host(const GPtrArray *entries, const char *const *names);
enum acl_verdict acl_judge_user(const GPtrArray *entries, const char *user, const char *const *names);

/* Whether a list of users allows somebody on that host. */
bool acl_has_user_on(const GPtrArray *entries, const char *const *names, bool count_wildcards);

bool acl_pattern_is_valid(const char *pattern);
