/* Keeps one server informed: when to report, and when to try again. A keyed link holds its connection open; any other
 * makes one for each report. A link lasts as long as the process. */
#pragma once

#include "batch.h"
#include "mom.h"

struct link;

/* Starts reporting once the loop runs. `server` is host or host:port. */
struct link *link_new(struct mom *mom, const char *server, uint16_t default_port);

/* The `server` that it was made with. */
const char *link_name(const struct link *link);

/* False if the server is out of touch. The reply goes to obits_take_reply. */
bool link_send_request(struct link *link, uint32_t tag, const struct batch_request *request);

/* Something has changed: report without waiting for the interval. */
void link_report_now(struct link *link);

/* Whether a connection from `peer` comes from this link's server. */
bool link_leads_to(const struct link *link, struct address peer);

/* The server has sent the cluster addresses, so the mom stops asking. */
void link_note_cluster_addresses(struct link *link);

/* Tells the server that the node is down, if it can be reached. When all the mom's links have, the loop ends. */
void link_stop(struct link *link);
