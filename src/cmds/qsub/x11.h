/* The -X option: the mom passes the job's X connections to the port on which it found us. */
#pragma once

#include <glib.h>

/* The value of forward_x11 for $DISPLAY: `protocol:cookie:screen`. `xauth` may be NULL. */
char *x11_authority(const char *xauth, GError **error);

/* Until qsub ends, joins each connection to `listener` from the same host as `mom` to $DISPLAY. */
void x11_forward(int listener, int mom);
