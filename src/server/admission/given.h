/* One attribute as a client gave it, checked and put in a draft in its normal form. */
#pragma once

#include "config/config.h"
#include "jobs/job.h"

enum { GIVEN_MAX_NAME = 256, GIVEN_MAX_TEXT = 4096, GIVEN_MAX_LIST_CHANGES = 32 };

/* Finds the attribute, if `privilege` may set it at `occasion`, such as JOB_AT_SUBMIT. */
bool given_find(const struct attribute *given, enum job_attribute_flag occasion, enum privilege privilege,
                enum job_attribute *attribute, GError **error);

/* Each change to a list costs as much as the whole list, so a request may make only a few. */
bool given_check_repeats(const GPtrArray *attributes, GError **error);

/* An empty value unsets. */
bool given_apply(const struct config *config, struct job *draft, enum job_attribute attribute,
                 const struct attribute *given, enum privilege privilege, GError **error);

/* Gives their defaults to the unset attributes that moms, clients and schedulers expect of every job. */
void given_complete(struct job *draft);

bool text_has_control(const char *text);

/* Whether it has no blank or control character. */
bool text_is_word(const char *text);

/* Fails with PBSE_BADATVAL, the attribute's name and the cause. */
bool refuse_given(GError **error, const struct attribute *given, const char *cause);
