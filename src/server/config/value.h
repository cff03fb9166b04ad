/* Single values: what is accepted for each type, and the one form in which it is kept and shown. */
#pragma once

#include "catalog.h"

/* The value after `op`, in its normal form; `old` is NULL if there was none. NULL if `given` is not of the type, if the
 * type has no such operation, or if the result does not fit. */
char *value_change(enum catalog_type type, const char *old, enum attribute_op op, const char *given);

/* These read a normal form. NULL is 0 and false. */
long value_number(const char *value);
bool value_flag(const char *value);
