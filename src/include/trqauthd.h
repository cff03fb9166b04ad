/* Talking to trqauthd, Muster's or Torque's. Fields end in `|`, and a text is `length|bytes|`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define TRQAUTHD_SOCKET "/tmp/trqauthd-unix"

/* The first field of a request. */
enum trqauthd_request {
    TRQAUTHD_VOUCH = 1, /* server, its port, the method (1), user, pid, the client's port */
    TRQAUTHD_NAME_SERVER = 2,
    TRQAUTHD_FIND_SERVER = 3,
    TRQAUTHD_STOP = 4, /* user, pid */
    TRQAUTHD_PING = 5,
};

/* A connection, which is good for one request; -1 if none is running. */
int trqauthd_connect(void);

/* Sends a request and waits for the answer. An error has the code that it gave. */
bool trqauthd_ask(int trqauthd, const char *request, GError **error);
