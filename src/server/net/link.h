/* Batch requests on a keyed connection, both ways: errands to our mom, and its obits. dis.h gives the framing. */
#pragma once

#include "engine/mom_errand.h"
#include "net/connection.h"

/* All the keyed connections, by number. */
struct links *links_new(void);

/* Any thread may call it. */
void links_send(struct links *links, struct mom_errand *errand);

/* The rest is for the connection's own loop. */
struct link *link_open(struct connection *connection);
void link_close(struct link *link, const char *cause);
uint64_t link_number(const struct link *link);

/* Whether a batch message is being read, or is what `in` starts with. */
bool link_has_message(const struct link *link, struct dis_reader in);

/* Reads it, and acts on it once it is whole. */
enum dis_result link_read(struct link *link, struct dis_reader *in, GString *out);
