/* The secret that a server issues to one node's mom. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { NODE_KEY_SIZE = 32 };

struct node_key {
    unsigned char secret[NODE_KEY_SIZE];
};

bool node_key_generate(struct node_key *key, GError **error);

/* The secret in hexadecimal, and back. */
char *node_key_format(const struct node_key *key);
bool node_key_parse(const char *text, struct node_key *key);

/* The text of a key file: one line with the node's name and its secret. */
char *node_key_file_text(const char *node, const struct node_key *key);

/* Reads a key file and returns the node's name. It refuses a file that other users can read. */
char *node_key_file_read(const char *path, struct node_key *key, GError **error);
