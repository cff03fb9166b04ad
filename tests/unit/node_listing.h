/* What the tests of the nodes files share. The scratch folder stands for server_priv. */
#pragma once

#include "nodefiles/node_files.h"

/* "NAME key=value ..." with the keys that are not at their default. Valid until the test ends. */
const char *listing_of_node(const char *name, const struct node_definition *definition);

/* Those of all nodes after `edits`, joined by "; ", or the error with the folder's path taken out. */
const char *listing_of_files(const GPtrArray *edits);
