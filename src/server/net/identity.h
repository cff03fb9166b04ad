/* Who a client is: the user that its connection proves, and the names of its host. */
#pragma once

#include "config/access.h"
#include "net/connection.h"

struct identity {
    char *user;            /* a MUNGE credential may have set it beforehand */
    GPtrArray *host_names; /* NULL-terminated */
    char *author;          /* user@host */
    bool on_server_host;
    bool is_server_user;
    bool on_node;
    char *hosts_equiv;
    uid_t uid; /* on the Unix socket */
    struct connection *connection;
};

enum identity_result {
    IDENTITY_KNOWN,
    IDENTITY_PENDING, /* a worker is looking names up, and will resume the connection */
    IDENTITY_UNPROVEN,
};

/* Start with a zeroed struct, and call it until it is known. */
enum identity_result identity_establish(struct identity *identity, struct connection *connection);
void identity_clear(struct identity *identity);

/* It points into the identity. */
struct client_identity identity_describe(const struct identity *identity);

/* The user's name, or else the number. It may block. */
char *user_name_of(uid_t uid);
