#include "config/acl.h"

#include <stdlib.h>
#include <string.h>

static const char *without_sign(const char *entry)
{
    return entry + (*entry == '+' || *entry == '-');
}

static enum acl_verdict verdict_of(const char *entry)
{
    return *entry == '-' ? ACL_DENIED : ACL_ALLOWED;
}

/* Descending, read from the end. The first character is set aside as the place of a `*`, so that "*.lab" follows every
 * host that it covers. */
static int compare_patterns(const char *one, const char *other)
{
    size_t one_left = strlen(one), other_left = strlen(other);

    for (; one_left > 1 && other_left > 1; one_left--, other_left--)
        if (one[one_left - 1] != other[other_left - 1])
            return other[other_left - 1] - one[one_left - 1];
    if (one_left != other_left)
        return one_left < other_left ? 1 : -1;
    if ((*one == '*') != (*other == '*'))
        return *one == '*' ? 1 : -1;
    return *other - *one;
}

static int compare_hosts(gconstpointer one, gconstpointer other)
{
    return compare_patterns(without_sign(*(char *const *)one), without_sign(*(char *const *)other));
}

static int compare_users(gconstpointer first, gconstpointer second)
{
    const char *one = without_sign(*(char *const *)first), *other = without_sign(*(char *const *)second);

    for (; *one == *other && *one; one++, other++)
        if (*one == '@')
            return compare_patterns(one + 1, other + 1);
    return *one - *other;
}

void acl_sort_hosts(GPtrArray *entries)
{
    g_ptr_array_sort(entries, compare_hosts);
}

void acl_sort_users(GPtrArray *entries)
{
    g_ptr_array_sort(entries, compare_users);
}

static bool take_number(const char **text, unsigned long *number)
{
    if (!g_ascii_isdigit(**text))
        return false;
    *number = strtoul(*text, (char **)text, 10);
    return true;
}

static bool take_char(const char **text, char wanted)
{
    if (g_ascii_tolower(**text) != g_ascii_tolower(wanted))
        return false;
    ++*text;
    return true;
}

static bool take_range(const char **pattern, unsigned long *low, unsigned long *high)
{
    return take_char(pattern, '[') && take_number(pattern, low) && take_char(pattern, '-') &&
           take_number(pattern, high) && take_char(pattern, ']');
}

static bool ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name), wanted = strlen(ending);

    return length >= wanted && g_ascii_strcasecmp(name + length - wanted, ending) == 0;
}

static bool name_matches(const char *pattern, const char *name)
{
    while (*pattern && *pattern != '*') {
        unsigned long low, high, number;

        if (*pattern != '[') {
            if (!take_char(&name, *pattern++))
                return false;
        } else if (!take_range(&pattern, &low, &high) || !take_number(&name, &number) || number < low ||
                   number > high) {
            return false;
        }
    }
    return *pattern ? ends_with(name, pattern + 1) : *name == '\0';
}

static bool host_matches(const char *pattern, const char *const *names)
{
    for (; *names; names++)
        if (name_matches(pattern, *names))
            return true;
    return false;
}

bool acl_pattern_is_valid(const char *pattern)
{
    unsigned long low, high;

    while (*pattern && *pattern != '*') {
        if (*pattern == '[') {
            if (!take_range(&pattern, &low, &high) || low > high)
                return false;
        } else if (strchr(" \t@]", *pattern++)) {
            return false;
        }
    }
    return !*pattern || !strpbrk(pattern + 1, " \t@[]*");
}

enum acl_verdict acl_judge_host(const GPtrArray *entries, const char *const *names)
{
    enum acl_verdict otherwise = ACL_UNLISTED;

    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i], *pattern = without_sign(entry);

        if (*pattern && host_matches(pattern, names))
            return verdict_of(entry);
        if (!*pattern)
            otherwise = *entry == '+' ? ACL_ALLOWED : ACL_UNLISTED;
    }
    return otherwise;
}

enum acl_verdict acl_judge_user(const GPtrArray *entries, const char *user, const char *const *names)
{
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i], *listed = without_sign(entry);
        size_t length = strcspn(listed, "@");

        if (strncmp(listed, user, length) == 0 && user[length] == '\0' &&
            (!listed[length] || host_matches(listed + length + 1, names)))
            return verdict_of(entry);
    }
    return ACL_UNLISTED;
}

bool acl_has_user_on(const GPtrArray *entries, const char *const *names, bool count_wildcards)
{
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i], *host = strchr(entry, '@');

        if (host && verdict_of(entry) == ACL_ALLOWED && (count_wildcards || !strchr(host, '*')) &&
            host_matches(host + 1, names))
            return true;
    }
    return false;
}
