/* The home: the folder with Torque's layout that the daemons and clients of a host share. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* `option` if it is not NULL, else $PBS_HOME, else /var/spool/torque. */
const char *home_choose(const char *option);

/* Each returns a Unix socket for the server with that TCP port in `home`, or -1 with errno set. The home's path may be
 * longer than a socket address. */
int home_socket_listen(const char *home, uint16_t port);
int home_socket_connect(const char *home, uint16_t port);

void home_socket_remove(const char *home, uint16_t port);
