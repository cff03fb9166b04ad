/* Which mail is wanted, who gets it and what it says. No I/O. */
#pragma once

#include "accounting/mail.h"

bool letter_is_wanted(const struct config *config, const struct job *job, enum mail_event event);

/* Only plain addresses: none can be taken for an option, a file or a program. The others are left out. */
GStrv letter_recipients(const struct config *config, const struct job *job);

/* With its headers. */
char *letter_compose(const struct config *config, const struct job *job, enum mail_event event, const char *text);
