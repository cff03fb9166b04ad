/* Which machines the words of one part of a node spec stand for. */
#pragma once

#include "sched/machine.h"
#include "sched/node_spec.h"

struct selector {
    GPtrArray *named;      /* the only machines that will do; NULL if no node or host is named */
    GPtrArray *properties; /* borrowed from the spec; NULL if there are none */
    uint64_t mask;         /* of those */
    unsigned most;         /* no more machines than this can match */
    const char *unknown;   /* the first word that stands for nothing, or NULL */
};

/* `part` is NULL for the spec's common words alone. Valid until the machines are next updated. */
struct selector selector_of(const struct machines *machines, const struct node_spec *spec,
                            const struct spec_part *part);
void selector_clear(struct selector *selector);

bool selector_has_properties(const struct selector *selector, const struct machine *machine);
bool selector_matches(const struct selector *selector, const struct machine *machine);

/* Whether it asks for all the properties that `other` does. */
bool selector_is_as_strict(const struct selector *selector, const struct selector *other);
