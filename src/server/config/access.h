/* What a proven user may do. No I/O. */
#pragma once

#include "config/config.h"

struct client_identity {
    const char *user;
    const char *const *host_names; /* its confirmed names, or else its address; NULL-terminated, never empty */
    bool on_server_host;
    bool is_server_user; /* root, or the user that the server runs as */
    bool on_node;
    const char *hosts_equiv; /* the text of /etc/hosts.equiv, or NULL */
};

enum privilege access_privilege(const struct config *config, const struct client_identity *client);

/* Whether the client is on a host in `submit_hosts`, or on a node that `allow_node_submit` covers. */
bool access_from_submit_host(const struct config *config, const struct client_identity *client);

/* Whether the client may submit jobs from where it is. */
bool access_may_submit(const struct config *config, const struct client_identity *client);

/* Whether a server setting that lists user[@host] allows the client. */
bool access_is_listed(const struct config *config, const char *list, const struct client_identity *client);

/* Fails with Torque's error, and with the setting that would let the client in, if `held` is less than `needed`. */
bool access_require(enum privilege held, enum privilege needed, GError **error);
