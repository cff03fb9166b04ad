/* An interactive job: the mom that starts it connects back to us, and the terminal is joined to that connection. */
#pragma once

#include "send.h"

/* Listens on a port that the site allows, and names it in the job. Returns the socket, or -1. From here on, the signals
 * that would end qsub are kept for interactive_run(), so that no job is left behind. */
int interactive_listen(struct submission *job, GError **error);

/* Waits for the job to start, and serves it until it ends. Returns qsub's exit status. */
int interactive_run(int listener, const struct submission *job, const struct delivery *delivery);
