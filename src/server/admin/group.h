/* Changes that share one commit. Each is planned against what has been committed, so two that touch the same host go
 * into different commits. Only the admin thread uses it. */
#pragma once

#include "admin/request.h"
#include "admin/scribe.h"
#include "server.h"

struct group;

struct group *group_new(struct server *server, struct scribe *scribe);
void group_free(struct group *group);

/* A request that is refused is answered at once; any other, by the commit. */
void group_add_request(struct group *group, struct admin_request *request);
void group_add_reports(struct group *group, const char *host);

/* Commits, installs and answers all that was added. The group is then empty. */
void group_commit(struct group *group);
