/* Whose job it is, and whom it runs as. */
#pragma once

#include "config/access.h"
#include "jobs/job.h"

bool owner_may_submit(const struct config *config, const struct client_identity *client, enum privilege privilege,
                      GError **error);

/* Sets Job_Owner, euser, egroup and what the queues' ACLs need, by the draft's proxy_user, User_List and group_list.
 * It looks up users and groups, so it may block. */
bool owner_establish(const struct config *config, const struct client_identity *client, enum privilege privilege,
                     struct job *draft, GError **error);
