/* Job numbers: the next to give, and all that this server has given. Only a job that it issued is ever killed as a
 * stray, so a server that is started on the wrong home destroys no work. */
#pragma once

#include "store/store.h"

struct numbers;

/* What the store holds; in a new store nothing has been issued, and the next is 0. */
struct numbers *numbers_load(struct store *store, GError **error);
void numbers_free(struct numbers *numbers); /* accepts NULL */

uint32_t numbers_next(const struct numbers *numbers);

/* Issues nothing. */
void numbers_set_next(struct numbers *numbers, uint32_t next);

/* Follows the next_job_number setting when that has changed since it was last seen. */
void numbers_follow_setting(struct numbers *numbers, const char *setting);

/* Marks `first` to `last` as issued. */
void numbers_issue(struct numbers *numbers, uint32_t first, uint32_t last);
bool numbers_were_issued(const struct numbers *numbers, uint32_t number);

/* Whether they must be stored before the next reply: the stored `next` runs ahead, so that most submissions need no
 * sync for their number. */
bool numbers_must_be_stored(const struct numbers *numbers);

/* `exactly` is for a clean stop or an import, after which no number is skipped. */
void numbers_store(struct numbers *numbers, struct store_batch *batch, bool exactly);

/* The batch that they were last put in was not committed. */
void numbers_not_stored(struct numbers *numbers);
