/* The user's terminal, joined to a job's. */
#pragma once

#include <stdbool.h>

/* Describes the terminal to the mom, and then passes bytes both ways. True if the job ended that; false if the user
 * did, with `~.` or a signal that came on the signalfd `signals`. The terminal is left as it was found. */
bool terminal_relay(int mom, int signals);
