#include "node_key.h"
#include "error.h"
#include "text_file.h"

#include <sys/stat.h>
#include <unistd.h>

enum { HEX_DIGITS = 2 * NODE_KEY_SIZE };

bool node_key_generate(struct node_key *key, GError **error)
{
    return getentropy(key->secret, sizeof(key->secret)) == 0 || fail_errno(error, "cannot make a key");
}

char *node_key_format(const struct node_key *key)
{
    GString *text = g_string_sized_new(HEX_DIGITS);

    for (size_t i = 0; i < NODE_KEY_SIZE; i++)
        g_string_append_printf(text, "%02x", key->secret[i]);
    return g_string_free(text, FALSE);
}

bool node_key_parse(const char *text, struct node_key *key)
{
    if (strspn(text, "0123456789abcdefABCDEF") != HEX_DIGITS || text[HEX_DIGITS])
        return false;
    for (size_t i = 0; i < NODE_KEY_SIZE; i++, text += 2)
        key->secret[i] = (unsigned char)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
    return true;
}

char *node_key_file_text(const char *node, const struct node_key *key)
{
    g_autofree char *secret = node_key_format(key);

    return g_strdup_printf("%s %s\n", node, secret);
}

/* Returns the name in "NAME SECRET", or NULL. */
static char *parse_line(char *line, struct node_key *key)
{
    size_t name_length = strcspn(line, " \t");

    return node_key_parse(g_strchug(line + name_length), key) ? g_strndup(line, name_length) : NULL;
}

/* No message quotes the file, since messages reach the log. */
static char *parse_file(const char *path, const char *text, struct node_key *key, GError **error)
{
    g_autofree char *node = NULL;
    struct text_lines lines = text_lines_of(text);

    for (struct span span; text_lines_next(&lines, &span);) {
        g_autofree char *line = g_strstrip(span_copy(span));

        if (!*line || *line == '#')
            continue;
        if (node) {
            fail(error, "%s:%u: a key file holds only one key", path, lines.number);
            return NULL;
        }
        node = parse_line(line, key);
        if (!node) {
            fail(error, "%s:%u: expected a node's name and %d hexadecimal digits", path, lines.number, HEX_DIGITS);
            return NULL;
        }
    }
    if (!node)
        fail(error, "%s: there is no key in it", path);
    return g_steal_pointer(&node);
}

char *node_key_file_read(const char *path, struct node_key *key, GError **error)
{
    struct stat status;

    if (stat(path, &status) < 0) {
        fail_errno(error, "%s", path);
        return NULL;
    }
    if (status.st_mode & (S_IRWXG | S_IRWXO)) {
        fail(error, "%s: other users have access to this key; use chmod 600", path);
        return NULL;
    }

    g_autofree char *text = text_file_read(path, error);
    return text ? parse_file(path, text, key, error) : NULL;
}
