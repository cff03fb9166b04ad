/* The inside of a batch and the form of a record, for whatever database stands behind store.h. */
#pragma once

#include "store/store.h"

struct store_change {
    char *kind;
    char *name;
    GString *record; /* NULL to delete it */
};

struct store_batch {
    GArray *changes; /* of struct store_change */
};

/* The attributes in a record, or NULL if it is damaged. */
GPtrArray *store_record_decode(struct span record);
