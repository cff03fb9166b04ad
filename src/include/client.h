/* A command's connection to a server, Muster or Torque. Calls block, each wait for at most $PBSAPITIMEOUT seconds.
 * A refusal is a GError with the server's own code and text; any other failure ends the connection. */
#pragma once

#include "batch.h"

struct client;

/* $PBS_DEFAULT, else $PBS_SERVER, else the names in the home's `server_name`, joined by commas. The caller frees it. */
char *client_default_servers(GError **error);

/* `servers` is `host[:port]`, or several with commas between, of which the first that answers is taken. NULL or ""
 * means the default. On failure the error's code is an errno or Torque's number, which commands print. */
struct client *client_connect(const char *servers, GError **error);

/* Says goodbye and frees. Accepts NULL. */
void client_close(struct client *client);

/* False once the connection has failed, or the server has dropped it for being idle. */
bool client_is_open(struct client *client);

/* Whether the server runs on this host. */
bool client_is_local(const struct client *client);

/* Whether the connection is to the Unix socket in the home, which only Muster has. */
bool client_is_in_home(const struct client *client);

/* Sends a request, whose `user` need not be set, and waits for the reply. If `text` is given, the caller frees the
 * reply's text stored there, which may be empty. */
bool client_request(struct client *client, const struct batch_request *request, char **text, GError **error);

/* One object of a status reply. It points into the receive buffer, so it is valid only during the visit. */
struct client_object {
    enum batch_object kind;
    struct span name;
    const struct attribute_view *attributes;
    size_t attribute_count;
};

typedef void client_visitor(const struct client_object *object, void *context);

/* Sends a status request and visits each object as it arrives. Returns how many there were, or -1, perhaps after some
 * visits. Torque may send attributes that were not asked for. The objects of BATCH_SELECT_JOBS have only a name. */
int64_t client_status(struct client *client, const struct batch_request *request, client_visitor *visit, void *context,
                      GError **error);

/* The value of the object's first attribute of that name; empty if it has none. */
struct span client_object_value(const struct client_object *object, struct span name);
