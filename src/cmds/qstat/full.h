/* Every attribute of an object: as the lines of -f, or as XML. */
#pragma once

#include "client.h"

/* What is kept from one object to the next, for speed. */
struct full;

struct full *full_new(GString *out, bool unfolded);
void full_free(struct full *full);

/* A job, a queue or a server, and the empty line after it. */
void full_text(struct full *full, const struct client_object *object);

/* A <Job> element, with no newline in it. */
void full_xml(struct full *full, const struct client_object *job);
