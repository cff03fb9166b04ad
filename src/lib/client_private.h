/* What the files of the client library share. */
#pragma once

#include "address.h"
#include "client.h"

/* $PBSAPITIMEOUT, or Torque's 300. */
int client_timeout_seconds(void);

/* Makes `fd` block, for at most that long. */
void client_limit_waits(int fd);

/* Takes over a connected socket. Requests will be signed `user`. */
struct client *client_new(int fd, const char *user, bool is_local);

/* As client_close, but lets the server close first, so that the source port is free again at once. */
void client_close_last(struct client *client);

/* A TCP connection, or -1 with the errno as the error's code. */
int client_dial(struct endpoint server, const struct address *from, bool from_privileged_port, GError **error);

/* Takes over the TCP connection `fd`, and proves to the server whose it is. */
struct client *client_introduce(int fd, struct endpoint server, bool is_local, GError **error);
