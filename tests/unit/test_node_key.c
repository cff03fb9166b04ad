#include "node_key.h"
#include "unit.h"

#include <sys/stat.h>

#define SECRET "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1eff"

/* The key file as it would be written again, or the error from the file's name on. */
static const char *reread(const char *text, mode_t mode)
{
    const char *path = unit_write("key", text);
    g_autoptr(GError) error = NULL;
    struct node_key key;

    chmod(path, mode);

    g_autofree char *node = node_key_file_read(path, &key, &error);
    return unit_keep(node ? node_key_file_text(node, &key) : g_strdup(error->message + strlen(path) - strlen("key")));
}

START_TEST(new_keys_differ_and_survive_formatting)
{
    struct node_key one, other, parsed;

    ck_assert(node_key_generate(&one, NULL) && node_key_generate(&other, NULL));
    ck_assert_mem_ne(&one, &other, sizeof(one));
    ck_assert(node_key_parse(unit_keep(node_key_format(&one)), &parsed));
    ck_assert_mem_eq(&one, &parsed, sizeof(one));
}
END_TEST

START_TEST(key_file_may_be_saved_by_any_editor)
{
    ck_assert_str_eq(reread("n01 " SECRET, 0600), "n01 " SECRET "\n");
    ck_assert_str_eq(reread("\xef\xbb\xbf# ours\r\n\r\n n01\t " SECRET " \r\n", 0400), "n01 " SECRET "\n");
}
END_TEST

START_TEST(bad_key_file_is_refused_with_the_cause)
{
    const char *malformed = "key:1: expected a node's name and 64 hexadecimal digits";

    ck_assert_str_eq(reread("", 0600), "key: there is no key in it");
    ck_assert_str_eq(reread(SECRET, 0600), malformed);
    ck_assert_str_eq(reread("n01 " SECRET "0", 0600), malformed);
    ck_assert_str_eq(reread("n01 0011", 0600), malformed);
    ck_assert_str_eq(reread("n01 " SECRET "\nn02 " SECRET, 0600), "key:2: a key file holds only one key");
    ck_assert_str_eq(reread("n01 " SECRET, 0640), "key: other users have access to this key; use chmod 600");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, new_keys_differ_and_survive_formatting);
    tcase_add_test(tests, key_file_may_be_saved_by_any_editor);
    tcase_add_test(tests, bad_key_file_is_refused_with_the_cause);
}
