/* Reads the JSON in a report without building a tree: a mom may send it in every report, and jansson would then cost
 * twenty times as much as all the rest. */
#pragma once

#include "span.h"

/* `depth` is 1 for a member of the outermost object. Both texts are as written, without their quotes; `value` is empty
 * for an object or an array, whose members come next. */
typedef void json_visitor(void *data, unsigned depth, struct span key, struct span value);

/* Visits each member of each object in order. False if `text` is not JSON, which may show only after some visits. */
bool json_walk(struct span text, json_visitor *visit, void *data);
