/* The options that qsub and qalter share, checked and turned into attributes. */
#pragma once

#include "attribute.h"

/* Both lists are in Torque's order: what is set again moves to the end. */
struct job_options {
    GPtrArray *attributes;
    GPtrArray *resources; /* named as plain attributes are */
    char *host;           /* for an output path that names none */
    char *folder;         /* for a relative one */
};

/* Starts with no attributes, on this host and in the current folder. */
void job_options_init(struct job_options *options);
void job_options_clear(struct job_options *options);

/* Takes one of -a -A -c -e -j -k -l -m -M -N -o -p -r -S -u -W. The error says what such a value must be. */
bool job_options_apply(struct job_options *options, char letter, const char *value, GError **error);

/* Replaces the entry of that name, or with NULL removes it. */
void job_options_put(GPtrArray *list, const char *name, const char *value);

/* Gives an entry another value, and leaves it where it is. */
void job_options_change(GPtrArray *list, const char *name, const char *value);

/* Call after the last option: joined streams show one path. */
void job_options_join_paths(struct job_options *options);

/* A new list of the attributes and then the resources, as a request carries them. */
GPtrArray *job_options_list(const struct job_options *options);

bool job_name_is_valid(const char *text);

/* Checks a `depend` value and returns it with `server` after each bare job number; NULL if it is malformed. */
char *job_depend_complete(const char *depend, const char *server, GError **error);

/* Reads [[[[CC]YY]MM]DD]hhmm[.SS]. The parts that are left out are those of the next such time after `now`. */
bool job_date_parse(const char *text, time_t now, time_t *date);
