/* Tells servers that jobs have ended, again and again until they answer. */
#pragma once

#include "attribute.h"
#include "link.h"

struct obits *obits_new(struct mom *mom);

/* Shares `attributes`, and replaces any earlier obit of that job. `answered` is called later, from the loop. */
void obits_send(struct obits *obits, struct link *link, const char *id, int exit_status, GPtrArray *attributes,
                void (*answered)(void *data), void *data);
void obits_cancel(struct obits *obits, const char *id);

/* The link is in touch again, so what waits for it goes now. */
void obits_repeat(struct obits *obits, const struct link *link);

/* `code` may be BATCH_NO_ANSWER. */
void obits_take_reply(struct obits *obits, uint32_t tag, int code);
