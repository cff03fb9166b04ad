/* A node's state bits as words. */
#pragma once

#include "span.h"

/* Appends the words joined by commas, or "free". */
void state_show(unsigned state, GString *out);

/* Reads such a list. Fails with Torque's error for an unknown word, or for "free" beside another. */
bool state_parse(const char *text, unsigned *state, GError **error);
