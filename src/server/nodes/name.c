#include "nodes/name.h"

guint name_hash(gconstpointer name)
{
    return ((const struct name *)name)->hash;
}

gboolean name_equal(gconstpointer one, gconstpointer other)
{
    const struct name *a = one, *b = other;

    return a->length == b->length &&
           (memcmp(a->text, b->text, a->length) == 0 || g_ascii_strncasecmp(a->text, b->text, a->length) == 0);
}
