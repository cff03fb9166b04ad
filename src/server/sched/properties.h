/* Node properties. Machines with the same ones share a set, so that thousands of like nodes cost a pointer each. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct property_set {
    uint64_t mask; /* of all its words */
    char **words;
    unsigned machines;
    char text[];
};

struct properties;

struct properties *properties_new(void);
void properties_free(struct properties *properties);

/* The set of a machine that had `old`, and now has `text`, which is joined by commas. NULL stands for none. */
struct property_set *properties_change(struct properties *properties, struct property_set *old, const char *text);

/* How many machines have a property. */
unsigned properties_count(const struct properties *properties, const char *word);

/* Bits that are in the mask of every set with this word, and of few others. */
uint64_t property_mask(const char *word);
