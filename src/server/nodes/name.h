/* A node's name as a key. Host names compare without regard to letter case. */
#pragma once

#include "span.h"

#include <stdint.h>

struct name {
    const char *text;
    uint32_t length;
    uint32_t hash;
};

static inline uint32_t name_hash_of(struct span text)
{
    uint32_t hash = 0;

    for (size_t i = 0; i < text.length; i++)
        hash = hash * 33 + ((unsigned char)text.bytes[i] | 0x20);
    return hash;
}

static inline struct name name_of(const char *text)
{
    struct span span = span_of(text);

    return (struct name){text, (uint32_t)span.length, name_hash_of(span)};
}

/* For a GHashTable whose keys are, or start with, a struct name. */
guint name_hash(gconstpointer name);
gboolean name_equal(gconstpointer one, gconstpointer other);
