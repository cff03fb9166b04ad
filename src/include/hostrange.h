/* Patterns that stand for many host names: n[01-16], n[1-3,7].ib, r[1-4]n[01-32]. A number is padded to the width of
 * the first number of its run, and the last bracket counts fastest. A pattern without brackets is one name. */
#pragma once

#include "span.h"

enum { HOSTRANGE_MAX_BRACKETS = 8, HOSTRANGE_MAX_RUNS = 256, HOSTRANGE_MAX_DIGITS = 9, HOSTRANGE_MAX_NAMES = 1000000 };

/* It points into the pattern, and needs no freeing. Only `count` is for callers. */
struct hostrange {
    unsigned count;
    unsigned bracket_count;
    unsigned run_count;
    struct span tail;
    struct hostrange_bracket {
        struct span before;
        unsigned first_run;
        unsigned count;  /* of its numbers */
        unsigned stride; /* how many names share each of them in turn */
    } brackets[HOSTRANGE_MAX_BRACKETS];
    struct hostrange_run {
        unsigned first;
        unsigned count;
        int width;
    } runs[HOSTRANGE_MAX_RUNS];
};

/* Checks the brackets, but not the text around them. The message does not repeat the pattern. */
bool hostrange_parse(struct hostrange *range, struct span pattern, GError **error);

/* Appends the name at `index`, which is below `range->count`. */
void hostrange_name(const struct hostrange *range, unsigned index, GString *out);

/* Appends a pattern for as many as it can of the `count` names from `index` on, and returns how many: at least one. */
unsigned hostrange_slice(const struct hostrange *range, unsigned index, unsigned count, GString *out);
