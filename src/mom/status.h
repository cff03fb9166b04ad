/* The text of a status report. */
#pragma once

#include "link.h"

/* Appends a whole IS_STATUS message, for a connection whose own end has the address `local`. */
void status_write(GString *out, const struct mom *mom, const struct link *link, bool first_update,
                  struct address local);
