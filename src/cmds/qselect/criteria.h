/* qselect's options as the criteria of a selection. */
#pragma once

#include "attribute.h"

/* Adds what one of -a -A -c -h -l -N -p -q -r -s -u asks for to `criteria`. False if `value` is malformed. */
bool criteria_add(GPtrArray *criteria, int option, const char *value, time_t now);
