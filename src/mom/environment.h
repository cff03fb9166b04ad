/* A job's environment. */
#pragma once

#include "account.h"

/* The home's pbs_environment, and who the user is. This is all that copy programs get. */
GStrv environment_of_site(const struct order *order, const struct account *account);

/* That, then Variable_List, then what Torque's mom sets. */
GStrv environment_of_job(const struct order *order, const struct account *account);

/* Replaces $NAME and ${NAME}, as users write them in the paths of output and staged files. An unknown name stays. */
char *environment_expand(GStrv environment, const char *text);
