/* Mail to a job's owner, by sendmail. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"

struct mailer;

enum mail_event { MAIL_BEGUN, MAIL_ENDED, MAIL_ABORTED, MAIL_DELETED, MAIL_STAGE_IN_FAILED };

/* It lasts as long as the process. */
struct mailer *mailer_new(void);

/* Sends mail if the job's Mail_Points ask for it. It never blocks, and one thread calls it. `job` is frozen; `text`
 * says more, or is NULL. MAIL_ENDED adds the exit status and the usage itself. MAIL_DELETED is for a deletion by
 * someone other than the owner. */
void mailer_notify(struct mailer *mailer, const struct config *config, const struct job *job, enum mail_event event,
                   const char *text);
