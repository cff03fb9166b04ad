/* Single values: what is accepted for each type, and the one form in which it is kept and shown. */
#pragma once

#include "catalog.h"

/* Torque takes any operation that it does not know for `=`. */
static inline enum attribute_op value_operation(enum attribute_op op)
{
    return op == ATTRIBUTE_INCREASE || op == ATTRIBUTE_APPEND || op == ATTRIBUTE_DECREASE ? op : ATTRIBUTE_SET;
}

/* The value after `op`, in its normal form; `old` is NULL if there was none. NULL if `given` is not of the type, if the
 * type has no such operation, or if the result does not fit. */
char *value_change(enum catalog_type type, const char *old, enum attribute_op op, const char *given);

/* A flag, number, duration in seconds or size in bytes, in any accepted form. False for all else. */
bool value_parse(enum catalog_type type, const char *text, long *amount);

/* Less than, equal to or more than 0. Values that value_parse cannot read are compared as text. */
int value_compare(enum catalog_type type, const char *one, const char *other);

/* These read a normal form. NULL is 0 and false. */
long value_number(const char *value);
bool value_flag(const char *value);
