/* The values that a mom's resource plugin reports, as the node attributes gres:K, gmetric:K, varattr:K and features. */
#pragma once

#include "attribute.h"

enum { PLUGIN_MAX_VALUES = 256, PLUGIN_MAX_BYTES = 16 << 10 };

/* The attributes in listing order, or NULL if `json` is not an object. */
GPtrArray *plugin_values_parse(struct span json);

/* Adds those of `earlier` that `values` lacks: as in Torque, a key stays once it has been reported. */
void plugin_values_inherit(GPtrArray *values, const GPtrArray *earlier);
